//! Random playouts in bitboard code written for one game: the speed that rule files are held against.
//!
//! `benches/playouts.py` builds this with `-C target-cpu=native` and runs `playouts GAME COUNT`.
//! GAME is connect-four, breakthrough, reversi or jumex-train (4 players, double-nine, 6 tiles).

use std::hint::black_box;
use std::time::Instant;

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let wide = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        let bits = (wide >> 64) as u64 ^ wide as u64;
        (((bits >> 32) * u64::from(bound)) >> 32) as u32
    }

    fn member(&mut self, set: u64) -> u64 {
        nth_member(set, self.below(set.count_ones()))
    }
}

#[cfg(target_feature = "bmi2")]
fn nth_member(set: u64, n: u32) -> u64 {
    // SAFETY: compiled only where BMI2 is enabled.
    unsafe { std::arch::x86_64::_pdep_u64(1 << n, set) }
}

#[cfg(not(target_feature = "bmi2"))]
fn nth_member(set: u64, n: u32) -> u64 {
    let rest = (0..n).fold(set, |rest, _| rest & (rest - 1));
    rest & rest.wrapping_neg()
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn connect_four(rng: &mut Rng) -> u32 {
    const BOTTOM: u64 = 0x408_1020_4081;
    let (mut mine, mut taken) = (0u64, 0u64);
    for ply in 1..=42 {
        let cell = rng.member((taken + BOTTOM) & (BOTTOM * 63));
        mine |= cell;
        taken |= cell;
        let pairs = [1, 6, 7, 8].map(|step| (mine & mine >> step, step));
        if pairs.iter().fold(0, |four, (pair, step)| four | pair & pair >> (2 * step)) != 0 {
            return ply;
        }
        mine ^= taken;
    }
    42
}

const NOT_WEST: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_EAST: u64 = 0x7f7f_7f7f_7f7f_7f7f;

/// The board is flipped after each move, so the mover always heads up.
fn breakthrough(rng: &mut Rng) -> u32 {
    let (mut mine, mut theirs) = (0xffffu64, 0xffffu64 << 48);
    for ply in 1.. {
        let left = (mine & NOT_WEST) << 7 & !mine;
        let ahead = mine << 8 & !(mine | theirs);
        let right = (mine & NOT_EAST) << 9 & !mine;
        let (first, second) = (left.count_ones(), left.count_ones() + ahead.count_ones());
        let pick = rng.below(second + right.count_ones());
        let kind = usize::from(pick >= first) + usize::from(pick >= second);
        let to = nth_member([left, ahead, right][kind], pick - [0, first, second][kind]);
        mine ^= to | to >> (7 + kind);
        theirs &= !to;
        if to >> 56 != 0 || theirs == 0 {
            return ply;
        }
        (mine, theirs) = (theirs.swap_bytes(), mine.swap_bytes());
    }
    unreachable!()
}

/// For each of the eight directions: the run of `theirs` that starts beside `from`, and the cells just past it.
#[inline(always)]
fn runs(from: u64, theirs: u64) -> [(u64, u64); 8] {
    let inner = theirs & NOT_WEST & NOT_EAST;
    let run = |over: u64, step: &dyn Fn(u64) -> u64| {
        let found = (0..5).fold(step(from) & over, |found, _| found | step(found) & over);
        (found, step(found))
    };
    [
        run(inner, &|set| set << 1),
        run(inner, &|set| set >> 1),
        run(theirs, &|set| set << 8),
        run(theirs, &|set| set >> 8),
        run(inner, &|set| set << 7),
        run(inner, &|set| set >> 7),
        run(inner, &|set| set << 9),
        run(inner, &|set| set >> 9),
    ]
}

/// Counts discs placed; passes are left out.
fn reversi(rng: &mut Rng) -> u32 {
    let (mut mine, mut theirs) = (0x8_1000_0000u64, 0x10_0800_0000u64);
    let (mut discs, mut passes) = (0, 0);
    while passes < 2 {
        let legal = runs(mine, theirs).iter().fold(0, |all, run| all | run.1) & !(mine | theirs);
        if legal == 0 {
            passes += 1;
        } else {
            let cell = rng.member(legal);
            let closed = |&(run, past): &(u64, u64)| if past & mine == 0 { 0 } else { run };
            let flipped = runs(cell, theirs).iter().map(closed).fold(0, |all, run| all | run);
            mine |= flipped | cell;
            theirs ^= flipped;
            (discs, passes) = (discs + 1, 0);
        }
        (mine, theirs) = (theirs, mine);
    }
    black_box(mine.count_ones().cmp(&theirs.count_ones()));
    discs
}

struct Dominoes {
    showing: [u64; 16],
    pips: [u8; 64],
    doubles: u64,
    all: u64,
}

impl Dominoes {
    /// Double-nine, less the 9-9 in the centre.
    fn new() -> Self {
        let mut set = Self { showing: [0; 16], pips: [0; 64], doubles: 0, all: 0 };
        let tiles = (0..9).flat_map(|low| (low..=9).map(move |high| (low, high)));
        for (tile, (low, high)) in tiles.enumerate() {
            set.showing[low] |= 1 << tile;
            set.showing[high] |= 1 << tile;
            set.pips[tile] = (low + high) as u8;
            set.doubles |= u64::from(low == high) << tile;
            set.all |= 1 << tile;
        }
        set
    }
}

/// Counts turns; a swap is part of its turn.
fn jumex_train(set: &Dominoes, rng: &mut Rng) -> u32 {
    const SEATS: usize = 4;
    let (mut pile, mut hands) = (set.all, [0u64; SEATS]);
    let mut draw = |hand: &mut u64, rng: &mut Rng| {
        let tile = rng.member(pile);
        pile ^= tile;
        *hand |= tile;
    };
    (0..6 * SEATS).for_each(|dealt| draw(&mut hands[dealt % SEATS], rng));
    let (mut ends, mut open, mut double, mut turns) = ([9u8; 8], 1u64 << SEATS, 0u64, 0);
    'game: loop {
        let mut placed = false;
        for seat in 0..SEATS {
            turns += 1;
            let tracks = if double == 0 { open | 1 << seat } else { double };
            let (mut fits, mut before, mut total) = ([0u64; SEATS + 1], [0u32; SEATS + 1], 0);
            for track in 0..=SEATS {
                let usable = (tracks >> track & 1).wrapping_neg();
                fits[track] = hands[seat] & set.showing[usize::from(ends[track] & 15)] & usable;
                before[track] = total;
                total += fits[track].count_ones();
            }
            if total == 0 {
                draw(&mut hands[seat], rng);
                open |= 1 << seat;
                continue;
            }
            let pick = rng.below(total);
            let track = before[1..].iter().filter(|&&start| start <= pick).count();
            let tile = nth_member(fits[track], pick - before[track]);
            hands[seat] ^= tile;
            ends[track] = set.pips[tile.trailing_zeros() as usize & 63] - ends[track];
            open &= !(u64::from(track == seat) << seat);
            double = u64::from(tile & set.doubles != 0) << track;
            placed = true;
            if hands[seat] == 0 {
                break 'game;
            }
            if seat == 0 {
                let held = hands[0].count_ones();
                let pick = rng.below(held * (SEATS as u32 - 1) + 1);
                if let Some(pick) = pick.checked_sub(1) {
                    let other = 1 + (pick / held) as usize;
                    let both = nth_member(hands[0], pick % held) | rng.member(hands[other]);
                    hands[0] ^= both;
                    hands[other] ^= both;
                }
            }
        }
        if !placed {
            break;
        }
    }
    black_box(hands.map(|hand| members(hand).map(|tile| u32::from(set.pips[tile])).sum::<u32>()));
    turns
}

fn time(playouts: u64, mut playout: impl FnMut(&mut Rng) -> u32) {
    let (mut rng, start) = (Rng(1), Instant::now());
    let length: u64 = (0..playouts).map(|_| u64::from(playout(&mut rng))).sum();
    let rate = playouts as f64 / start.elapsed().as_secs_f64();
    println!("{rate:.0} playouts/s, mean length {:.2}", length as f64 / playouts as f64);
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let playouts = args.get(2).map_or(1_000_000, |n| n.parse().expect("a number of playouts"));
    match args.get(1).map(String::as_str) {
        Some("connect-four") => time(playouts, connect_four),
        Some("breakthrough") => time(playouts, breakthrough),
        Some("reversi") => time(playouts, reversi),
        Some("jumex-train") => {
            let set = Dominoes::new();
            time(playouts, |rng| jumex_train(&set, rng));
        }
        _ => panic!("usage: playouts GAME [PLAYOUTS]"),
    }
}
