//! Games in which everyone plays at random, each in one call to the back end.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::estimate::Sums;
use super::{Tally, Worker};
use crate::diagnostic::{Error, Result};
use crate::game::{Action, Game, History, Playouts, Rng, Turn};
use crate::graph::Fault;

/// Exact sums are slow, so games that end alike are counted together, up to this many endings.
const MOST_ENDINGS: usize = 1 << 14;
/// Steps to spend on finding the moves that lead to a fault.
const SEARCH_STEPS: usize = 5_000_000;

pub(super) struct Bulk<'a> {
    start: &'a History<'a>,
    seed: u64,
    playouts: Playouts<'a>,
    /// Where an ending's payoffs start in `payoffs`, and how many games had it.
    endings: HashTable<(usize, u64)>,
    payoffs: Vec<f64>,
    moves: u128,
    squares: u128,
    tally: Tally,
}

impl<'a> Bulk<'a> {
    pub(super) fn new(start: &'a History<'a>, seed: u64, tally: Tally) -> Self {
        let (playouts, endings) = (Playouts::new(start.game), HashTable::new());
        Self { start, seed, playouts, endings, payoffs: Vec::new(), moves: 0, squares: 0, tally }
    }

    #[cold]
    fn add_ending(&mut self) {
        if self.endings.len() == MOST_ENDINGS {
            self.flush();
        }
        let (payoffs, at) = (self.playouts.payoffs(), self.payoffs.len());
        self.payoffs.extend(payoffs);
        let rehash = |&(at, _): &(usize, u64)| hash(&self.payoffs[at..][..payoffs.len()]);
        self.endings.insert_unique(hash(payoffs), (at, 1), rehash);
    }

    fn flush(&mut self) {
        for (at, games) in self.endings.drain() {
            self.tally.record(&self.payoffs[at..][..self.start.game.players()], games);
        }
        self.payoffs.clear();
    }

    /// A playout keeps no moves, so the game is played again one step at a time. A back end may
    /// spend its random numbers otherwise there; then any game with the same fault will do.
    #[cold]
    fn explain(&self, fault: Fault, number: u64) -> Error {
        let (mut steps, mut stream) = (0, number);
        while steps < SEARCH_STEPS {
            let (mut history, mut rng) = (self.start.clone(), Rng::new(self.seed, stream));
            if let Err(error) = play_out(&mut history, &mut rng)
                && error.diagnostics().iter().any(|met| met.labels == fault.labels)
            {
                return error;
            }
            steps += history.steps().len() + 1 - self.start.steps().len();
            stream = stream.wrapping_add(1);
        }
        self.start.game.error(fault).note(format!("this happens in game {}", number + 1))
    }
}

impl Worker for Bulk<'_> {
    #[inline]
    fn play(&mut self, round: u64) -> Result<()> {
        let moves = match self.playouts.finish(self.start.state(), &mut Rng::new(self.seed, round))
        {
            Ok(moves) => moves,
            Err(fault) => return Err(self.explain(fault, round)),
        };
        self.moves += u128::from(moves);
        self.squares += u128::from(moves * moves);
        let (payoffs, known) = (self.playouts.payoffs(), &self.payoffs);
        let is_same = |&(at, _): &(usize, u64)| {
            payoffs.iter().zip(&known[at..]).all(|(a, b)| a.to_bits() == b.to_bits())
        };
        match self.endings.find_mut(hash(payoffs), is_same) {
            Some((_, games)) => *games += 1,
            None => self.add_ending(),
        }
        Ok(())
    }

    fn into_tally(mut self) -> Tally {
        self.flush();
        self.tally.record_moves(&Sums::of_whole_numbers(self.moves, self.squares));
        self.tally
    }
}

#[inline]
fn hash(payoffs: &[f64]) -> u64 {
    // Small whole numbers differ only in their top bits, which the rotation brings down.
    let fold = |hash: u64, payoff: &f64| {
        (hash ^ payoff.to_bits()).rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    foldhash::fast::FixedState::default().hash_one(payoffs.iter().fold(0, fold))
}

fn play_out(history: &mut History, rng: &mut Rng) -> Result<()> {
    while let Some(action) =
        random_step(history.game, history.state(), rng).map_err(|fault| history.error(fault))?
    {
        history.push(action)?;
    }
    Ok(())
}

fn random_step(game: &Game, state: &[u64], rng: &mut Rng) -> Result<Option<Action>, Fault> {
    Ok(match game.turn(state) {
        Turn::Over => game.payoffs(state, &mut vec![0.0; game.players()]).map(|()| None)?,
        Turn::Chance => Some(Action::Chance(game.urn(state)?.sample(rng))),
        Turn::Player(_) => {
            let mut legal = Vec::new();
            game.legal_moves(state, &mut legal)?;
            Some(Action::Move(legal[rng.below(legal.len())]))
        }
    })
}
