//! Lines, blanks, comments and names, as they lie in a file's text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Turns each lone carriage return into a line feed, which moves no byte.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.match_indices('\r').all(|(at, _)| text[at..].starts_with("\r\n")) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\n", " \n").replace('\r', "\n"))
}

/// An accent is the same accent whether it was saved as part of its letter or after it.
pub fn normal_name(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

pub fn unescape(inside: &str) -> String {
    let parts: Vec<String> = inside.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
    parts.join("\\")
}

/// The grammar's `WHITESPACE`.
pub fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200b}')
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{202f}' | '\u{205f}' | '\u{2060}')
        || matches!(c, '\u{3000}' | '\u{feff}')
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |before| before + 1)
}

pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(is_blank);
    before.is_empty() || before.ends_with('\n')
}

/// How far the line that holds `at` is indented.
pub fn indentation(text: &str, at: usize) -> usize {
    let blanks = text[line_start(text, at)..].chars().take_while(|&c| is_blank(c));
    blanks.map(|c| if c == '\t' { 4 } else { usize::from(c != '\u{feff}') }).sum()
}

/// Passes over blanks, comments and any of `also`.
pub fn skip(text: &str, mut at: usize, also: &[char]) -> usize {
    loop {
        let rest = text[at..].trim_start_matches(|c| is_blank(c) || also.contains(&c));
        at = text.len() - rest.len();
        if !rest.starts_with("//") {
            return at;
        }
        at = line_end(text, at);
    }
}

/// The comment that opens the file.
pub fn opening_comment(text: &str) -> String {
    let lines = text.trim_start_matches(|c| is_blank(c) || c == '\n').lines();
    lines.map_while(comment).collect::<Vec<_>>().join("\n")
}

/// The comment directly above the line that starts at `at`.
pub fn comment_above(text: &str, at: usize) -> String {
    if !starts_line(text, at) {
        return String::new();
    }
    let mut lines: Vec<_> = text[..line_start(text, at)].lines().rev().map_while(comment).collect();
    lines.reverse();
    lines.join("\n")
}

fn comment(line: &str) -> Option<&str> {
    let words = line.trim_matches(is_blank).strip_prefix("//")?.trim_start_matches('/');
    Some(words.strip_prefix(is_blank).unwrap_or(words))
}
