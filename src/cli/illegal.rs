//! Says why a move that someone typed cannot be played.

use crate::diagnostic::Error;
use crate::game::History;
use crate::workbench;

/// The error for `text`, which is not a legal step after `history`. It shows nothing that is hidden
/// from `viewer`, who is the mover unless one is given.
pub fn illegal_move(history: &History, text: &str, viewer: Option<usize>) -> Error {
    workbench::illegal_move(history, text, viewer.or(workbench::viewer(history)))
}
