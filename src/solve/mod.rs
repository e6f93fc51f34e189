//! Exact answers: how many games there are, the odds under random play, and best play.
//!
//! Each question gets its own [`space::Space`]: the rules sliced to what it needs, and keys to
//! match. This layer knows no game, and reaches the rules only through [`crate::game::Game`].

mod budget;
mod counters;
mod grade;
mod key;
mod layer;
mod number;
mod slice;
mod space;
mod symmetry;
mod table;
mod trail;

mod memo;
mod sweep;

mod count;

pub use budget::{Budget, Work, size_text};
pub use count::{By, Count, Counting, Total, count, count_each};
pub use number::{Number, firsts};
pub use trail::Cycle;
