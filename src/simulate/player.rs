//! What sits in a seat, and the little that it is shown.

use crate::diagnostic::Result;
use crate::game::{Action, Game, Move, Turn};
use crate::graph::Role;

/// A way of playing one seat of one game. It is shown only what the rules let that seat see.
pub trait Player {
    /// Takes in one step. Every step of the game comes here in order, this player's own included.
    fn observe(&mut self, _step: &Observation) {}

    /// Picks a move, by its place in [`Decision::moves`].
    fn choose(&mut self, decision: &Decision) -> Result<usize>;
}

/// One move or chance step, as one seat saw it.
pub struct Observation<'a> {
    pub(super) before: &'a [u64],
    pub(super) action: &'a Action,
    pub(super) after: View<'a>,
}

impl Observation<'_> {
    /// The seat that moved, counting from 0, or `None` for chance.
    pub fn mover(&self) -> Option<usize> {
        match self.after.game.turn(self.before) {
            Turn::Player(mover) => Some(mover),
            Turn::Chance | Turn::Over => None,
        }
    }

    /// The step as it is written, with `?` for each part that went unseen: `deal(?, ?)`.
    pub fn text(&self) -> String {
        let View { game, seat, state } = self.after;
        game.seen_text(seat, self.before, self.action, state)
    }

    /// The position that the step led to.
    pub fn view(&self) -> View<'_> {
        self.after
    }
}

/// A turn on which a player must choose.
pub struct Decision<'a> {
    pub(super) view: View<'a>,
    pub(super) legal: &'a [Move],
}

impl Decision<'_> {
    /// The legal moves as they are written. There is at least one.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = String> + '_ {
        self.legal.iter().map(|&one| self.view.game.move_text(self.view.state, one))
    }

    /// The position, as the player sees it.
    pub fn view(&self) -> View<'_> {
        self.view
    }
}

/// A position as one seat sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    game: &'a Game,
    seat: usize,
    state: &'a [u64],
}

impl<'a> View<'a> {
    pub(super) fn new(game: &'a Game, seat: usize, state: &'a [u64]) -> Self {
        Self { game, seat, state }
    }

    /// The seat whose view this is, counting from 0.
    pub fn seat(&self) -> usize {
        self.seat
    }

    /// The phase that the game is in.
    pub fn phase(&self) -> &'a str {
        &self.game.graph().control[self.game.node(self.state)].phase
    }

    /// A variable or a zone, such as `at` or `hand[1]`, with its value written as in a rule file.
    /// It is `None` if there is no such thing, or if this seat does not see it.
    pub fn value(&self, name: &str) -> Option<String> {
        let catalog = &self.game.graph().catalog;
        let bare = name.split('[').next()?.trim();
        let is_shown = |role| matches!(role, Role::Declared | Role::Zone | Role::List);
        let variable = catalog
            .variable_ids()
            .find(|&id| catalog[id].name == bare && is_shown(catalog[id].role))?;
        let squeeze = |text: &str| text.replace(char::is_whitespace, "");
        let wanted = squeeze(name);
        let mut slots = 0..catalog[variable].initial.len();
        let slot = slots.find(|&slot| squeeze(&catalog.slot_name(variable, slot)) == wanted)?;
        let value = self.game.layout().read(self.state, variable, slot);
        let is_seen = catalog[variable].seen_by[slot].contains(self.seat);
        is_seen.then(|| catalog.describe(catalog[variable].ty, &value))
    }
}
