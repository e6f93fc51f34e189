//! Drawings of a game: its transition graph, or its reachable states, as DOT, Mermaid or SVG.

mod rules;
mod states;
mod svg;
mod text;

use petgraph::graph::DiGraph;
pub use rules::draw_rules;
pub use states::draw_states;
pub use svg::svg;
pub use text::{dot, mermaid};
use unicode_width::UnicodeWidthStr;

/// What to draw, whatever the format. The first node is where the game starts.
pub struct Drawing {
    pub title: String,
    pub graph: DiGraph<Stop, Way>,
}

pub struct Stop {
    pub kind: StopKind,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    Start,
    Decision,
    Chance,
    Automatic,
    End,
}

pub struct Way {
    /// Whether a player chooses it.
    pub is_move: bool,
    pub lines: Vec<String>,
}

impl StopKind {
    pub fn name(self) -> &'static str {
        match self {
            StopKind::Start => "start",
            StopKind::Decision => "decision",
            StopKind::Chance => "chance",
            StopKind::Automatic => "automatic",
            StopKind::End => "end",
        }
    }

    /// The fill and the outline.
    fn colours(self) -> (&'static str, &'static str) {
        match self {
            StopKind::Decision => ("#dbeafe", "#2563eb"),
            StopKind::Chance => ("#fef3c7", "#b45309"),
            StopKind::Start | StopKind::Automatic => ("#f1f5f9", "#64748b"),
            StopKind::End => ("#dcfce7", "#15803d"),
        }
    }
}

/// Breaks the author's words into short lines, without the characters that no format can carry.
fn wrap(text: &str) -> Vec<String> {
    const WIDTH: usize = 34;
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
