//! From a graph to a plan that works on whole sets at a time. No pass knows a game, or a board.

mod evaluate;
mod families;
mod folds;
mod lift;
mod plan;
mod print;
mod relation;
mod sample;
mod sets;
mod simplify;
mod specialise;
mod tabulate;
mod term;
mod translate;

pub use evaluate::identity;
pub use families::Family;
pub use plan::{Choice, Draw, Plan, Point, PointKind, Step, Transition};
pub use relation::Relation;
pub use sample::nearly_always_legal;
pub use specialise::optimise;
pub use term::{Binder, Kind, Op, TableRef, Term, Terms, local_bit, shifted, variable_bit};
pub use translate::{Risky, kind_of};

/// Which passes run. Any choice gives the same results, and the tests hold each to that.
#[derive(Clone, Copy, Debug)]
pub struct Passes {
    /// A copy of the code for each mover.
    pub players: bool,
    /// Short loops are written out.
    pub unrolling: bool,
    /// Functions of small values become tables.
    pub tables: bool,
    /// Conditions on one member become masks of all members.
    pub masks: bool,
    /// Constant relations become shifts and floods.
    pub shifts: bool,
}

impl Passes {
    pub const ALL: Self =
        Self { players: true, unrolling: true, tables: true, masks: true, shifts: true };
}
