//! A report's figures as JSON. Keys that `simulate` also has mean the same there.

use serde_json::{Map, Value, json};

use super::{Case, Match, Report};

impl Report<'_> {
    pub fn json(&self) -> Value {
        json!({
            "game": self.outline.game,
            "with": self.outline.with,
            "seed": self.outline.seed,
            "sweep": self.outline.sweep,
            "cases": self.cases.iter().map(case).collect::<Value>(),
        })
    }
}

fn case(case: &Case) -> Value {
    let Case { table, tally, detail, .. } = case;
    let parameters = table.parameters.iter().map(|(name, value)| (name.clone(), json!(value)));
    let seats = table.players.iter().zip(&table.played_by).zip(tally.seats());
    let players = seats.map(|((name, played_by), seat)| {
        seat.added_to(json!({ "name": name, "played_by": played_by }))
    });
    let lengths =
        detail.lengths.iter().map(|(moves, games)| json!({ "moves": moves, "games": games }));
    let choices =
        detail.choices.iter().map(|(legal, turns)| json!({ "choices": legal, "turns": turns }));
    let by_move = detail.by_move.iter().zip(1..).map(|(&(games, total), number)| {
        json!({ "move": number, "games": games, "mean_choices": total as f64 / games as f64 })
    });
    let rules = detail.rules.iter().map(|rule| {
        json!({
            "phase": rule.phase,
            "move": rule.name,
            "per_game": case.per_game(rule.times),
            "in_games": case.per_game(rule.games),
        })
    });
    json!({
        "value": case.value,
        "parameters": parameters.collect::<Map<_, _>>(),
        "games": tally.games(),
        "players": players.collect::<Value>(),
        "ties": tally.ties().mean,
        "ties_interval": tally.ties().interval(),
        "mean_moves": tally.moves().mean,
        "mean_moves_interval": tally.moves().interval(),
        "mean_choices": case.mean_choices(),
        "forced": case.forced(),
        "lengths": lengths.collect::<Value>(),
        "choices": choices.collect::<Value>(),
        "by_move": by_move.collect::<Value>(),
        "rules": rules.collect::<Value>(),
        "skill": case.matches.iter().map(skill).collect::<Value>(),
    })
}

fn skill(&Match { simulations, against, games, stronger, even }: &Match) -> Value {
    let known = json!({
        "sims": simulations,
        "against": against,
        "games": games,
        "even_payoff": even.payoff,
        "even_first": even.first,
        "even_alone": even.alone,
    });
    stronger.added_to(known)
}
