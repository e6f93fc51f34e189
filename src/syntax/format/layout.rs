//! Fits text to a width. A group stays on one line if it can; otherwise all its own breaks are
//! taken. After Oppen, "Prettyprinting" (1980).

use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;

#[derive(Default)]
pub struct Layout {
    pieces: Vec<Piece>,
    /// The places in `pieces` of the groups that are still open.
    groups: Vec<usize>,
    indentation: usize,
}

enum Piece {
    Text(String),
    /// Takes no room, so that a comment never changes the layout of the code before it.
    Comment(String),
    /// Text that is written only if its group is broken.
    IfBroken(&'static str),
    Break {
        flat: &'static str,
        indentation: usize,
    },
    Open {
        broken: bool,
    },
    Close,
}

impl Layout {
    pub fn text(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Text(text.into()));
    }

    pub fn comment(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Comment(text.into()));
    }

    pub fn if_broken(&mut self, text: &'static str) {
        self.pieces.push(Piece::IfBroken(text));
    }

    /// A new line if the group is broken, and otherwise `flat`.
    pub fn may_break(&mut self, flat: &'static str) {
        self.pieces.push(Piece::Break { flat, indentation: self.indentation });
    }

    pub fn new_line(&mut self) {
        self.break_groups();
        self.may_break("");
    }

    pub fn break_groups(&mut self) {
        for &group in &self.groups {
            self.pieces[group] = Piece::Open { broken: true };
        }
    }

    pub fn open(&mut self) {
        self.groups.push(self.pieces.len());
        self.pieces.push(Piece::Open { broken: false });
    }

    pub fn close(&mut self) {
        self.groups.pop();
        self.pieces.push(Piece::Close);
    }

    pub fn indent(&mut self, columns: isize) {
        self.indentation = self.indentation.saturating_add_signed(columns);
    }

    pub fn finish(self) -> String {
        let mut out = String::new();
        let mut column = 0;
        let mut groups = Vec::new();
        for (place, piece) in self.pieces.iter().enumerate() {
            let in_broken = groups.last().copied().unwrap_or(true);
            let text = match piece {
                Piece::Text(text) => text,
                Piece::Comment(text) => {
                    if text.starts_with(' ') {
                        out.truncate(out.trim_end_matches(' ').len());
                    }
                    text
                }
                Piece::IfBroken(text) if in_broken => *text,
                Piece::IfBroken(_) => "",
                Piece::Break { flat, .. } if !in_broken => flat,
                Piece::Break { indentation, .. } => {
                    out.truncate(out.trim_end_matches(' ').len());
                    out.push('\n');
                    out.extend(std::iter::repeat_n(' ', *indentation));
                    column = *indentation;
                    ""
                }
                Piece::Open { broken } => {
                    groups.push(*broken || in_broken && !fits(&self.pieces[place..], column));
                    ""
                }
                Piece::Close => {
                    groups.pop();
                    ""
                }
            };
            out += text;
            column += text.width();
        }
        out
    }
}

/// Whether the group that opens `pieces` fits, with what follows it up to the next break.
fn fits(pieces: &[Piece], mut column: usize) -> bool {
    let (mut depth, mut closed) = (0, false);
    for piece in pieces {
        match piece {
            Piece::Text(text) => column += text.width(),
            Piece::IfBroken(text) if closed => column += text.len(),
            Piece::Break { .. } if closed => break,
            Piece::Break { flat, .. } => column += flat.len(),
            Piece::Open { .. } => depth += 1,
            Piece::Close => {
                depth -= 1;
                closed |= depth == 0;
            }
            Piece::Comment(_) | Piece::IfBroken(_) => {}
        }
        if column > WIDTH {
            return false;
        }
    }
    true
}
