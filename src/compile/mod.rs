//! Checks a game's declarations and lowers them to a transition graph.

mod output;

pub use output::*;

use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Graph, Value};
use crate::resolve::Rules;

pub fn compile(_rules: &Rules, _settings: &Settings) -> Result<Compiled> {
    Err(Diagnostic::error("rule files cannot be compiled yet").into())
}

/// Reads one value of the run-time parameter `name`, written as for `-p`: a value for each slot
/// of its variable. The error has no place, which the caller knows better.
pub fn parameter_value(_graph: &Graph, _name: &str, _text: &str) -> Result<Vec<Value>, Diagnostic> {
    Err(Diagnostic::error("rule files cannot be compiled yet"))
}
