//! Runs a graph one choice at a time, on native code or on the interpreter.
//!
//! Native code reports no fault of its own. Whenever it meets what might be one, it gives up, and
//! the interpreter does that step again: so both back ends give the same errors.

mod chance;
mod interpreter;
mod layout;
mod program;
mod rng;

pub use chance::Urn;
pub use interpreter::{Interpreter, too_many_moves};
pub use layout::{Form, Layout, Place, bits_for};
pub use program::{Move, Program};
pub use rng::{Rng, mix};

use crate::graph::{Fault, Set};

/// What runs the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Machine code where the host and the build allow it, and the interpreter elsewhere.
    #[default]
    Native,
    /// The plain interpreter: far slower, and the reference.
    Interpreter,
}

pub struct Machine {
    pub program: Program,
}

impl Machine {
    pub fn new(program: Program, _backend: Backend) -> Self {
        Self { program }
    }

    pub fn interpreter(&self, state: &[u64]) -> Interpreter<'_> {
        Interpreter::new(&self.program, state)
    }

    fn interpret(
        &self,
        state: &[u64],
        next: &mut [u64],
        work: impl FnOnce(&mut Interpreter) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut interpreter = self.interpreter(state);
        work(&mut interpreter)?;
        next.copy_from_slice(interpreter.state());
        Ok(())
    }

    pub fn advance(&self, state: &[u64], next: &mut [u64]) -> Result<(), Fault> {
        self.interpret(state, next, |interpreter| interpreter.advance())
    }

    pub fn choices(&self, state: &[u64], out: &mut Vec<Move>) -> Result<(), Fault> {
        self.interpreter(state).choices(out)
    }

    pub fn is_legal(&self, state: &[u64], choice: Move) -> Result<bool, Fault> {
        self.interpreter(state).is_legal(choice)
    }

    pub fn choose(&self, state: &[u64], choice: Move, next: &mut [u64]) -> Result<(), Fault> {
        self.interpret(state, next, |interpreter| interpreter.choose(choice))
    }

    pub fn urn(&self, state: &[u64]) -> Result<Urn, Fault> {
        self.interpreter(state).urn()
    }

    pub fn resolve(&self, state: &[u64], outcome: &Set, next: &mut [u64]) -> Result<(), Fault> {
        self.interpret(state, next, |interpreter| interpreter.resolve(outcome))
    }

    pub fn payoffs(&self, state: &[u64], out: &mut [f64]) -> Result<(), Fault> {
        self.interpreter(state).payoffs(out)
    }
}
