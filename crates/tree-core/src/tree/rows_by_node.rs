//! Training rows grouped by the node where they stop, and the statistics that follow.

use std::ops::Range;

use crate::data::{ClassId, Code, Columns, Response, Sample};
use crate::internal::radix::group_by_key;
use crate::tree::Router;
use crate::tree::{ClassCounts, Condition, Count, Moments, NodeId, NodeStats, Splits, Test, Values};
use crate::with_codes;

/// For each node of a tree, the rows that stop there.
#[derive(Clone, Debug)]
pub struct RowsByNode {
    rows: Vec<u32>,
    ranges: Vec<Range<usize>>,
}

impl RowsByNode {
    /// Sends `rows` down a tree. A row with no branch stays at the node that has none for it.
    pub fn route(splits: &Splits, columns: &Columns, rows: &[u32]) -> Self {
        let mut rows = rows.to_vec();
        let mut ranges = vec![0..0; splits.nodes().len()];
        ranges[0] = 0..rows.len();
        let (mut branches, mut spare, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for at in 0..ranges.len() {
            let range = ranges[at].clone();
            let Some(test) = splits.test(at as NodeId).filter(|_| !range.is_empty()) else { continue };
            find_branches(&test, columns, &rows[range.clone()], &mut branches);
            let own = &mut rows[range.clone()];
            own.copy_from_slice(group_by_key(
                own.iter().copied(),
                &branches,
                test.n_branches() + 1,
                &mut spare,
                &mut ends,
            ));
            let mut start = range.start;
            for (node, end) in splits.children(at as NodeId).chain([at as NodeId]).zip(&ends) {
                ranges[node as usize] = start..range.start + end;
                start = range.start + end;
            }
        }
        Self { rows, ranges }
    }

    /// Groups `rows`, whose nodes are known: `node_of_row` has one for every row of the columns.
    pub fn group(n_nodes: usize, rows: &[u32], node_of_row: &[NodeId]) -> Self {
        let nodes: Vec<NodeId> = rows.iter().map(|&row| node_of_row[row as usize]).collect();
        let (mut grouped, mut ends, mut start) = (Vec::new(), Vec::new(), 0);
        group_by_key(rows.iter().copied(), &nodes, n_nodes, &mut grouped, &mut ends);
        Self {
            rows: grouped,
            ranges: ends.into_iter().map(|end| std::mem::replace(&mut start, end)..end).collect(),
        }
    }

    /// The rows that stop at one node.
    pub fn of(&self, at: NodeId) -> &[u32] {
        &self.rows[self.ranges[at as usize].clone()]
    }

    /// The statistics of the rows that reach each node, as `sample` weighs them.
    pub fn stats(&self, splits: &Splits, sample: &Sample<'_>) -> NodeStats {
        match sample.response() {
            Response::Classes { labels, n_classes } => {
                NodeStats::Classes(self.counts(splits, sample, labels, n_classes))
            }
            Response::Numbers(numbers) => NodeStats::Moments(self.sum_upwards(
                splits,
                |rows| {
                    let weighted = |&row: &u32| (numbers[row as usize], sample.weights()[row as usize]);
                    Moments::of(rows.iter().map(weighted), sample.quantum())
                },
                Moments::merged,
            )),
        }
    }

    /// How many rows reach each node, as the limits on rows count them.
    pub fn counted_rows(&self, splits: &Splits, sample: &Sample<'_>) -> Vec<f64> {
        let sizes = sample.sizes().unwrap_or(sample.weights());
        let own = |rows: &[u32]| rows.iter().map(|&row| sizes[row as usize]).sum::<i64>();
        self.sum_upwards(splits, own, |a, b| a + b)
            .into_iter()
            .map(|size| size as f64 / sample.row_size())
            .collect()
    }

    fn sum_upwards<T: Copy>(
        &self,
        splits: &Splits,
        own: impl Fn(&[u32]) -> T,
        add: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let mut sums: Vec<T> = (0..self.ranges.len() as NodeId).map(|at| own(self.of(at))).collect();
        for at in (0..sums.len()).rev() {
            sums[at] =
                splits.children(at as NodeId).fold(sums[at], |sum, child| add(sum, sums[child as usize]));
        }
        sums
    }

    fn counts(
        &self,
        splits: &Splits,
        sample: &Sample<'_>,
        labels: &[ClassId],
        n_classes: usize,
    ) -> ClassCounts {
        let last = self.ranges.len() as NodeId - 1;
        let (mut reversed, mut totals, mut present) =
            (ClassCounts::default(), vec![0.0; n_classes], Vec::new());
        for at in (0..=last).rev() {
            let own = self.of(at).iter().map(|&row| Count {
                class: labels[row as usize],
                weight: sample.weights()[row as usize] as f64 * sample.quantum(),
            });
            let below = splits.children(at).flat_map(|child| reversed.of(last - child)).copied();
            // The weights are multiples of the quantum, so these sums are exact.
            for Count { class, weight } in own.chain(below).filter(|count| count.weight > 0.0) {
                if totals[class as usize] == 0.0 {
                    present.push(class);
                }
                totals[class as usize] += weight;
            }
            present.sort_unstable();
            reversed.push(
                present
                    .drain(..)
                    .map(|class| Count { class, weight: std::mem::take(&mut totals[class as usize]) }),
            );
        }
        let mut counts = ClassCounts::default();
        (0..=last).rev().for_each(|at| counts.push(reversed.of(at).iter().copied()));
        counts
    }
}

/// Each row's branch, or the number of branches if it has none.
fn find_branches(test: &Test, columns: &Columns, rows: &[u32], branches: &mut Vec<u32>) {
    branches.clear();
    if let Test::If(Condition {
        feature,
        values: Values::Range { above: None, at_most: Some(cut) },
        missing,
    }) = test
    {
        // Comparing codes saves looking up each row's value.
        let column = columns.get(*feature);
        let first_right = column.values().partition_point(|value| value <= cut) as u32;
        let left_code = if *missing { column.missing_code() } else { u32::MAX };
        let branch = |code: u32| u32::from((code >= first_right) & (code != left_code));
        return with_codes!(column.codes(), codes => branches.extend(rows.iter().map(|&row| branch(codes[row as usize].widen()))));
    }
    let branch = |&row: &u32| test.branch(|feature| columns.get(feature).value(row as usize));
    branches.extend(rows.iter().map(|row| branch(row).unwrap_or(test.n_branches()) as u32));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::params::CommonParams;
    use crate::tree::{Fallback, Multiway, Stats};
    use crate::{Dataset, Preset, Table};

    #[test]
    fn rows_without_a_branch_count_at_their_node_alone() {
        let table = Table::new().column("x", [1.0, f64::NAN, 3.0, 4.0, 5.0]).unwrap();
        let table = table.column("c", ["a", "a", "a", "b", "c"]).unwrap();
        let data = Dataset::from_numbers(&table, vec![1.0, 3.0, 10.0, 20.0, 60.0], None).unwrap();
        let set = data.train_set().unwrap();
        let sample =
            Sample::new(&set, set.columns(), &CommonParams::new(Preset::Published), Default::default())
                .unwrap();
        let mut splits = Splits::default();
        let by_category =
            Multiway { feature: 1, categories: vec![0, 1], missing: None, fallback: Fallback::Node };
        for test in [
            Some(Test::If(Condition::at_most(0, 2.0, true))),
            None,
            Some(Test::Multiway(by_category)),
            None,
            None,
        ] {
            splits.push(test);
        }
        let rows = RowsByNode::route(&splits, set.columns(), sample.rows());
        assert_eq!([0, 1, 2, 3, 4].map(|at| rows.of(at)), [&[][..], &[0, 1], &[4], &[2], &[3]]);
        let expected = Moments { weight: 3.0, mean: 30.0, squared_error: 1400.0 };
        assert_eq!(rows.stats(&splits, &sample).of(2), Stats::Moments(expected));
        assert_eq!(rows.counted_rows(&splits, &sample), [5.0, 2.0, 3.0, 1.0, 1.0]);
    }
}
