//! Cuts a failing program down until it can be read.

use std::ops::Range;

/// A smaller text for which `fails` still holds.
pub fn shrink(mut text: String, fails: impl Fn(&str) -> bool) -> String {
    loop {
        let size = text.len();
        let mut at = text.len();
        // Backwards, so that a name's uses go before its declaration.
        while at > 0 {
            at = at.min(text.len()) - 1;
            let mut tries = cuts(&text, at).into_iter().map(|(range, with)| {
                format!("{}{with}{}", &text[..range.start], &text[range.end..])
            });
            if let Some(smaller) = tries.find(|other| other.len() < text.len() && fails(other)) {
                text = smaller;
            }
        }
        if text.len() == size {
            return text;
        }
    }
}

/// Ways to replace the line or the brackets that start at `at`.
fn cuts(text: &str, at: usize) -> Vec<(Range<usize>, &str)> {
    let mut cuts = Vec::new();
    if text[..at].ends_with('\n') {
        cuts.extend(end_of(text, at, b'\n').map(|end| (at..end, "")));
    }
    let close = match text.as_bytes()[at] {
        b'(' => b')',
        b'{' => b'}',
        _ => return cuts,
    };
    let Some(end) = end_of(text, at, close) else { return cuts };
    let start = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    let plain = ["1", "true", "false", "home", "board", "marked", "mover", "east", "red"];
    cuts.extend(plain.map(|value| (start..end, value)));
    for (inner, _) in
        text[at + 1..end].match_indices('(').map(|(inner, sign)| (at + 1 + inner, sign))
    {
        let name = text[..inner].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        cuts.extend(
            end_of(text, inner, b')').map(|inner_end| (start..end, &text[name..inner_end])),
        );
    }
    cuts
}

/// Just past the first `sign` from `at` on that leaves no bracket open.
fn end_of(text: &str, at: usize, sign: u8) -> Option<usize> {
    let mut depth = 0;
    let length = text[at..].bytes().position(|byte| {
        depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        depth == 0 && byte == sign
    })?;
    Some(at + length + 1)
}
