//! Finds the symmetries of the board under which the rules and the question are unchanged.

use super::key::Permutation;
use super::slice::Slice;
use crate::game::Game;
use crate::graph::{Draw, Expr, Graph, NodeId, NodeKind};

pub struct Groups;

impl Groups {
    pub fn at(&self, _: NodeId) -> Vec<Permutation> {
        Vec::new()
    }
}

pub fn find(_: &Game, _: &Slice, _: &[bool], _: &[&Expr], _: bool) -> Groups {
    Groups
}

/// What a chance node evaluates.
pub fn node_expressions(graph: &Graph, node: NodeId) -> Vec<&Expr> {
    let NodeKind::Chance(chance) = &graph.control[node].kind else { return Vec::new() };
    match &chance.draw {
        Draw::One { weight } => [&chance.among].into_iter().chain(weight).collect(),
        Draw::Several { count } => vec![&chance.among, count],
    }
}
