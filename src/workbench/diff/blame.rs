//! Finds the lines behind a difference: among the rules that were used last, the smallest parts
//! that the other game does not have.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::{Aspect, Both};
use crate::game::{Game, History};
use crate::graph::{
    Draw, EdgeId, Effect, Expr, Graph, NodeId, NodeKind, Op, Statement, TableId, VarId,
};
use crate::source::Span;
use crate::workbench::trace::trace;
use crate::workbench::words::{heading, one_line};

const MOST_PLACES: usize = 3;

/// A piece of the rules.
#[derive(Clone, Copy)]
enum Part<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
    /// An edge as a whole.
    Edge(EdgeId),
    /// What decides whether an edge can be taken.
    Condition(EdgeId),
    Chance(NodeId),
    Variable(VarId),
}

/// A part that the other game lacks, and the definition that it lies in.
type Change<'a> = (Span, Option<&'a str>);

pub fn places(games: Both<&Game>, steps: &[String], aspect: &Aspect) -> Both<Vec<Span>> {
    let mut sides = games.map(|game| Side {
        graph: game.graph(),
        texts: HashMap::default(),
        tables: HashMap::default(),
    });
    let known = sides.each_mut().map(Side::all_keys);
    let suspects = [0, 1].map(|side| suspects(games[side], side, steps, aspect));
    let parts =
        |side: usize, level: usize| suspects[side].get(level).map_or(&[][..], |parts| parts);
    let changed = (0..=steps.len() + 1).find_map(|level| {
        let changes = [0, 1].map(|side| {
            let mut changes = Vec::new();
            for &part in parts(side, level) {
                sides[side].changes(part, None, &known[1 - side], &mut changes);
            }
            changes
        });
        changes.iter().any(|changes| !changes.is_empty()).then_some((level, changes))
    });
    let (level, changes) = changed.unwrap_or_default();
    [0, 1].map(|side| {
        let this = &sides[side];
        let mut spans: Vec<Span> = changes[side].iter().map(|(span, _)| *span).collect();
        if spans.is_empty() {
            // Nothing here is new, so show what the other game's change stands in for.
            let names = changes[1 - side].iter().filter_map(|(_, name)| *name);
            spans.extend(names.filter_map(|name| this.definition(parts(side, level), name)));
        }
        if spans.is_empty() {
            let used = suspects[side].iter().skip(level).flatten();
            spans.extend(used.map(|&part| this.span(part)).find(|span| !span.is_nowhere()));
        }
        if let Aspect::Fault(faults) = aspect {
            spans.extend(faults[side]);
        }
        let mut seen = HashSet::default();
        let headings = spans.into_iter().map(|span| heading(&this.graph.sources, span));
        headings.filter(|span| seen.insert(*span)).take(MOST_PLACES).collect()
    })
}

/// The rules that bear on the difference directly, then those of the last step, and so on back.
fn suspects<'a>(
    game: &'a Game,
    side: usize,
    steps: &[String],
    aspect: &Aspect,
) -> Vec<Vec<Part<'a>>> {
    let graph = game.graph();
    let Ok(mut history) = History::new(game) else { return Vec::new() };
    let mut traces = vec![trace(game, None)];
    for text in steps {
        let Ok(Some(action)) = game.parse_action(history.state(), text) else { break };
        traces.push(trace(game, Some((history.state(), &action))));
        if history.push(action).is_err() {
            break;
        }
    }
    let node = game.node(history.state());
    let conditions = |node| graph.edges_from(node).into_iter();
    let direct = match aspect {
        Aspect::Moves { names, .. } => {
            let is_named = |&edge: &EdgeId| {
                graph.control[edge]
                    .choice
                    .as_ref()
                    .is_some_and(|choice| names.contains(&choice.name))
            };
            conditions(node).filter(is_named).map(Part::Condition).collect()
        }
        Aspect::Chance => vec![Part::Chance(node)],
        Aspect::Payoffs => vec![Part::Expr(&graph.payoff)],
        Aspect::Variable(variables) => {
            let mut parts = Vec::new();
            let last = traces.last().into_iter().flatten();
            let mut waiting: Vec<&Statement> =
                last.flat_map(|&edge| &graph.control[edge].effect).collect();
            while let Some(statement) = waiting.pop() {
                match &statement.kind {
                    Effect::Assign { variable, .. } if Some(*variable) == variables[side] => {
                        parts.push(Part::Statement(statement))
                    }
                    _ => waiting.extend(inner_statements(statement)),
                }
            }
            parts.extend(variables[side].map(Part::Variable));
            parts
        }
        Aspect::Players | Aspect::Mover | Aspect::Step | Aspect::Fault(_) => Vec::new(),
    };
    let used = traces.into_iter().rev().map(|edges| {
        let mut parts = Vec::new();
        for edge in edges {
            let source = graph.source(edge);
            parts.extend([Part::Edge(edge), Part::Chance(source)]);
            if graph.control[edge].choice.is_none() {
                parts.extend(conditions(source).map(Part::Condition));
            }
        }
        parts
    });
    std::iter::once(direct).chain(used).collect()
}

fn inner_statements(statement: &Statement) -> Vec<&Statement> {
    match &statement.kind {
        Effect::If { then, otherwise, .. } => then.iter().chain(otherwise).collect(),
        Effect::For { body, .. } => body.iter().collect(),
        _ => Vec::new(),
    }
}

struct Side<'a> {
    graph: &'a Graph,
    texts: HashMap<Span, u64>,
    tables: HashMap<TableId, u64>,
}

impl<'a> Side<'a> {
    fn all_keys(&mut self) -> HashSet<u64> {
        let graph = self.graph;
        let mut waiting = vec![Part::Expr(&graph.payoff)];
        waiting.extend(graph.control.edge_indices().map(Part::Edge));
        waiting.extend(graph.control.node_indices().map(Part::Chance));
        waiting.extend(graph.catalog.variable_ids().map(Part::Variable));
        let mut keys = HashSet::default();
        while let Some(part) = waiting.pop() {
            keys.insert(self.key(part));
            waiting.extend(self.inner(part));
        }
        keys
    }

    fn changes(
        &mut self,
        part: Part<'a>,
        within: Option<&'a str>,
        known: &HashSet<u64>,
        out: &mut Vec<Change<'a>>,
    ) {
        let before = out.len();
        for inner in self.inner(part) {
            self.changes(inner, named(part).map(|(name, _)| name).or(within), known, out);
        }
        if out.len() == before && !self.span(part).is_nowhere() && !known.contains(&self.key(part))
        {
            out.push((self.span(part), within));
        }
    }

    /// Where the definition of that name is, if these parts use it.
    fn definition(&self, parts: &[Part<'a>], wanted: &str) -> Option<Span> {
        parts.iter().find_map(|&part| match named(part) {
            Some((name, body)) if name == wanted && !body.is_nowhere() => Some(body),
            _ => self.definition(&self.inner(part), wanted),
        })
    }

    /// A hash of how a part is written, and of the constants that parameters have put in it.
    fn key(&mut self, part: Part) -> u64 {
        let (graph, span, hasher) = (self.graph, self.span(part), FixedState::default());
        // A move's condition is not changed by an edit to its body.
        let span = match part {
            Part::Edge(_) | Part::Condition(_) => heading(&graph.sources, span),
            _ => span,
        };
        let text = self.texts.entry(span).or_insert_with(|| {
            hasher.hash_one(one_line(graph.sources.text(span)).replace(' ', ""))
        });
        let constants = match part {
            Part::Expr(expr) => match &*expr.op {
                Op::Const(value) => hasher.hash_one(graph.catalog.describe(expr.ty, value)),
                Op::Lookup(table, _) => *self
                    .tables
                    .entry(*table)
                    .or_insert_with(|| hasher.hash_one(&graph.catalog[*table].values)),
                _ => 0,
            },
            Part::Variable(variable) => hasher
                .hash_one((&graph.catalog[variable].initial, &graph.catalog[variable].seen_by)),
            _ => 0,
        };
        hasher.hash_one((*text, constants))
    }

    fn span(&self, part: Part) -> Span {
        let control = &self.graph.control;
        match part {
            Part::Expr(expr) => expr.span,
            Part::Statement(statement) => statement.span,
            Part::Edge(edge) | Part::Condition(edge) => control[edge].span,
            Part::Chance(node) if matches!(control[node].kind, NodeKind::Chance(_)) => {
                control[node].span
            }
            Part::Chance(_) => Span::default(),
            Part::Variable(variable) => self.graph.catalog[variable].span,
        }
    }

    fn inner(&self, part: Part<'a>) -> Vec<Part<'a>> {
        let control = &self.graph.control;
        let (exprs, statements): (Vec<&Expr>, Vec<&Statement>) = match part {
            Part::Expr(expr) => (expr.children(), Vec::new()),
            Part::Statement(statement) => (statement.expressions(), inner_statements(statement)),
            Part::Edge(edge) | Part::Condition(edge) => {
                let edge = &control[edge];
                let among = edge.arguments().iter().map(|argument| &argument.among);
                let effect =
                    if matches!(part, Part::Edge(_)) { &edge.effect } else { edge.trial() };
                (among.chain([&edge.guard]).collect(), effect.iter().collect())
            }
            Part::Chance(node) => {
                let NodeKind::Chance(chance) = &control[node].kind else { return Vec::new() };
                let more = match &chance.draw {
                    Draw::One { weight } => weight.as_ref(),
                    Draw::Several { count } => Some(count),
                };
                (more.into_iter().chain([&chance.among]).collect(), Vec::new())
            }
            Part::Variable(_) => return Vec::new(),
        };
        exprs
            .into_iter()
            .map(Part::Expr)
            .chain(statements.into_iter().map(Part::Statement))
            .collect()
    }
}

/// The name and the body of the definition that a part is a use of.
fn named(part: Part<'_>) -> Option<(&str, Span)> {
    let Part::Expr(expr) = part else { return None };
    let Op::Let { name: Some(named), body, .. } = &*expr.op else { return None };
    Some((&named.name, body.span))
}
