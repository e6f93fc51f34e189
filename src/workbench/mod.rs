//! What a rule author uses after an edit: tests, snapshots, explanations, checks and comparisons.

mod blocks;
pub mod check;
pub mod counts;
pub mod diff;
mod names;
mod onlooker;
mod search;
pub mod snapshot;
#[cfg(test)]
mod suite;
mod trace;
mod why;
pub mod words;

pub use blocks::run_block;
pub use search::{Effort, Extent};
pub use why::{explain, illegal_move, viewer};
