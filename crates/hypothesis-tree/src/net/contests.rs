//! The router of a published tree: each cluster competes with its children for a row.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tree_core::data::Value;
use tree_core::tree::{Node, NodeId, Router, Rule, Step};
use tree_core::{Error, Result, Schema};

use super::matcher::{Boxes, Closer, SOFTNESS, Scoring};
use super::region::{Region, narrow};

/// One cluster. Its children are in order of age.
#[derive(Clone, Debug)]
pub struct Contestant {
    region: Region,
    children: Range<NodeId>,
}

impl Node for Contestant {
    fn children(&self) -> Range<NodeId> {
        self.children.clone()
    }
}

/// The saved form. Changing it changes the model file format.
#[derive(Serialize, Deserialize)]
pub struct StoredContests {
    /// `None` for the `closer` matcher.
    pub(super) softness: Option<f32>,
    /// Breadth first, each with its number of children.
    pub(super) clusters: Vec<(Region, u32)>,
}

/// Clusters, and the matcher that decides between them.
#[derive(Clone, Debug)]
pub struct Contests {
    nodes: Vec<Contestant>,
    scored: Option<(Scoring, Boxes)>,
}

impl Contests {
    pub(super) fn new(StoredContests { softness, clusters }: StoredContests) -> Self {
        let mut next: NodeId = 1;
        let place = |(region, n_children)| {
            let first = next;
            next = next.saturating_add(n_children);
            Contestant { region, children: first..next }
        };
        let nodes: Vec<_> = clusters.into_iter().map(place).collect();
        let lay_out = |scoring| (scoring, Boxes::new(nodes.iter().map(|node| &node.region), scoring));
        Self { scored: softness.map(|softness| lay_out(Scoring { softness })), nodes }
    }

    /// The child that takes the row from `at`. `distance` carries the row's distance from one step to the next.
    #[inline]
    fn taker(
        &self,
        at: NodeId,
        row: &[f32],
        distance: &mut Option<f32>,
        closer: &mut Closer,
    ) -> Option<NodeId> {
        let Contestant { region, children } = &self.nodes[at as usize];
        let Some((scoring, boxes)) = &self.scored else {
            let child = |index: usize| &self.nodes[children.start as usize + index].region;
            return Some(children.start + closer.winner(region, children.len(), child, row)? as NodeId);
        };
        let rival = boxes.nearest(children.clone(), row)?;
        let own =
            distance.replace(rival.distance).or_else(|| Some(boxes.nearest(at..at + 1, row)?.distance))?;
        (!scoring.beats(own, rival.distance)).then_some(rival.index)
    }
}

impl Router for Contests {
    type Node = Contestant;
    type Stored = StoredContests;

    fn nodes(&self) -> &[Contestant] {
        &self.nodes
    }

    fn step<T: Value>(&self, at: NodeId, row: &[T]) -> Step {
        let row: Vec<f32> = row.iter().map(|&cell| narrow(cell.into())).collect();
        self.taker(at, &row, &mut None, &mut Closer::default()).map_or(Step::Stop(at), Step::Down)
    }

    fn route<T: Value>(&self, cells: &[T], width: usize, leaves: &mut [NodeId]) {
        let (mut row, mut closer) = (vec![0.0; width], Closer::default());
        for (cells, at) in cells.chunks_exact(width).zip(leaves) {
            row.iter_mut().zip(cells).for_each(|(slot, &cell)| *slot = narrow(cell.into()));
            let mut distance = None;
            *at = 0;
            while let Some(child) = self.taker(*at, &row, &mut distance, &mut closer) {
                *at = child;
            }
        }
    }

    fn rule(&self, at: NodeId) -> Rule<'_> {
        let bounds = self.nodes[at as usize].region.bounds();
        Rule::Nearest(bounds.map(|(feature, low, high)| (feature, low.into()..=high.into())).collect())
    }

    fn store(&self) -> StoredContests {
        StoredContests {
            softness: self.scored.as_ref().map(|(scoring, _)| scoring.softness),
            clusters: self
                .nodes
                .iter()
                .map(|node| (node.region.clone(), node.children.len() as u32))
                .collect(),
        }
    }

    fn restore(stored: StoredContests, schema: &Schema) -> Result<Self> {
        let is_valid = stored.softness.is_none_or(|softness| SOFTNESS.contains(&softness))
            && !schema.features.iter().any(|feature| feature.is_categorical())
            && stored.clusters.iter().all(|(region, _)| region.is_valid(schema.features.len()));
        is_valid
            .then(|| Self::new(stored))
            .ok_or_else(|| Error::model("a box does not fit the model's columns"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::region::Side;
    use super::*;

    #[test]
    fn invalid_boxes_are_not_restored() {
        let restores = |softness, anchor: &[f32], sides: &[(usize, f64)]| {
            let sides = sides.iter().map(|&(feature, below)| Side { feature, below, above: 1.0 }).collect();
            let clusters = vec![(Region { anchor: anchor.to_vec(), sides }, 0)];
            let stored = StoredContests { softness: Some(softness), clusters };
            Contests::restore(stored, &Schema::numeric(2, vec!["a".to_owned()])).is_ok()
        };
        assert!(restores(0.1, &[0.0, 0.0], &[(0, 1.0), (1, f64::INFINITY)]));
        assert!(!restores(0.0, &[0.0, 0.0], &[(0, 1.0)]));
        assert!(!restores(0.1, &[0.0], &[(0, 1.0)]));
        assert!(!restores(0.1, &[0.0, f32::NAN], &[(0, 1.0)]));
        for sides in [&[][..], &[(2, 1.0)], &[(1, 1.0), (0, 1.0)], &[(0, -1.0)], &[(0, f64::NAN)]] {
            assert!(!restores(0.1, &[0.0, 0.0], sides), "{sides:?}");
        }
    }
}
