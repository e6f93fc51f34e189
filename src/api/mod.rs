//! The library's front door. It speaks in names and texts, so that all behind it is free to change.

mod answers;
mod game;
mod position;
mod rules;
mod simulation;

pub use answers::{Count, Odds, Solution};
pub use game::Game;
pub use position::Position;
pub use rules::Rules;
pub use simulation::{Simulation, Tally};
