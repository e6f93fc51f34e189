//! Cuts any text, however broken, into words and signs. Parsing does not use this: it serves to
//! explain a mistake, to compare texts, and to tell an editor what is under the cursor.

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

/// The names and keywords in `text`.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    tokens(text, 0).filter(|token| token.is_word()).map(|word| text::normal_name(word.text))
}

/// What a piece of a rule file says, apart from its layout, its comments and how it was saved.
pub fn wording(text: &str) -> Vec<String> {
    let (mut parts, mut in_picture) = (Vec::<String>::new(), false);
    for token in tokens(text, 0).filter(|token| token.text != ";") {
        let last = parts.last().map_or("", String::as_str);
        match token.text {
            ")" | "]" | "}" if last == "," && !in_picture => _ = parts.pop(),
            "}" => in_picture = false,
            "{" => in_picture = last == "picture",
            _ if in_picture && last != "{" && text::starts_line(text, token.start) => {
                parts.push("\n".into());
            }
            _ => {}
        }
        // `<-1` is `< -1`.
        match SIGNS.contains(&token.text) {
            true => parts.extend(token.text.chars().map(String::from)),
            false => parts.push(text::normal_name(token.text)),
        }
    }
    parts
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
