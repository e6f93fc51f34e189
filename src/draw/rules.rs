//! The transition graph as its author would know it, without the steps that the compiler added.

use std::collections::{BTreeMap, VecDeque};

use petgraph::graph::DiGraph;

use super::{Drawing, Stop, StopKind, Way, wrap};
use crate::graph::{EdgeId, Graph, NodeId, NodeKind};

pub fn draw_rules(rules: &Graph) -> Drawing {
    let mut graph = DiGraph::new();
    let start = graph.add_node(Stop { kind: StopKind::Start, lines: vec!["start".to_owned()] });
    let mut drawn = BTreeMap::from([(rules.start, start)]);
    let mut waiting = VecDeque::from([rules.start]);
    while let Some(node) = waiting.pop_front() {
        for edge in rules.edges_from(node) {
            let target = past_silent_steps(rules, rules.target(edge));
            let to = *drawn.entry(target).or_insert_with(|| {
                waiting.push_back(target);
                graph.add_node(stop(rules, target))
            });
            graph.add_edge(drawn[&node], to, way(rules, edge));
        }
    }
    Drawing { title: rules.name.clone(), graph }
}

fn way(rules: &Graph, id: EdgeId) -> Way {
    let edge = &rules.control[id];
    let text = match &rules.control[rules.source(id)].kind {
        // A chance step has one way out, and its words are in the node.
        NodeKind::Chance(_) => String::new(),
        _ if edge.choice.is_some() && edge.rank > 0 => format!("otherwise {}", edge.label),
        _ => edge.label.clone(),
    };
    Way { is_move: edge.choice.is_some(), lines: wrap(&text) }
}

fn past_silent_steps(rules: &Graph, mut node: NodeId) -> NodeId {
    // Bounded, since silent steps may go round for ever.
    for _ in 0..rules.control.node_count() {
        match (&rules.control[node].kind, &rules.edges_from(node)[..]) {
            (NodeKind::Automatic, &[only]) if rules.control[only].label.is_empty() => {
                node = rules.target(only);
            }
            _ => break,
        }
    }
    node
}

fn stop(rules: &Graph, node: NodeId) -> Stop {
    let words = rules.edges_from(node).first().map(|&edge| &*rules.control[edge].label);
    let node = &rules.control[node];
    let (kind, text) = match &node.kind {
        NodeKind::Decide { .. } => (StopKind::Decision, &*node.phase),
        NodeKind::Chance(chance) => {
            (StopKind::Chance, words.filter(|words| !words.is_empty()).unwrap_or(&chance.name))
        }
        NodeKind::Automatic => (StopKind::Automatic, ""),
        NodeKind::End => (StopKind::End, "end"),
    };
    Stop { kind, lines: wrap(text) }
}
