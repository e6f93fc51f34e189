//! A report as one HTML page, which loads nothing and runs no script.

use std::collections::BTreeMap;

use super::chart::{self, Point, Row, Unit, describe, escape};
use super::{Case, Even, Report};
use crate::simulate::{Estimate, Fired, Standing};

const STYLE: &str = include_str!("page.css");

/// A figure of a standing: its title, and how to find it and its even value.
type Measure = (&'static str, Unit, fn(&Standing) -> Estimate, fn(&Even) -> f64);

const ALONE: Measure = ("Games won outright", Unit::Share, |one| one.alone, |even| even.alone);
const FIRST: Measure = ("Games won or tied", Unit::Share, |one| one.first, |even| even.first);
const PAYOFF: Measure = ("Mean payoff", Unit::Amount, |one| one.payoff, |even| even.payoff);

impl Report<'_> {
    pub fn html(&self) -> String {
        let body = match (&self.outline.sweep, &self.cases[..]) {
            (None, [case]) => sheet(case),
            _ => self.comparison(),
        };
        let (name, version) = (escape(&self.outline.game), env!("CARGO_PKG_VERSION"));
        format!(
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
            <meta name=viewport content='width=device-width, initial-scale=1'>\n\
            <meta http-equiv=Content-Security-Policy \
            content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
            <title>{name}: balance report</title>\n<style>\n{STYLE}</style>\n\
            <main>\n{}{body}<footer>Each range, and each whisker on a bar, is a 95% confidence \
            interval. Made by houserules {version}.</footer>\n</main>\n</html>\n",
            self.header()
        )
    }

    fn header(&self) -> String {
        let (outline, case) = (self.outline, &self.cases[0]);
        let everywhere = |parameter: &&(String, String)| {
            Some(&parameter.0) != outline.sweep.as_ref()
                && self.cases.iter().all(|case| case.table.parameters.contains(parameter))
        };
        let variants = outline.with.iter().map(|name| format!("with {name}"));
        let settings = variants.chain(case.table.parameters.iter().filter(everywhere).map(setting));
        let mut played_by = case.table.played_by.clone();
        if played_by.iter().all(|seat| *seat == played_by[0]) {
            played_by = vec![format!("{} in every seat", played_by[0])];
        }
        let each = outline.sweep.as_ref().map(|name| format!(" for each value of {name}"));
        format!(
            "<header><p class=kind>Balance report</p><h1>{}</h1><p>{}</p>{}\
            <p class=note>{} games{}, played by {}, from seed {}.</p></header>\n",
            escape(&outline.game),
            escape(outline.description.split("\n\n").next().unwrap_or_default()),
            chips(settings),
            indicatif::HumanCount(case.tally.games()),
            escape(&each.unwrap_or_default()),
            escape(&played_by.join(", ")),
            outline.seed,
        )
    }

    /// The main figures of all cases side by side, and then each case's own sheet.
    fn comparison(&self) -> String {
        let name = self.outline.sweep.as_deref().unwrap_or_default();
        let label = |case: &Case| format!("{name} = {}", case.value.unwrap_or_default());
        let cases: Vec<(String, &Case)> =
            self.cases.iter().map(|case| (label(case), case)).collect();
        let across = |title, unit, figure: fn(&Case) -> Estimate| {
            let rows = self.cases.iter().map(|case| Row {
                group: name.to_owned(),
                ..plain_row(case.value.unwrap_or_default().to_owned(), figure(case))
            });
            chart::rows(title, unit, &rows.collect::<Vec<_>>())
        };
        let shape = [
            across("Moves in a game", Unit::Amount, |case| case.tally.moves()),
            across("Games tied for first", Unit::Share, |case| case.tally.ties()),
            across("Choices in a turn", Unit::Amount, |case| point(case.mean_choices())),
        ];
        let sheets = cases.iter().map(|(label, case)| {
            let parameters = chips(case.table.parameters.iter().map(setting));
            let (label, sheet) = (escape(label), sheet(case));
            format!("<details><summary>{label}</summary>{parameters}{sheet}</details>\n")
        });
        [
            seats(&cases),
            section("Length, ties and choices", "", &shape.concat()),
            skill(&cases),
            format!("<section><h2>Each in full</h2>{}</section>\n", sheets.collect::<String>()),
        ]
        .concat()
    }
}

fn sheet(case: &Case) -> String {
    let card = |(title, figure)| format!("<div><dt>{title}</dt><dd>{figure}</dd></div>");
    let alone = [(String::new(), case)];
    let mut cards = vec![
        ("Moves in a game", describe(case.tally.moves(), Unit::Amount)),
        ("Games tied for first", describe(case.tally.ties(), Unit::Share)),
        ("Choices in a turn", describe(point(case.mean_choices()), Unit::Amount)),
        ("Turns with one legal move", describe(point(case.forced()), Unit::Share)),
    ];
    if is_solo(&alone) {
        cards.remove(1);
    }
    let cards = format!("<dl>{}</dl>\n", cards.into_iter().map(card).collect::<String>());
    [cards, seats(&alone), lengths(case), choices(case), rules(case), skill(&alone)].concat()
}

fn seats(cases: &[(String, &Case)]) -> String {
    let chart = |(title, unit, figure, even): Measure| {
        let rows = cases.iter().flat_map(|(group, case)| {
            let seats = case.tally.seats();
            let even = (seats.len() > 1).then(|| even(&Even::among(&seats)));
            let named = case.table.players.iter().zip(seats).enumerate();
            named.map(move |(colour, (name, seat))| Row {
                group: group.clone(),
                label: if name.parse::<i64>().is_ok() {
                    format!("player {name}")
                } else {
                    name.clone()
                },
                colour,
                estimate: figure(&seat),
                even,
            })
        });
        chart::rows(title, unit, &rows.collect::<Vec<_>>())
    };
    let note = "In a fair game, every seat's bar ends at the dashed line.";
    let charts: String = measures(cases).into_iter().map(chart).collect();
    section("Seats", if is_solo(cases) { "" } else { note }, &charts)
}

fn skill(cases: &[(String, &Case)]) -> String {
    let Some(games) = cases[0].1.matches.first().map(|one| one.games) else {
        return String::new();
    };
    let solo = is_solo(cases);
    let chart = |(title, unit, figure, even): Measure| {
        let rows = cases.iter().flat_map(|(group, case)| {
            case.matches.iter().map(move |one| Row {
                group: group.clone(),
                label: match one.against {
                    _ if solo => one.simulations.to_string(),
                    0 => format!("{} vs random", one.simulations),
                    weaker => format!("{} vs {weaker}", one.simulations),
                },
                colour: 0,
                estimate: figure(&one.stronger),
                even: (!solo).then(|| even(&one.even)),
            })
        });
        chart::rows(title, unit, &rows.collect::<Vec<_>>())
    };
    let note = if solo {
        format!("Bots are named by their simulations a move. Each plays {games} games.")
    } else {
        format!(
            "Bots are named by their simulations a move. Each plays {games} games against weaker \
            ones, taking every seat in turn. The further it gets past the dashed line, the more \
            skill matters."
        )
    };
    section("Skill", &note, &measures(cases).into_iter().map(chart).collect::<String>())
}

fn is_solo(cases: &[(String, &Case)]) -> bool {
    cases.iter().all(|(_, case)| case.table.players.len() == 1)
}

/// The measures that say something: a lone player always wins, and without ties two are the same.
fn measures(cases: &[(String, &Case)]) -> Vec<Measure> {
    let has_ties = |case: &Case| {
        let mut standings = case.matches.iter().map(|one| one.stronger);
        case.tally.ties().mean > 0.0 || standings.any(|one| one.first.mean > one.alone.mean)
    };
    if is_solo(cases) {
        vec![PAYOFF]
    } else if cases.iter().any(|(_, case)| has_ties(case)) {
        vec![ALONE, FIRST, PAYOFF]
    } else {
        vec![ALONE, PAYOFF]
    }
}

fn lengths(case: &Case) -> String {
    let lengths = &case.detail.lengths;
    let (shortest, longest) = (lengths.keys().next(), lengths.keys().next_back());
    let mut games_so_far = 0.0;
    let median = lengths.iter().find(|&(_, &games)| {
        games_so_far += case.per_game(games);
        games_so_far >= 0.5
    });
    let [shortest, median, longest] =
        [shortest, median.map(|(moves, _)| moves), longest].map(|moves| *moves.unwrap_or(&0));
    let note = format!(
        "Games took from {shortest} to {longest} moves, and half were over within {median}."
    );
    section("Game length", &note, &histogram("Share of games", "moves", lengths))
}

fn choices(case: &Case) -> String {
    // Means over the last few games still going are mostly noise.
    let common = case.detail.by_move.iter().take_while(|(games, _)| case.per_game(*games) >= 0.01);
    let by_move: Vec<Point> = common
        .zip(1..)
        .map(|(&(games, total), at)| Point { at, amount: total as f64, weight: games as f64 })
        .collect();
    let title = "Mean choices as the game goes on";
    let charts = histogram("Share of turns", "legal moves", &case.detail.choices)
        + &chart::columns(title, "move", Unit::Amount, &by_move, |total, games| total / games);
    section("Choices", "", &charts)
}

fn histogram(title: &str, across: &str, counts: &BTreeMap<u64, u64>) -> String {
    let point = |(&at, &count)| Point { at, amount: count as f64, weight: 0.0 };
    let points: Vec<Point> = counts.iter().map(point).collect();
    let total: f64 = points.iter().map(|point| point.amount).sum();
    chart::columns(title, across, Unit::Share, &points, |count, _| count / total)
}

fn rules(case: &Case) -> String {
    let all = &case.detail.rules;
    let mut fired: Vec<&Fired> = all.iter().collect();
    fired.sort_by_cached_key(|rule| all.iter().position(|first| first.phase == rule.phase));
    let phases = fired.chunk_by(|a, b| a.phase == b.phase).count();
    let chart = |title, unit, count: fn(&Fired) -> u64| {
        let rows = fired.iter().map(|rule| Row {
            group: if phases > 1 { format!("phase {}", rule.phase) } else { String::new() },
            ..plain_row(rule.name.clone(), point(case.per_game(count(rule))))
        });
        chart::rows(title, unit, &rows.collect::<Vec<_>>())
    };
    let unused = fired.iter().filter(|rule| rule.times == 0).map(|rule| &*rule.name);
    let unused = unused.collect::<Vec<_>>().join(", ");
    let note = if unused.is_empty() { unused } else { format!("Never played: {unused}.") };
    let charts = chart("Times in a game", Unit::Amount, |rule| rule.times)
        + &chart("Games in which it was played", Unit::Share, |rule| rule.games);
    section("How often each move is played", &note, &charts)
}

fn section(title: &str, note: &str, charts: &str) -> String {
    let note =
        if note.is_empty() { String::new() } else { format!("<p class=note>{}</p>", escape(note)) };
    format!("<section><h2>{title}</h2>{note}<div class=charts>\n{charts}</div></section>\n")
}

fn setting((name, value): &(String, String)) -> String {
    format!("{name} = {value}")
}

fn chips(texts: impl Iterator<Item = String>) -> String {
    let items: String = texts.map(|text| format!("<li>{}</li>", escape(&text))).collect();
    format!("<ul class=chips>{items}</ul>")
}

fn plain_row(label: String, estimate: Estimate) -> Row {
    Row { group: String::new(), label, colour: 0, estimate, even: None }
}

/// A figure that is shown without an interval.
fn point(mean: f64) -> Estimate {
    Estimate { mean, low: mean, high: mean }
}
