//! Cuts any text, however broken, into words and signs. Parsing does not use this: it serves to
//! explain a mistake, and to tell an editor what is under the cursor.

use std::ops::Range;

use super::text;

/// Signs of several characters, ours and those of other languages; the longest come first.
const SIGNS: [&str; 30] = [
    "===", "!==", "...", "..=", "..<", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "|=", "&=",
    ":=", "=<", "=>", "<>", "~=", "->", "<-", "&&", "||", "++", "--", "**", "/*", "::", "..",
];

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end()
    }

    /// Text whose closing quote is missing; it takes the rest of its line.
    pub fn is_open_text(self) -> bool {
        self.text.starts_with('"') && string_length(self.text).is_none()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

/// The tokens from `at` on, without blanks, line ends and comments.
pub fn tokens(text: &str, mut at: usize) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let start = text::skip(text, at, &['\n']);
        let rest = &text[start..];
        let first = rest.chars().next()?;
        let length = if is_letter(first) {
            rest.find(|c| !is_letter(c)).unwrap_or(rest.len())
        } else if first == '"' {
            string_length(rest).unwrap_or_else(|| text::line_end(rest, 0))
        } else {
            let sign = SIGNS.iter().find(|sign| rest.starts_with(**sign));
            sign.map_or(first.len_utf8(), |sign| sign.len())
        };
        at = start + length;
        Some(Token { text: &rest[..length], start })
    })
}

/// The brackets that `tokens` leave open, outermost first.
pub fn left_open<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut open = Vec::new();
    for &token in tokens {
        match token.text {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => _ = open.pop(),
            _ => {}
        }
    }
    open
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c)
}

fn string_length(rest: &str) -> Option<usize> {
    let mut escaped = false;
    for (at, c) in rest.char_indices().skip(1).take_while(|&(_, c)| c != '\n') {
        if c == '"' && !escaped {
            return Some(at + 1);
        }
        escaped = c == '\\' && !escaped;
    }
    None
}
