//! Exact answers: how many games there are, the odds under random play, and best play.
//!
//! Each question gets its own [`space::Space`]: the rules sliced to what it needs, and keys to
//! match. This layer knows no game, and reaches the rules only through [`crate::game::Game`].

// What a question needs of the rules, and where its work is kept.
mod budget;
mod counters;
mod grade;
mod key;
mod layer;
mod number;
mod scores;
mod shape;
mod slice;
mod space;
mod symmetry;
mod table;
mod trail;

// The methods.
mod bounds;
mod loops;
mod memo;
mod search;
mod sweep;
mod values;
mod web;

// The questions, each of which picks a method.
mod best;
mod count;
mod odds;

pub use best::{LineEnd, Solution, Solving, solve};
pub use budget::{Budget, Work, size_text};
pub use count::{By, Count, Counting, Total, count, count_each};
pub use number::{Number, firsts};
pub use odds::odds;
pub use trail::Cycle;

#[cfg(test)]
mod tests;
