//! Says why a move that someone typed cannot be played.

use crate::diagnostic::{Diagnostic, Error};
use crate::game::{History, Turn};

/// The error for `text`, which is not a legal step after `history`. With a `viewer`, it must show
/// nothing that is hidden from that player.
pub fn illegal_move(history: &History, text: &str, _viewer: Option<usize>) -> Error {
    if history.turn() == Turn::Over {
        return Diagnostic::error(format!("`{text}` cannot be played: the game is over")).into();
    }
    let legal = history.game.listed_moves(history.state()).unwrap_or_default();
    let error = Diagnostic::error(format!("`{text}` is not legal here"));
    error.suggest(text, legal.iter().map(|(_, text)| text)).into()
}
