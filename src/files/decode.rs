//! Turns bytes into text, however an editor or a shell saved them.

use crate::diagnostic::Diagnostic;

/// Reads UTF-8, UTF-16 or UTF-32. The text has no byte order mark, and its lines end in `\n`.
///
/// Any other encoding is refused, since a guess could change a name without anyone noticing.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] => utf32(bytes, u32::from_be_bytes),
        // Our files all start with an ASCII character, so its zero half shows unmarked UTF-16.
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }?;
    if let Some(at) = text.find('\0') {
        return Err(refusal(&text[..at], "has a zero byte, so this is not a text file"));
    }
    Ok(plain_lines(text))
}

fn plain_lines(mut text: String) -> String {
    if text.contains('\r') {
        // `\r\r\n` is what comes of converting a Windows file to Windows line ends again.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    // Joining files leaves marks at the start of later lines too.
    if text.contains('\u{feff}') {
        text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
    }
    // Old Windows tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text
}

fn utf8(bytes: &[u8]) -> Result<String, Diagnostic> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let (good, bad) = bytes.split_at(error.valid_up_to());
        let what = format!("has the byte 0x{:02X}, so its encoding is not UTF-8 or UTF-16", bad[0]);
        refusal(&String::from_utf8_lossy(good), &what)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Diagnostic> {
    let (pairs, rest) = bytes.as_chunks();
    let letters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    gather(letters, rest, "UTF-16")
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, Diagnostic> {
    let (fours, rest) = bytes.as_chunks();
    gather(fours.iter().map(|&four| char::from_u32(unit(four))), rest, "UTF-32")
}

fn gather(
    letters: impl Iterator<Item = Option<char>>,
    left_over: &[u8],
    encoding: &str,
) -> Result<String, Diagnostic> {
    let mut text = String::new();
    for letter in letters.chain((!left_over.is_empty()).then_some(None)) {
        let broken = || refusal(&text, &format!("breaks the {encoding} encoding that it began in"));
        text.push(letter.ok_or_else(broken)?);
    }
    Ok(text)
}

fn refusal(text_before: &str, what: &str) -> Diagnostic {
    let line = plain_lines(text_before.to_owned()).matches('\n').count() + 1;
    Diagnostic::error(format!("line {line} {what}")).help("save it as plain text in UTF-8")
}

#[cfg(test)]
mod tests {
    use super::decode;

    const TEXT: &str = "game Café\n// 将棋 🎲\n";

    #[test]
    fn every_unicode_encoding_gives_the_same_text() {
        for saved in [TEXT.to_owned(), format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))] {
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), TEXT);
            }
        }
        let wide = "\u{feff}".chars().chain(TEXT.chars()).flat_map(|c| u32::from(c).to_le_bytes());
        assert_eq!(decode(&wide.collect::<Vec<u8>>()).unwrap(), TEXT);
    }

    #[test]
    fn every_kind_of_line_end_becomes_a_line_feed() {
        assert_eq!(decode(b"a\rb\r\nc\r\r\nd\n\x1a").unwrap(), "a\nb\nc\nd\n");
    }

    #[test]
    fn other_encodings_are_refused_with_the_line() {
        let message = |bytes: &[u8]| decode(bytes).unwrap_err().message;
        assert!(message(b"game A\r\n// caf\xe9\n").starts_with("line 2 has the byte 0xE9"));
        assert!(message(b"\xff\xfea\0\n\0b").starts_with("line 2 breaks the UTF-16 encoding"));
        assert!(message(b"PK\x03\x04\0\0").contains("not a text file"));
    }
}
