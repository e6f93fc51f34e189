//! The plan as text, for whoever tunes the optimiser.

use std::fmt::{self, Write};

use foldhash::HashSet;

use super::{Draw, Op, Plan, PointKind, Risky, Step, Term, Transition};
use crate::graph::{Graph, Value};

impl Plan {
    pub fn describe(&self, graph: &Graph) -> String {
        let mut printer =
            Printer { plan: self, graph, text: String::new(), shown: HashSet::default(), depth: 0 };
        // Writing to a string cannot fail.
        let _ = printer.all();
        printer.text
    }
}

struct Printer<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    text: String,
    shown: HashSet<Term>,
    depth: usize,
}

impl Printer<'_> {
    fn all(&mut self) -> fmt::Result {
        for (index, point) in self.plan.points.iter().enumerate() {
            let mover = point.mover.map(|mover| {
                format!(", mover {}", self.graph.catalog[self.graph.players].labels[mover])
            });
            self.section(&format!(
                "point {index}: {}{}",
                self.graph.control[point.node].phase,
                mover.unwrap_or_default()
            ))?;
            self.point(&point.kind)?;
        }
        self.section("payoffs")?;
        self.plan.payoffs.iter().try_for_each(|payoff| self.risky("payoff", *payoff))
    }

    fn section(&mut self, title: &str) -> fmt::Result {
        self.shown.clear();
        self.depth = 1;
        writeln!(self.text, "{title}")
    }

    fn point(&mut self, point: &PointKind) -> fmt::Result {
        match point {
            PointKind::End => self.line("end", &[]),
            PointKind::Automatic(branches) => branches.iter().try_for_each(|(guard, then)| {
                self.risky("when", *guard)?;
                self.transition(then)
            }),
            PointKind::Chance { among, draw, then, .. } => {
                self.risky("draw from", *among)?;
                match draw {
                    Draw::One => {}
                    Draw::Weighted(weight) => self.risky("with weight", *weight)?,
                    Draw::Several(count) => self.risky("as many as", *count)?,
                }
                self.transition(then)
            }
            PointKind::Decide { ranks, fallback } => {
                for (rank, choice) in ranks
                    .iter()
                    .enumerate()
                    .flat_map(|(rank, choices)| choices.iter().map(move |choice| (rank, choice)))
                {
                    let name = self.graph.control[choice.edge]
                        .choice
                        .as_ref()
                        .map_or("", |choice| &choice.name);
                    self.line(&format!("move {name}, rank {rank}"), &[])?;
                    self.risk(choice.risk)?;
                    for family in &choice.families {
                        family.loops.iter().try_for_each(|(binder, among)| {
                            self.line(&format!("for x{} in", binder.0), &[*among])
                        })?;
                        self.line("family", &[family.members])?;
                    }
                    self.transition(&choice.then)?;
                }
                fallback.iter().try_for_each(|then| {
                    self.line("otherwise", &[])?;
                    self.transition(then)
                })
            }
        }
    }

    fn transition(&mut self, transition: &Transition) -> fmt::Result {
        self.steps(&transition.steps)?;
        self.line(&format!("  go to {:?}", transition.targets), &[])
    }

    fn steps(&mut self, steps: &[Step]) -> fmt::Result {
        let catalog = &self.graph.catalog;
        self.depth += 1;
        for step in steps {
            match step {
                Step::Assign { variable, slot, value } => {
                    self.line(&format!("set {}", catalog[*variable].name), &[*slot, *value])?
                }
                Step::Let(local, value) => {
                    self.line(&format!("let {}", catalog[*local].name), &[*value])?
                }
                Step::Ensure(condition) => self.line("ensure", &[*condition])?,
                Step::GiveUpIf(risk) => self.risk(*risk)?,
                Step::For(local, among, body) => {
                    self.line(&format!("for {} in", catalog[*local].name), &[*among])?;
                    self.steps(body)?;
                }
                Step::If(condition, then, otherwise) => {
                    self.line("if", &[*condition])?;
                    self.steps(then)?;
                    if !otherwise.is_empty() {
                        self.line("else", &[])?;
                        self.steps(otherwise)?;
                    }
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn risky(&mut self, words: &str, risky: Risky) -> fmt::Result {
        self.risk(risky.risk)?;
        self.line(words, &[risky.value])
    }

    fn risk(&mut self, risk: Term) -> fmt::Result {
        if self.plan.terms.as_int(risk) == Some(0) {
            Ok(())
        } else {
            self.line("give up if", &[risk])
        }
    }

    /// Writes any of `terms` that this point has not shown yet, and then the line.
    fn line(&mut self, words: &str, terms: &[Term]) -> fmt::Result {
        let names: Vec<String> =
            terms.iter().map(|&term| self.name(term)).collect::<Result<_, _>>()?;
        writeln!(
            self.text,
            "{}{}",
            "  ".repeat(self.depth),
            format!("{words} {}", names.join(" ")).trim_end()
        )
    }

    fn name(&mut self, term: Term) -> Result<String, fmt::Error> {
        let (data, catalog) = (&self.plan.terms[term], &self.graph.catalog);
        let op = match &data.op {
            Op::Const(Value::Int(int)) => return Ok(int.to_string()),
            Op::Const(Value::Real(real)) => return Ok(format!("{real:?}")),
            Op::Const(Value::Set(set)) => {
                return Ok(format!(
                    "{{{}}}",
                    set.words()
                        .iter()
                        .rev()
                        .map(|word| format!("{word:#x}"))
                        .collect::<Vec<_>>()
                        .join(" ")
                ));
            }
            Op::Bound(binder) => return Ok(format!("x{}", binder.0)),
            Op::Local(local) => return Ok(catalog[*local].name.clone()),
            Op::Read(variable) => format!("read {}", catalog[*variable].name),
            Op::Plane(variable, plane) => format!("plane {plane} of {}", catalog[*variable].name),
            Op::Lookup(table) => {
                format!("table{} {:?}", table.0, self.plan.terms.table(*table).sizes)
            }
            Op::Binary(op) => format!("{op:?}").to_lowercase(),
            Op::Flood(relation) => format!(
                "flood by {:?}",
                relation.steps.iter().map(|step| step.0).collect::<Vec<_>>()
            ),
            Op::Fold(fold, binder) => format!("loop {fold:?} x{}", binder.0).to_lowercase(),
            other => format!("{other:?}").to_lowercase(),
        };
        if self.shown.insert(term) {
            self.line(&format!("t{} = {op}", term.0), &data.args)?;
        }
        Ok(format!("t{}", term.0))
    }
}
