//! The leaf values of a published tree: each cluster's label, with its confidence.

use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;
use tree_core::tree::{ClassCounts, Exemplar, LeafDistribution, Node, NodeId, Stats};
use tree_core::{Error, Result, Schema};

/// What one cluster predicts. Model files hold these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub(super) label: ClassId,
    pub(super) confidence: f64,
    pub(super) anchor: Exemplar,
}

/// A cluster's label has its confidence as probability, and the other classes share the rest equally.
#[derive(Clone, Debug)]
pub struct Confidences {
    pub(super) verdicts: Vec<Verdict>,
    pub(super) counts: ClassCounts,
    pub(super) epochs: usize,
}

impl LeafDistribution for Confidences {
    type Stored = (Vec<Verdict>, Vec<Vec<(ClassId, f64)>>, usize);

    fn class(&self, at: NodeId) -> ClassId {
        self.verdicts[at as usize].label
    }

    fn add_value(&self, at: NodeId, share: f64, sum: &mut [f64]) {
        let Verdict { label, confidence, .. } = self.verdicts[at as usize];
        let other = (1.0 - confidence) / (sum.len() - 1).max(1) as f64;
        for (class, slot) in (0..).zip(sum) {
            *slot += share * if class == label { confidence } else { other };
        }
    }

    fn stats(&self, at: NodeId) -> Stats<'_> {
        Stats::Classes(self.counts.of(at))
    }

    fn exemplar(&self, at: NodeId) -> Option<&Exemplar> {
        Some(&self.verdicts[at as usize].anchor)
    }

    fn store(&self) -> Self::Stored {
        (self.verdicts.clone(), self.counts.store(), self.epochs)
    }

    fn restore(
        (verdicts, counts, epochs): Self::Stored,
        nodes: &[impl Node],
        schema: &Schema,
    ) -> Result<Self> {
        let n_classes = schema.classes.len();
        let is_valid = |verdict: &Verdict| {
            (verdict.label as usize) < n_classes
                && (0.0..=1.0).contains(&verdict.confidence)
                && (n_classes > 1 || verdict.confidence == 1.0)
                && verdict.anchor.fits(schema)
        };
        if verdicts.len() != nodes.len() || !verdicts.iter().all(is_valid) {
            return Err(Error::model("the clusters' labels do not fit the tree"));
        }
        Ok(Self { verdicts, counts: ClassCounts::restore(counts, nodes.len(), n_classes)?, epochs })
    }
}
