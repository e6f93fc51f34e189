//! Games played one step at a time, with each seat told what it sees and asked what it does.

use super::detail::Notes;
use super::estimate::Sums;
use super::tally::entrant_in;
use super::{Decision, Observation, Player, Seat, Tally, View, Worker};
use crate::diagnostic::{Diagnostic, Result};
use crate::game::{Action, History, Rng, Turn};

pub(super) struct Table<'a> {
    /// The steps that every game begins with, and then those of the game under way.
    history: History<'a>,
    opening: usize,
    entrants: &'a [Seat],
    seed: u64,
    notes: Option<Notes>,
    tally: Tally,
}

impl<'a> Table<'a> {
    pub(super) fn new(start: &History<'a>, entrants: &'a [Seat], seed: u64, tally: Tally) -> Self {
        let notes = tally.detail().map(|_| Notes::new(start.game.graph()));
        Self { history: start.clone(), opening: start.steps().len(), entrants, seed, notes, tally }
    }

    /// Plays to the end, and gives the number of moves.
    fn play_game(&mut self, players: &mut [Box<dyn Player + '_>], mut chance: Rng) -> Result<u64> {
        let Self { history, notes, .. } = self;
        let game = history.game;
        history.truncate(self.opening);
        history.steps().for_each(|step| show(history, step, players));
        let (mut legal, mut moves) = (Vec::new(), 0);
        loop {
            let (state, located) = (history.state(), |fault| history.error(fault));
            let action = match history.turn() {
                Turn::Over => return Ok(moves),
                Turn::Chance => {
                    Action::Chance(game.urn(state).map_err(located)?.sample(&mut chance))
                }
                Turn::Player(seat) => {
                    legal.clear();
                    game.legal_moves(state, &mut legal).map_err(located)?;
                    legal.sort_unstable();
                    let decision = Decision { view: View::new(game, seat, state), legal: &legal };
                    let place = players[seat].choose(&decision)?;
                    let Some(&chosen) = legal.get(place) else {
                        return Err(located(Box::new(Diagnostic::error(format!(
                            "the player in seat {seat} chose move {place} of a list of {}",
                            legal.len()
                        )))));
                    };
                    notes.iter_mut().for_each(|notes| notes.turn(game, state, legal.len(), chosen));
                    moves += 1;
                    Action::Move(chosen)
                }
            };
            history.push(action)?;
            history.steps().next_back().into_iter().for_each(|step| show(history, step, players));
        }
    }
}

impl Worker for Table<'_> {
    fn play(&mut self, round: u64) -> Result<()> {
        let (game, seats) = (self.history.game, self.entrants.len());
        let mut payoffs = vec![0.0; if self.tally.rotates() { seats * seats } else { seats }];
        let mut seeds = Rng::new(self.seed, round);
        // Chance has a stream of its own, so that the deal is the same whoever sits where.
        let chance = Rng::new(seeds.word(), 0);
        let mut moves = 0;
        for (shift, payoffs) in payoffs.chunks_mut(seats).enumerate() {
            let entrant = |seat| &self.entrants[entrant_in(seat, shift, seats)];
            let mut players: Vec<_> =
                (0..seats).map(|seat| entrant(seat).player(game, seat, seeds.word())).collect();
            moves += u128::from(self.play_game(&mut players, chance.clone())?);
            game.payoffs(self.history.state(), payoffs)
                .map_err(|fault| self.history.error(fault))?;
            if let Some((notes, detail)) = self.notes.as_mut().zip(self.tally.detail_mut()) {
                notes.file(detail);
            }
        }
        self.tally.record(&payoffs, 1);
        self.tally.record_moves(&Sums::of_whole_numbers(moves, moves * moves));
        Ok(())
    }

    fn into_tally(self) -> Tally {
        self.tally
    }
}

fn show(
    history: &History,
    (before, action, after): (&[u64], &Action, &[u64]),
    players: &mut [Box<dyn Player + '_>],
) {
    for (seat, player) in players.iter_mut().enumerate() {
        player.observe(&Observation {
            before,
            action,
            after: View::new(history.game, seat, after),
        });
    }
}
