//! Plays a game out with every move chosen uniformly at random.

use super::{Action, Game, Move, Rng, Turn};
use crate::diagnostic::Diagnostic;
use crate::graph::Fault;
use crate::limits;

/// The buffers for one thread's playouts. Once they have grown, a playout allocates nothing.
pub struct Playouts<'a> {
    game: &'a Game,
    state: Vec<u64>,
    next: Vec<u64>,
    legal: Vec<Move>,
    payoffs: Vec<f64>,
    log: Vec<(usize, Move)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Played {
    /// Players' moves, without chance steps.
    pub moves: u64,
    /// False if the game was cut short, and then there are no payoffs.
    pub finished: bool,
}

impl<'a> Playouts<'a> {
    pub fn new(game: &'a Game) -> Self {
        let state = vec![0; game.words()];
        Self {
            game,
            next: state.clone(),
            state,
            legal: Vec::new(),
            payoffs: vec![0.0; game.players()],
            log: Vec::new(),
        }
    }

    /// Plays to the end and gives the number of moves. A game past the limit on length is a fault.
    #[inline]
    pub fn finish(&mut self, from: &[u64], rng: &mut Rng) -> Result<u64, Fault> {
        let played = self.run(from, rng, limits::GAME_LENGTH)?;
        if played.finished { Ok(played.moves) } else { Err(too_long()) }
    }

    /// Plays until the end, or for about `most` moves and chance steps.
    #[inline]
    pub fn run(&mut self, from: &[u64], rng: &mut Rng, most: u64) -> Result<Played, Fault> {
        self.play(from, rng, most, false)
    }

    /// Like [`Self::run`], a little slower, and keeps the moves for [`Self::log`].
    pub fn run_logged(&mut self, from: &[u64], rng: &mut Rng, most: u64) -> Result<Played, Fault> {
        self.play(from, rng, most, true)
    }

    pub fn payoffs(&self) -> &[f64] {
        &self.payoffs
    }

    /// The state where the last playout stopped.
    pub fn state(&self) -> &[u64] {
        &self.state
    }

    /// Each mover and move of the last logged playout.
    pub fn log(&self) -> impl ExactSizeIterator<Item = (usize, Move)> + '_ {
        self.log.iter().copied()
    }

    fn play(
        &mut self,
        from: &[u64],
        rng: &mut Rng,
        most: u64,
        logged: bool,
    ) -> Result<Played, Fault> {
        let game = self.game;
        self.state.copy_from_slice(from);
        self.log.clear();
        let mut moves = 0;
        for _ in 0..=most {
            let action = match game.turn(&self.state) {
                Turn::Over => {
                    game.payoffs(&self.state, &mut self.payoffs)?;
                    return Ok(Played { moves, finished: true });
                }
                Turn::Chance => Action::Chance(game.urn(&self.state)?.sample(rng)),
                Turn::Player(mover) => {
                    self.legal.clear();
                    game.legal_moves(&self.state, &mut self.legal)?;
                    let chosen = self.legal[rng.below(self.legal.len())];
                    moves += 1;
                    self.log.extend(logged.then_some((mover, chosen)));
                    Action::Move(chosen)
                }
            };
            game.act(&self.state, &action, &mut self.next)?;
            std::mem::swap(&mut self.state, &mut self.next);
        }
        Ok(Played { moves, finished: false })
    }
}

pub fn too_long() -> Fault {
    let message = format!(
        "the game went on past the limit of {} moves and chance steps",
        limits::GAME_LENGTH
    );
    Box::new(Diagnostic::limit(message).help("add a rule that ends a game which is going nowhere"))
}
