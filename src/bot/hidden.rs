//! The search for games that hide something: information-set MCTS with a tree for each player
//! (Cowling, Powley and Whitehouse, 2012).
//!
//! At the root, rival moves meet the same worlds and the same luck, and the worse half is dropped
//! stage by stage (sequential halving: Karnin, Koren and Somekh, 2013).

use super::belief::Belief;
use super::horizon::Horizon;
use super::options::Budget;
use super::policy::Policy;
use super::scale::Scale;
use super::trees::{NO_NODE, Trees, extend_key};
use super::{LONGEST_SIMULATION, Options, Others, Rating, share_out, shuffle};
use crate::game::{Action, Game, Move, Rng, Turn, Urn};
use crate::graph::{Fault, Set};

/// Worlds in a row that may lack one of the offered moves before the search gives up.
const MOST_MISFITS: u32 = 10_000;
/// After this many simulations, a game's payoffs count as much as what its scores suggest.
const SMOOTHED: f64 = 20_000.0;

#[derive(Default)]
pub struct Search<'a> {
    workers: Vec<Worker<'a>>,
}

impl<'a> Search<'a> {
    /// Rates the moves, the best first, and counts the simulations that it ran.
    pub fn rate(
        &mut self,
        belief: &mut Belief<'a>,
        legal: &[Move],
        options: &Options,
        mut budget: Budget,
        rng: &mut Rng,
    ) -> Result<(Vec<Rating>, u64), Fault> {
        let count = options.workers();
        self.workers.resize_with(count, || Worker::new(belief, options, Rng::new(rng.word(), 0)));
        share_out(&mut self.workers, options.threads, |_, worker| worker.begin(belief, budget));
        let mut ratings: Vec<Rival> = legal.iter().copied().map(Rival::new).collect();
        shuffle(&mut ratings, rng);
        let (mut rivals, mut simulations) = (legal.len(), 0);
        for stages_left in (1..=legal.len().next_power_of_two().ilog2().max(1)).rev() {
            let mut stage = budget.first_of(stages_left);
            // Too small a budget goes to as many moves as it can try once.
            stage.simulations = stage.simulations.max(budget.simulations.min(rivals as u64));
            let moves: Vec<Move> = ratings[..rivals].iter().map(|one| one.rating.chosen).collect();
            let results = share_out(&mut self.workers, options.threads, |number, worker| {
                worker.compare(&moves, stage.share(number, count))
            });
            for result in results {
                for (Rival { rating, merit }, found) in ratings.iter_mut().zip(result?) {
                    rating.add(found.rating.simulations, found.rating.payoff);
                    *merit += found.merit;
                    simulations += found.rating.simulations;
                    budget.simulations -= found.rating.simulations;
                }
            }
            ratings[..rivals].sort_by(|a, b| b.mean_merit().total_cmp(&a.mean_merit()));
            rivals = rivals.div_ceil(2);
        }
        std::mem::swap(belief, &mut self.workers[0].belief);
        let tried = ratings.into_iter().map(|one| one.rating).filter(|one| one.simulations > 0);
        Ok((tried.collect(), simulations))
    }
}

/// A move at the root.
struct Rival {
    rating: Rating,
    /// The total of its smoothed payoffs, by which it is ranked.
    merit: f64,
}

impl Rival {
    fn new(chosen: Move) -> Self {
        Self { rating: Rating::untried(chosen), merit: 0.0 }
    }

    fn mean_merit(&self) -> f64 {
        match self.rating.simulations {
            0 => f64::NEG_INFINITY,
            simulations => self.merit / simulations as f64,
        }
    }
}

struct Worker<'a> {
    game: &'a Game,
    seat: usize,
    others: Others,
    most_bytes: usize,
    belief: Belief<'a>,
    trees: Trees,
    policy: Policy,
    horizon: Horizon<'a>,
    scale: Scale,
    rng: Rng,
    /// The simulations of this decision so far.
    done: f64,
    /// For each root move, each player's usual value after it.
    usual: hashbrown::HashMap<Move, (u32, Vec<f32>)>,
    seats: Vec<Seat>,
    /// This simulation's nodes, each with the move taken and its mover.
    path: Vec<(u32, usize, usize)>,
    /// The nodes of this world's simulations, each with the move taken and its value.
    results: Vec<(u32, usize, f32)>,
    state: Vec<u64>,
    next: Vec<u64>,
    words: Vec<u64>,
    legal: Vec<Move>,
    payoffs: Vec<f64>,
    values: Vec<f32>,
}

/// One player's part in a simulation.
#[derive(Clone)]
struct Seat {
    /// A hash of what they have observed, for as long as they are in their tree.
    key: Option<u64>,
    node: u32,
    last: Move,
    /// Their own luck, so that another's longer turn does not shift it.
    rng: Rng,
}

impl<'a> Worker<'a> {
    fn new(belief: &Belief<'a>, options: &Options, mut rng: Rng) -> Self {
        let game = belief.game;
        Self {
            game,
            seat: belief.seat,
            others: options.others,
            most_bytes: options.memory / options.workers(),
            belief: belief.clone(),
            trees: Trees::default(),
            policy: Policy::new(game),
            horizon: Horizon::new(game, belief.seat, Rng::new(rng.word(), 0)),
            scale: Scale::default(),
            rng,
            done: 0.0,
            usual: hashbrown::HashMap::new(),
            seats: Vec::new(),
            path: Vec::new(),
            results: Vec::new(),
            state: vec![0; game.words()],
            next: vec![0; game.words()],
            words: Vec::new(),
            legal: Vec::new(),
            payoffs: vec![0.0; game.players()],
            values: vec![0.0; game.players()],
        }
    }

    fn begin(&mut self, belief: &Belief<'a>, budget: Budget) {
        self.belief.clone_from(belief);
        self.belief.burn_in(
            (budget.simulations / 16).min(2_000),
            &budget.first_of(16),
            &mut self.rng,
        );
        self.legal.clear();
        // A fault here is met again, and reported, by the first simulation.
        let _ = self.game.legal_moves(belief.state(), &mut self.legal);
        self.trees.keep_below(extend_key(belief.key(), self.legal.iter().map(|one| one.0)));
        self.policy.fade();
        self.usual.clear();
        self.done = 0.0;
    }

    /// Tries all the moves in one world after another.
    fn compare(&mut self, moves: &[Move], budget: Budget) -> Result<Vec<Rival>, Fault> {
        self.horizon.prepare(self.belief.state())?;
        let mut rivals: Vec<Rival> = moves.iter().copied().map(Rival::new).collect();
        let mut misfits = 0;
        let mut rounds = budget.simulations / moves.len() as u64;
        rounds = rounds.max(budget.simulations.min(1));
        while rounds > 0 && misfits < MOST_MISFITS {
            for _ in 0..moves.len().min(64).div_ceil(2) {
                self.belief.stir(&mut self.rng);
            }
            if !self.allows(moves)? {
                misfits += 1;
                continue;
            }
            (rounds, misfits) = (rounds - 1, 0);
            let luck = self.rng.word();
            for Rival { rating, merit } in rivals.iter_mut().take(budget.simulations as usize) {
                self.simulate(rating.chosen, luck)?;
                rating.add(1, self.payoffs[self.seat]);
                // Smoothing trades noise for bias, so it fades as the simulations add up.
                self.done += 1.0;
                let share = SMOOTHED / (SMOOTHED + self.done);
                self.horizon.smooth(&self.state, share, &mut self.payoffs);
                *merit += self.payoffs[self.seat];
                self.judge(rating.chosen);
            }
            // Nobody learns before all the rivals are tried, or the order would give secrets away.
            self.policy.learn();
            for (node, taken, value) in self.results.drain(..) {
                self.trees.record(node, taken, value);
            }
            if budget.is_late() {
                break;
            }
        }
        Ok(rivals)
    }

    /// Which moves are legal can itself tell the mover something of the world.
    fn allows(&self, moves: &[Move]) -> Result<bool, Fault> {
        moves.iter().try_fold(true, |all, &chosen| {
            Ok(all && self.game.is_legal(self.belief.state(), chosen)?)
        })
    }

    fn thinks(&self, player: usize) -> bool {
        player == self.seat || self.others == Others::Mcts
    }

    /// Plays one game from the present world, and leaves its result in `payoffs`.
    fn simulate(&mut self, first: Move, luck: u64) -> Result<(), Fault> {
        let game = self.game;
        self.state.copy_from_slice(self.belief.state());
        self.path.clear();
        self.seats.clear();
        for player in 0..game.players() {
            let key = self.thinks(player).then(|| self.belief.key_of(player, &mut self.words));
            let rng = Rng::new(luck, player as u64);
            self.seats.push(Seat { key, node: NO_NODE, last: Move::default(), rng });
        }
        let mut chance = Rng::new(luck, u64::MAX);
        self.seats[self.seat].last = first;
        let mut action = Action::Move(first);
        let mut in_trees = true;
        for steps in 1.. {
            game.act(&self.state, &action, &mut self.next)?;
            in_trees = in_trees && self.show(&action);
            std::mem::swap(&mut self.state, &mut self.next);
            action = match game.turn(&self.state) {
                Turn::Player(mover) if steps < LONGEST_SIMULATION => {
                    Action::Move(self.decide(mover)?)
                }
                Turn::Chance if steps < LONGEST_SIMULATION && !self.horizon.is_at(&self.state) => {
                    Action::Chance(draw(&game.urn(&self.state)?, &mut chance))
                }
                _ => break,
            };
        }
        self.horizon.value(&self.state, &mut chance, &mut self.payoffs)
    }

    /// Shows a step to the players who are still in their trees, and tells if there are any.
    fn show(&mut self, action: &Action) -> bool {
        let mut any = false;
        for (player, seat) in self.seats.iter_mut().enumerate() {
            if let Some(key) = &mut seat.key {
                self.words.clear();
                self.game.observe(player, &self.state, action, &self.next, &mut self.words);
                *key = extend_key(*key, self.words.iter().copied());
                any = true;
            }
        }
        any
    }

    #[inline]
    fn decide(&mut self, mover: usize) -> Result<Move, Fault> {
        self.legal.clear();
        self.game.legal_moves(&self.state, &mut self.legal)?;
        if let [forced] = self.legal[..] {
            self.seats[mover].rng.word();
            return Ok(forced);
        }
        let thinks = self.thinks(mover);
        let (seat, legal) = (&mut self.seats[mover], &self.legal);
        let luck = seat.rng.word();
        if !thinks {
            // A lot for each move, rather than a place in the list, gives like positions like moves.
            let lot = |chosen: &Move| extend_key(luck, [chosen.0]);
            return Ok(legal.iter().copied().min_by_key(lot).unwrap_or_default());
        }
        let chances = self.policy.weigh(mover, seat.last, legal);
        let (mut node, mut taken) = (None, None);
        if let Some(key) = seat.key {
            // The legal moves are part of the key, so a move's place in a node always means one move.
            let key = extend_key(key, legal.iter().map(|chosen| chosen.0));
            node = self.trees.find(key);
            taken = node.and_then(|node| self.trees.select(node, chances, self.scale.spread()));
            if node.is_none() {
                node = self.trees.add(key, seat.node, legal.len(), self.most_bytes);
                seat.key = None;
            }
        }
        let unit = (luck >> 40) as f32 / (1 << 24) as f32;
        let taken = taken.unwrap_or_else(|| self.policy.pick(mover, unit));
        if let Some(node) = node {
            self.path.push((node, taken, mover));
            seat.node = node;
        }
        seat.last = legal[taken];
        Ok(legal[taken])
    }

    fn judge(&mut self, first: Move) {
        self.scale.measure(&self.payoffs, &mut self.values);
        for &(node, taken, mover) in &self.path {
            self.results.push((node, taken, self.values[mover]));
        }
        let (count, usual) = self.usual.entry(first).or_insert_with(|| (0, self.values.clone()));
        *count += 1;
        let (weight, spread) = (1.0 / (*count).min(64) as f32, self.scale.spread());
        for (value, usual) in self.values.iter_mut().zip(usual) {
            let gain = *value - *usual;
            *usual += weight * gain;
            *value = (gain / spread).clamp(-4.0, 4.0);
        }
        self.policy.judge(&self.values);
    }
}

/// Drawing one piece is most of what chance does in a simulation, and needs no copy of the urn.
#[inline]
fn draw(urn: &Urn, rng: &mut Rng) -> Set {
    if urn.count == 1 && urn.weights.is_empty() {
        urn.among.iter().nth(rng.below(urn.among.len())).map(Set::single).unwrap_or_default()
    } else {
        urn.sample(rng)
    }
}
