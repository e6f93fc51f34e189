//! A constant relation between members, held as a few shifts. This is all the geometry there is:
//! "one step north" is a shift with a mask of the cells that have such a step.

use std::collections::BTreeMap;

use super::term::{Term, Terms, shifted};
use crate::graph::Set;

/// For each distance, the members that are related to the member that far on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Relation {
    pub steps: Vec<(isize, Set)>,
}

/// With more shifts than this, going over the members one by one is faster.
const MOST_SHIFTS: usize = 24;

impl Relation {
    pub(super) fn from_rows(rows: &[(usize, Set)]) -> Option<Self> {
        let mut steps: BTreeMap<isize, Set> = BTreeMap::new();
        for (source, targets) in rows {
            for target in targets.iter() {
                steps.entry(target as isize - *source as isize).or_default().insert(*source);
            }
            if steps.len() > MOST_SHIFTS {
                return None;
            }
        }
        Some(Self { steps: steps.into_iter().collect() })
    }

    pub(super) fn reversed(&self) -> Self {
        Self {
            steps: self
                .steps
                .iter()
                .rev()
                .map(|(by, sources)| (-by, shifted(sources, *by, usize::MAX)))
                .collect(),
        }
    }

    pub fn only_step(&self) -> Option<(isize, &Set)> {
        if let [(by, sources)] = &self.steps[..] { Some((*by, sources)) } else { None }
    }

    pub(super) fn apply(&self, from: &Set, size: usize) -> Set {
        self.steps.iter().fold(Set::new(), |all, (by, sources)| {
            all.union(&shifted(&from.intersect(sources), *by, size))
        })
    }
}

impl Terms {
    /// Everything that a member of `from` is related to.
    pub(super) fn image(&mut self, relation: &Relation, from: Term, size: usize) -> Term {
        self.preimage(&relation.reversed(), from, size)
    }

    /// The members that are related to some member of `to`.
    pub(super) fn preimage(&mut self, relation: &Relation, to: Term, size: usize) -> Term {
        let mut by_sources: BTreeMap<&Set, Vec<isize>> = BTreeMap::new();
        for (by, sources) in &relation.steps {
            by_sources.entry(sources).or_default().push(*by);
        }
        let mut all = self.empty(size);
        for (sources, distances) in by_sources {
            let found = self.any_at(to, &distances, size);
            let sources = self.set(sources.clone(), size);
            let found = self.intersect(found, sources);
            all = self.union(all, found);
        }
        all
    }

    /// The members from which `set` has a member at one of these distances, which ascend.
    fn any_at(&mut self, set: Term, distances: &[isize], size: usize) -> Term {
        let gap = distances.get(1).map_or(0, |second| second - distances[0]);
        if distances.windows(2).any(|pair| pair[1] - pair[0] != gap) {
            let none = self.empty(size);
            return distances.iter().fold(none, |all, by| {
                let one = self.shift(set, -by, size);
                self.union(all, one)
            });
        }
        // Evenly spaced distances are covered by doubling.
        let (mut found, mut covered) = (set, 1);
        while covered < distances.len() {
            let more = covered.min(distances.len() - covered);
            let further = self.shift(found, -gap * more as isize, self.size(set));
            found = self.union(found, further);
            covered += more;
        }
        self.shift(found, -distances[0], size)
    }
}
