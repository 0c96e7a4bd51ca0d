//! From a blob's bytes to its tree.

use std::fmt::Display;

use tree_core::data::ClassId;
use tree_core::tree::{ClassCounts, Condition, Count, Router, Splits, Test, Tree, Values};
use tree_core::{Classifier, Error, Learner, Model, Result, Schema, limits};

use super::{Blob, BlobNode, FIELDS, MAGIC, PAIR_BYTES, RECORD_BYTES, VERSION};
use crate::modes::sum_upwards;
use crate::weighing::Weighing;
use crate::{Fraction, Isodendron, Modes, Summary};

pub(super) struct Record {
    pub node: BlobNode,
    classes: u32,
    kind: Kind,
}

enum Kind {
    /// `unequal` is the index of the `!=` child. The `==` child is the next record.
    Inner {
        feature: usize,
        value: i32,
        unequal: usize,
    },
    Leaf {
        pairs: std::ops::Range<usize>,
    },
}

fn fields<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]))
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::model(format!(
        "the isodendron model is damaged ({cause}); restore it from a copy, or fit it again"
    ))
}

impl<'a> Blob<'a> {
    /// Checks the header and the length.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (header, body) =
            bytes.split_at_checked(RECORD_BYTES).ok_or_else(|| damaged("it is cut short"))?;
        let [magic, version, n_features, n_nodes, max_depth, numerator, denominator, payload] =
            fields(header);
        if (magic, version) != (MAGIC, VERSION) {
            return Err(Error::model(format!("this is not an isodendron blob of version {VERSION}")));
        }
        let (n_features, payload) = (n_features as usize, payload as usize);
        let records_length = body.len().checked_sub(payload).filter(|_| payload.is_multiple_of(PAIR_BYTES));
        let (records, pairs) = match records_length {
            Some(length) if length as u64 == u64::from(n_nodes) * RECORD_BYTES as u64 => {
                body.split_at(length)
            }
            _ => return Err(damaged("its length is not what its header says")),
        };
        if n_nodes == 0 || n_features == 0 {
            return Err(damaged("it has no nodes or no columns"));
        }
        limits::COLUMNS.check(n_features)?;
        let p_min = Fraction::unbounded(numerator, denominator).map_err(damaged)?;
        Ok(Self { n_features, max_depth, p_min, records: records.as_chunks().0, pairs: pairs.as_chunks().0 })
    }

    fn pairs(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = [i32; 2]> {
        self.pairs[range].iter().map(|pair| fields(pair).map(u32::cast_signed))
    }

    /// One record, checked as far as it can be alone.
    #[inline]
    fn record(&self, index: usize) -> Result<Record> {
        let [is_leaf, first, second, rows, classes, mode, mode_rows, equal_nodes] =
            fields::<FIELDS>(&self.records[index]);
        let [rows, mode, mode_rows] = [rows, mode, mode_rows].map(u32::cast_signed);
        let node = BlobNode { index: index as u32, rows, mode, mode_rows };
        let kind = if is_leaf == 0 {
            let (feature, unequal) = (first as usize, (index + 1).saturating_add(equal_nodes as usize));
            (feature < self.n_features && equal_nodes > 0 && unequal < self.records.len())
                .then_some(Kind::Inner { feature, value: second.cast_signed(), unequal })
        } else {
            self.leaf(node, first as usize, second as usize).filter(|_| second <= classes)
        };
        match kind {
            Some(kind) if (0..=rows).contains(&mode_rows) && i64::from(classes) <= rows.into() => {
                Ok(Record { node, classes, kind })
            }
            _ => Err(damaged(format_args!("node {index} contradicts itself or points outside the blob"))),
        }
    }

    /// A leaf whose `count` pairs start at the byte `offset`, if they are there and agree with it.
    fn leaf(&self, node: BlobNode, offset: usize, count: usize) -> Option<Kind> {
        let offset = offset.checked_sub((1 + self.records.len()) * RECORD_BYTES)?;
        let pairs = offset / PAIR_BYTES..(offset / PAIR_BYTES).checked_add(count)?;
        self.pairs.get(pairs.clone()).filter(|_| offset.is_multiple_of(PAIR_BYTES))?;
        let (mut uncounted, mut has_mode) = (i64::from(node.rows), count == 0);
        for [label, rows] in self.pairs(pairs.clone()) {
            (1..=node.mode_rows).contains(&rows).then_some(())?;
            (uncounted, has_mode) = (uncounted - i64::from(rows), has_mode || label == node.mode);
        }
        // Only a cap can have dropped the mode's pair, and then some rows are not counted.
        (uncounted >= i64::from(!has_mode)).then_some(Kind::Leaf { pairs })
    }

    /// The leaf of one row, reading only the records on the way.
    pub(super) fn walk(&self, row: &[i32]) -> Result<BlobNode> {
        let mut index = 0;
        loop {
            let record = self.record(index)?;
            let Kind::Inner { feature, value, unequal } = record.kind else { return Ok(record.node) };
            index = if row[feature] == value { index + 1 } else { unequal };
        }
    }

    /// The tests and the records, breadth first, if they form one tree.
    pub(super) fn tree(&self) -> Result<(Splits, Vec<Record>)> {
        let (mut splits, mut records) = (Splits::default(), Vec::with_capacity(self.records.len()));
        let mut subtrees = Vec::with_capacity(self.records.len());
        subtrees.push((0, self.records.len()));
        let mut unclaimed_pairs = self.pairs.len();
        while let Some(&(index, end)) = subtrees.get(records.len()) {
            let record = self.record(index)?;
            splits.push(match record.kind {
                Kind::Inner { feature, value, unequal } if unequal < end => {
                    subtrees.extend([(index + 1, unequal), (unequal, end)]);
                    Some(Test::If(Condition { feature, values: Values::Equal(value.into()), missing: false }))
                }
                Kind::Leaf { ref pairs } if index + 1 == end && pairs.len() <= unclaimed_pairs => {
                    unclaimed_pairs -= pairs.len();
                    None
                }
                _ => return Err(damaged(format_args!("node {index} does not fit the tree"))),
            });
            records.push(record);
        }
        if unclaimed_pairs > 0 { Err(damaged("it has counts of no leaf")) } else { Ok((splits, records)) }
    }

    /// The model, with `preset=published`. Its columns are named `x0`, `x1` and so on.
    pub fn decode(&self) -> Result<Classifier<i32>> {
        let model = self.to_model(Isodendron::published(), None)?;
        let labels: Vec<i32> = model.schema().classes.iter().flat_map(|name| name.parse()).collect();
        Classifier::from_model(model, labels)
    }

    /// The model, made by `learner` as far as the header does not say otherwise.
    pub(crate) fn to_model(self, learner: Isodendron, names: Option<Vec<String>>) -> Result<Model> {
        let (tests, records) = self.tree()?;
        let modes = records.iter().map(|record| record.node.mode);
        let mut labels: Vec<i32> = modes.chain(self.pairs(0..self.pairs.len()).map(|pair| pair[0])).collect();
        labels.sort_unstable();
        labels.dedup();
        let class = |label: i32| labels.partition_point(|&other| other < label) as ClassId;
        let mut schema = Schema::numeric(self.n_features, labels.iter().map(i32::to_string).collect());
        schema.target = Schema::UNKNOWN_TARGET.to_owned();
        schema
            .features
            .iter_mut()
            .zip(names.into_iter().flatten())
            .for_each(|(column, name)| column.name = name);

        let own_counts = |record: &Record| {
            let pairs = if let Kind::Leaf { pairs } = &record.kind { pairs.clone() } else { 0..0 };
            self.pairs(pairs)
                .map(|[label, rows]| Count { class: class(label), weight: rows.into() })
                .collect()
        };
        let mut counts = ClassCounts::default();
        sum_upwards(tests.nodes(), records.iter().map(own_counts).collect())?
            .into_iter()
            .for_each(|own| counts.push(own));
        let summary = |&Record { node, classes, .. }: &Record| Summary {
            rows: node.rows.into(),
            classes,
            mode: class(node.mode),
            mode_rows: node.mode_rows.into(),
        };
        let weighing = Weighing::plain(labels.len());
        let modes = Modes::new(tests.nodes(), counts, records.iter().map(summary).collect(), weighing, 0.0)
            .stopped_at(self.p_min);
        let max_depth = (self.max_depth != u32::MAX).then_some(self.max_depth as usize);
        let learner = learner.max_depth(max_depth).p_min(self.p_min);
        Model::from_tree((&learner as &dyn Learner).origin(false), schema, Box::new(Tree::new(tests, modes)?))
    }
}
