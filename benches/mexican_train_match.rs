//! Four-player Mexican Train: one seat against three copies of a heuristic written for the game.
//!
//! ```text
//! cargo run --release --example mexican-train-match -- SEAT GAMES ROUNDS [OTHERS [SEED]]
//! ```
//!
//! A seat is `heuristic` or anything that `--seat` takes. Each deal is played from all four seats.

use std::error::Error;

use houserules::{Decision, Player, Rules, Seat, Simulation};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [seat, games, rounds, rest @ ..] = &arguments[..] else {
        return Err("give SEAT GAMES ROUNDS, as in: mcts:sims=2000 400 1".into());
    };
    let parse = |text: &str| match text {
        "heuristic" => Ok(Seat::own(text, |_| Planner)),
        _ => text.parse(),
    };
    let others = rest.first().map_or("heuristic", String::as_str);
    let seats = [parse(seat)?, parse(others)?, parse(others)?, parse(others)?];
    let seed = rest.get(1).map_or(Ok(0), |seed| seed.parse())?;
    let game = Rules::new("mexican-train").parameter("rounds", rounds).compile()?;
    let simulation = Simulation::new(games.parse()?).seats(seats).seed(seed).rotate();
    let tally = game.start()?.simulate(&simulation)?;
    let share = tally.entrants()[0].payoff;
    println!(
        "{seat} against three of {others}: {:.1}% ± {:.1} of {} games, where 25% is level",
        100.0 * share.mean,
        100.0 * share.margin(),
        tally.games()
    );
    Ok(())
}

/// Plans the best chain for its own train, sheds the other tiles elsewhere, heaviest first, takes its
/// marker off when it can, and lays a double when it has a tile to follow.
struct Planner;

type Tile = (u32, u32);

/// What being rid of a tile is worth, beside its pips.
const TILE: i32 = 20;

impl Player for Planner {
    fn choose(&mut self, decision: &Decision) -> usize {
        if decision.moves().len() == 1 {
            return 0;
        }
        let view = decision.view();
        let me = (view.seat() + 1).to_string();
        let value = |name: &str| view.value(name).unwrap_or_default();
        let hand: Vec<Tile> = words(&value(&format!("hand[{me}]"))).filter_map(tile).collect();
        let own_end = value(&format!("needs[{me}]")).parse().unwrap_or(0);
        let is_marked = words(&value("open")).any(|train| train == me);
        let placements: Vec<(bool, u32, Tile)> = decision
            .moves()
            .filter_map(|text| {
                let [_, train, face, laid] = words(&text).collect::<Vec<_>>()[..] else {
                    return None;
                };
                Some((train == me, face.parse().ok()?, tile(laid)?))
            })
            .collect();
        let merit = |&(is_own, face, laid): &(bool, u32, Tile)| {
            let mut rest: Vec<Tile> = hand.iter().copied().filter(|&one| one != laid).collect();
            let end = if is_own { laid.0 + laid.1 - face } else { own_end };
            let can_follow = rest.iter().any(|&one| shows(one, face))
                || placements.iter().any(|other| other.2 != laid);
            let double = match (laid.0 == laid.1, can_follow) {
                (true, true) => TILE / 2,
                (true, false) => -TILE / 2,
                (false, _) => 0,
            };
            let marker = if is_own && is_marked { 2 * TILE } else { 0 };
            // A tile laid now counts for a little more than one that is only planned.
            11 * worth(laid) + 10 * (best_chain(end, &mut rest) + double + marker)
        };
        (0..placements.len()).max_by_key(|&at| merit(&placements[at])).unwrap_or(0)
    }
}

/// The greatest worth of any chain that can be laid from `end`.
fn best_chain(end: u32, tiles: &mut [Tile]) -> i32 {
    let mut best = 0;
    for at in 0..tiles.len() {
        let next = tiles[at];
        if shows(next, end) {
            tiles.swap(0, at);
            best = best.max(worth(next) + best_chain(next.0 + next.1 - end, &mut tiles[1..]));
            tiles.swap(0, at);
        }
    }
    best
}

fn worth(tile: Tile) -> i32 {
    TILE + (tile.0 + tile.1) as i32
}

fn shows(tile: Tile, face: u32) -> bool {
    tile.0 == face || tile.1 == face
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['{', '}', '(', ')', ',', ' ']).filter(|word| !word.is_empty())
}

fn tile(text: &str) -> Option<Tile> {
    let (low, high) = text.split_once('-')?;
    Some((low.parse().ok()?, high.parse().ok()?))
}
