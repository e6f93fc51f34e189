//! Lays out how counts, game length and results moved.

use num_bigint::{BigInt, BigUint};
use serde_json::{Value, json};

use crate::cli::output::{BOLD, columns, styled};
use crate::game::Game;
use crate::simulate::Estimate;
use crate::workbench::counts::Counts;
use crate::workbench::diff::{Both, Figures, change};

const MOST_DEPTHS: usize = 4;

pub fn text(game: &Game, Figures { counts, tallies }: &Figures) -> String {
    let header = |title: String| {
        [title, "A".into(), "B".into(), "change".into()].map(|cell| styled(BOLD, cell)).to_vec()
    };
    let is_dealt = counts.iter().any(|counts| counts.is_dealt);
    let mut counted =
        vec![header(if is_dealt { "counts after one deal" } else { "counts" }.into())];
    let depths: Vec<_> = counts[0]
        .depths
        .iter()
        .zip(&counts[1].depths)
        .map(|(a, b)| [&a.0, &b.0])
        .enumerate()
        .collect();
    // From the first depth at which they part, or else the deepest.
    let first =
        depths.iter().position(|(_, [a, b])| a != b).unwrap_or(depths.len().saturating_sub(1));
    for (depth, both) in depths.into_iter().skip(first).take(MOST_DEPTHS) {
        let moves = crate::workbench::words::plural(depth + 1, "move");
        counted.push(count_row(format!("sequences of {moves}"), both));
    }
    if let [Some(a), Some(b)] = counts.each_ref().map(|counts| counts.games.as_ref()) {
        counted.push(count_row("complete games".into(), [a, b]));
    }
    let mut played = vec![header(format!("{} random games", tallies[0].games()))];
    played.push(estimate_row("moves".into(), tallies.each_ref().map(|tally| tally.moves()), false));
    for (seat, (a, b)) in tallies[0].seats().into_iter().zip(tallies[1].seats()).enumerate() {
        let name = game.player_name(seat);
        played.push(estimate_row(format!("{name}: payoff"), [a.payoff, b.payoff], false));
        played.extend(
            (game.players() > 1)
                .then(|| estimate_row(format!("{name}: comes first"), [a.first, b.first], true)),
        );
    }
    played.extend(
        (game.players() > 1).then(|| {
            estimate_row("ties".into(), tallies.each_ref().map(|tally| tally.ties()), true)
        }),
    );
    let counted =
        if counted.len() > 1 { format!("\n{}", columns(&counted, 1)) } else { String::new() };
    format!(
        "{counted}\n{}± gives 95% intervals, and * marks a change whose interval leaves out zero.\n",
        columns(&played, 1)
    )
}

fn count_row(title: String, [a, b]: Both<&BigUint>) -> Vec<String> {
    let change = BigInt::from(b.clone()) - BigInt::from(a.clone());
    vec![
        title,
        a.to_string(),
        b.to_string(),
        if a == b { "0".into() } else { format!("{change:+}") },
    ]
}

fn estimate_row(title: String, both: Both<Estimate>, is_share: bool) -> Vec<String> {
    let (moved, (scale, unit)) = (change(both), if is_share { (100.0, "%") } else { (1.0, "") });
    // Enough places for two digits of the margin.
    let margin = scale * moved.longer_side();
    let places =
        if margin > 0.0 { (1.0 - margin.log10().floor()).clamp(0.0, 6.0) as usize } else { 2 };
    let spread =
        |estimate: Estimate| format!("{unit} ± {:.places$}", scale * estimate.longer_side());
    let [a, b] =
        both.map(|estimate| format!("{:.places$}{}", scale * estimate.mean, spread(estimate)));
    let mark = if moved.low > 0.0 || moved.high < 0.0 { "*" } else { "" };
    vec![title, a, b, format!("{:+.places$}{}", scale * moved.mean, spread(moved)), mark.into()]
}

pub fn json(game: &Game, Figures { counts, tallies }: &Figures) -> Value {
    let estimate = |one: Estimate| json!({ "mean": one.mean, "interval": one.interval() });
    let moved = |both: Both<Estimate>| json!({ "a": estimate(both[0]), "b": estimate(both[1]), "change": estimate(change(both)) });
    let counted = |counts: &Counts| {
        let sequences: Vec<String> =
            counts.depths.iter().map(|(sequences, _)| sequences.to_string()).collect();
        json!({ "dealt": counts.is_dealt, "sequences": sequences, "games": counts.games.as_ref().map(BigUint::to_string) })
    };
    let players = tallies[0].seats().into_iter().zip(tallies[1].seats()).enumerate().map(|(seat, (a, b))| {
        json!({ "name": game.player_name(seat), "payoff": moved([a.payoff, b.payoff]), "first": moved([a.first, b.first]) })
    });
    json!({
        "counts": { "a": counted(&counts[0]), "b": counted(&counts[1]) },
        "games": tallies[0].games(),
        "mean_moves": moved(tallies.each_ref().map(|tally| tally.moves())),
        "ties": moved(tallies.each_ref().map(|tally| tally.ties())),
        "players": players.collect::<Vec<_>>(),
    })
}
