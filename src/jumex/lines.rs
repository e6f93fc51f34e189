//! The judge's lines as numbers, read as they come, in any Unicode encoding and with any line ends.

use std::io::{self, BufRead, Cursor, Read};

use crate::diagnostic::Diagnostic;

/// No line of the protocol comes near this many characters.
const LONGEST_LINE: usize = 4096;

pub struct Lines<R> {
    input: io::Chain<Cursor<Vec<u8>>, R>,
    /// The bytes of one code unit, and whether the highest comes first.
    unit: (usize, bool),
    /// The number of the line last read, from 1.
    pub number: usize,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(mut input: R) -> Result<Self, Diagnostic> {
        // The first line is longer than this, so the read never waits for our own reply.
        let mut start = Vec::new();
        input.by_ref().take(4).read_to_end(&mut start).map_err(unreadable)?;
        let unit = match start[..] {
            [0xff, 0xfe, 0, 0] => (4, false),
            [0, 0, 0xfe, 0xff] => (4, true),
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => (2, false),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => (2, true),
            _ => (1, false),
        };
        Ok(Self { input: Cursor::new(start).chain(input), unit, number: 0, after_return: false })
    }

    /// The numbers on the next line that is not blank; none at the end of the input.
    pub fn next(&mut self) -> Result<Option<Vec<i64>>, Diagnostic> {
        while let Some(line) = self.line()? {
            let is_gap =
                |letter: char| letter.is_whitespace() || ",;\u{feff}\u{1a}".contains(letter);
            let words = line.split(is_gap).filter(|word| !word.is_empty());
            let numbers = words.map(|word| {
                let bad =
                    |_| self.error(format!("has `{}` for a whole number", word.escape_debug()));
                word.replace('−', "-").parse().map_err(bad)
            });
            let numbers = numbers.collect::<Result<Vec<i64>, _>>()?;
            if !numbers.is_empty() {
                return Ok(Some(numbers));
            }
        }
        Ok(None)
    }

    /// An error that goes on from "line 3 from the judge".
    pub fn error(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("line {} from the judge {what}", self.number))
    }

    fn line(&mut self) -> Result<Option<String>, Diagnostic> {
        self.number += 1;
        let mut units = Vec::new();
        loop {
            let unit = self.code_unit()?;
            // A carriage return ends its line at once, as the line feed may never come.
            let after_return = std::mem::replace(&mut self.after_return, unit == Some(13));
            match unit {
                Some(10) if after_return => {}
                None if units.is_empty() => {
                    self.number -= 1;
                    return Ok(None);
                }
                None | Some(10 | 13) => break,
                Some(_) if units.len() == LONGEST_LINE => {
                    return Err(self.error(format!("is over {LONGEST_LINE} characters long")));
                }
                Some(unit) => units.push(unit),
            }
        }
        let text = match self.unit.0 {
            1 => String::from_utf8(units.iter().map(|&unit| unit as u8).collect()).ok(),
            2 => {
                String::from_utf16(&units.iter().map(|&unit| unit as u16).collect::<Vec<_>>()).ok()
            }
            _ => units.into_iter().map(char::from_u32).collect(),
        };
        text.map(Some).ok_or_else(|| self.error("is in an encoding other than UTF-8 or UTF-16"))
    }

    fn code_unit(&mut self) -> Result<Option<u32>, Diagnostic> {
        let (width, highest_first) = self.unit;
        let mut bytes = Vec::new();
        self.input.by_ref().take(width as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if (1..width).contains(&bytes.len()) {
            return Err(self.error("is cut off in the middle of a character"));
        }
        if !highest_first {
            bytes.reverse();
        }
        Ok(bytes.into_iter().map(u32::from).reduce(|unit, byte| unit << 8 | byte))
    }
}

fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read from the judge: {error}"))
}
