//! A way of playing simulations out that improves as they run.
//!
//! A move's odds are `2^(sum of its features' weights)`. Its features are its name, each of its
//! arguments, the whole move, and the whole move after the player's last one: all of them things
//! that its mover knows. After each simulation the weights take a step up the gradient of the
//! mover's payoff (Williams, 1992; in playouts, Graf and Platzner, 2015).

use crate::game::{Game, Move};
use crate::graph::low_bits;

const TABLE_BITS: u32 = 14;
const FEATURES: usize = 6;
const RATE: f32 = 0.05;
/// The share of each weight that is carried over to the next decision.
const FADE: f32 = 0.7;
const HEAVIEST: f32 = 6.0;
/// Lessons are learnt early rather than let pile up past this many.
const MOST_LESSONS: usize = 1 << 16;

pub struct Policy {
    /// Features share this table by hash. A collision only blurs the playouts a little.
    weights: Box<[f32; 1 << TABLE_BITS]>,
    /// For each edge, the bits of a move that make its features, beside the two of the whole move.
    masks: Vec<[u64; FEATURES - 2]>,
    /// The features and the chance of each move that was last weighed.
    features: Vec<[u16; FEATURES]>,
    chances: Vec<f32>,
    /// For each move of each decision not yet learnt from: its features, its mover, and the
    /// gradient's factor. Those of finished simulations, the first `judged`, include the result.
    lessons: Vec<([u16; FEATURES], u8, f32)>,
    judged: usize,
}

impl Policy {
    pub fn new(game: &Game) -> Self {
        let masks = game.graph().control.edge_indices().map(|edge| {
            let name = low_bits(16);
            let mut masks = [name; FEATURES - 2];
            let fields = game.machine().program.argument_fields(edge);
            for (mask, &(shift, width)) in masks.iter_mut().zip(fields).take(FEATURES - 3) {
                *mask |= low_bits(width) << shift;
            }
            masks
        });
        Self {
            weights: Box::new([0.0; 1 << TABLE_BITS]),
            masks: masks.collect(),
            features: Vec::new(),
            chances: Vec::new(),
            lessons: Vec::new(),
            judged: 0,
        }
    }

    /// The chance of each legal move. `last` is the mover's own last move in this simulation.
    #[inline]
    pub fn weigh(&mut self, mover: usize, last: Move, legal: &[Move]) -> &[f32] {
        self.features.clear();
        self.chances.clear();
        let slot = |bits: u64, feature: usize| {
            let key = bits ^ ((feature << 6 | mover) as u64) << 52;
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS)) as u16
        };
        let after = last.0.wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mut total = 0.0;
        for chosen in legal {
            let masks = &self.masks[chosen.edge().index()];
            let features: [u16; FEATURES] = std::array::from_fn(|feature| match feature {
                0 => slot(chosen.0, 0),
                1 => slot(chosen.0 ^ after, 1),
                _ => slot(chosen.0 & masks[feature - 2], feature),
            });
            let odds = rough_exp2(features.iter().map(|&at| self.weights[at as usize]).sum());
            total += odds;
            self.features.push(features);
            self.chances.push(odds);
        }
        let share = 1.0 / total;
        self.chances.iter_mut().for_each(|chance| *chance *= share);
        &self.chances
    }

    /// Picks one of the moves last weighed, by a number from 0 to 1, and notes it for learning.
    #[inline]
    pub fn pick(&mut self, mover: usize, mut unit: f32) -> usize {
        let mut picked = 0;
        for &chance in &self.chances[..self.chances.len() - 1] {
            unit -= chance;
            picked += usize::from(unit >= 0.0);
        }
        let moves = self.features.iter().zip(&self.chances).enumerate();
        self.lessons.extend(moves.map(|(index, (&features, &chance))| {
            (features, mover as u8, f32::from(index == picked) - chance)
        }));
        picked
    }

    /// Ends a simulation. `gains` is how far each player did better than usual, in deviations.
    pub fn judge(&mut self, gains: &[f32]) {
        for (_, mover, factor) in &mut self.lessons[self.judged..] {
            *factor *= gains[*mover as usize];
        }
        self.judged = self.lessons.len();
        if self.judged > MOST_LESSONS {
            self.learn();
        }
    }

    /// Changes the weights by the simulations judged so far.
    pub fn learn(&mut self) {
        for (features, _, step) in self.lessons.drain(..).take(std::mem::take(&mut self.judged)) {
            for at in features {
                self.weights[at as usize] += RATE * step;
            }
        }
    }

    /// What suited the last decision is only a start for the next.
    pub fn fade(&mut self) {
        self.learn();
        for weight in self.weights.iter_mut() {
            *weight = (*weight * FADE).clamp(-HEAVIEST, HEAVIEST);
        }
    }
}

/// Two to a power, to within 7%, written into a float's bits: quick, and the same on every host.
#[inline]
fn rough_exp2(power: f32) -> f32 {
    f32::from_bits(((power.clamp(-40.0, 40.0) + 127.0) * (1 << 23) as f32) as i32 as u32)
}
