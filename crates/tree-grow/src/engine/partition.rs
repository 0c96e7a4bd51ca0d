//! Moving a node's rows to its children.

use fearless_simd::{prelude::*, u32x16};
use tree_core::internal::histogram::accumulate;
use tree_core::internal::radix::group_by_key;
use tree_core::tree::{Condition, Test};

use super::division::Division;
use crate::buffers::slots;
use crate::{LANES, MissingSide, NodeRows, RowOrder, Scratch, Split};

/// Each row's branch, and then where each child's rows end.
#[derive(Default)]
pub(super) struct Partition {
    branches: Vec<u32>,
    spare: Vec<u32>,
    pub ends: Vec<usize>,
}

impl Partition {
    /// Decides each row's branch.
    pub fn assign(&mut self, node: &NodeRows<'_>, split: Split, scratch: &mut Scratch) -> Division {
        let test = match split {
            Split::Test(test) => test,
            Split::AtMost { feature, code, missing_side } => {
                match self.assign_cut(node, feature, code, missing_side) {
                    Some(cut) => return cut,
                    None => Test::If(Condition::is_missing(feature)),
                }
            }
        };
        let branch = |cell: &dyn Fn(usize) -> f64| test.branch(cell).unwrap_or(test.n_branches()) as u32;
        let mut features = test.features();
        if let (Some(feature), None) = (features.next(), features.next()) {
            let (column, branches) = (node.column(feature), node.gather(feature, &mut self.branches));
            let branch_of = |code| branch(&|_| column.value_of(code));
            if column.values().len() < branches.len() {
                let table = slots(&mut scratch.codes, column.values().len() + 1);
                table.iter_mut().zip(0..).for_each(|(branch, code)| *branch = branch_of(code));
                branches.iter_mut().for_each(|code| *code = table[*code as usize]);
            } else {
                branches.iter_mut().for_each(|code| *code = branch_of(*code));
            }
        } else {
            for (slot, &row) in slots(&mut self.branches, node.rows.len()).iter_mut().zip(node.rows) {
                *slot = branch(&|feature| {
                    node.column(feature).value_of(node.frame.columns[feature].get(row as usize))
                });
            }
        }
        drop(features);
        Division::Test(Box::new(test))
    }

    /// `None` if the cut parts missing values from all values.
    fn assign_cut(
        &mut self,
        node: &NodeRows<'_>,
        feature: usize,
        code: u32,
        missing_side: MissingSide,
    ) -> Option<Division> {
        let (column, codes) = (node.column(feature), node.gather(feature, &mut self.branches));
        let missing = column.missing_code();
        let (next, greatest, right_weight) =
            codes_to_sides(codes, node.weights(), code, missing, missing_side == MissingSide::Left);
        let missing_goes_left = if greatest == missing {
            missing_side == MissingSide::Left
        } else {
            2 * right_weight < node.weight()
        };
        (next < missing).then_some(Division::Cut {
            feature: feature as u32,
            codes: [code, next],
            missing_goes_left,
        })
    }

    /// The weight of a branch with too few rows, where rows are not counted by their weight.
    pub fn weight_of_small_branch(&self, node: &NodeRows<'_>, division: &Division) -> Option<i64> {
        let (sizes, least) = node.sizes?;
        let mut totals = vec![[0; 2]; division.n_branches() + 1];
        accumulate(&mut totals, &self.branches[..sizes.len()], |row, branch| {
            (branch as usize, [sizes[row], node.weights()[row]])
        });
        totals[..division.n_branches()]
            .iter()
            .filter(|[size, _]| *size < least)
            .map(|[_, weight]| *weight)
            .min()
    }

    /// The branch of each of the node's `n_rows`.
    pub fn branches(&self, n_rows: usize) -> &[u32] {
        &self.branches[..n_rows]
    }

    /// Groups `rows` by their branches.
    pub fn arrange(&mut self, rows: &mut [u32], division: &Division, order: RowOrder) {
        let branches = &self.branches[..rows.len()];
        if division.is_multiway() {
            // The rows that have no branch come last.
            let n_keys = division.n_branches() + 1;
            rows.copy_from_slice(group_by_key(
                rows.iter().copied(),
                branches,
                n_keys,
                &mut self.spare,
                &mut self.ends,
            ));
            self.ends.pop();
            return;
        }
        let spare = slots(&mut self.spare, rows.len() + LANES);
        self.ends.clear();
        let mut first = 0;
        if order == RowOrder::Lomuto {
            for (at, &branch) in branches.iter().enumerate() {
                rows.swap(at, if branch == 0 { first } else { at });
                first += usize::from(branch == 0);
            }
        } else {
            let (vectors, rest) = branches.as_chunks::<LANES>();
            if !vectors.is_empty() {
                first = deal_rows(rows, vectors, spare);
            }
            // Writing to both sides and advancing one avoids a branch that cannot be predicted.
            for (&branch, at) in rest.iter().zip(vectors.len() * LANES..) {
                let row = rows[at];
                (rows[first], spare[at - first]) = (row, row);
                first += 1 - branch as usize;
            }
            let second = &mut rows[first..];
            second.copy_from_slice(&spare[..second.len()]);
        }
        self.ends.extend([first, rows.len()]);
    }
}

tree_core::vectorized! {
    /// Moves the rows of side 0 to the front, and those of side 1 to `second`. Returns the number of the former.
    fn deal_rows[simd](rows: &mut [u32], vectors: &[[u32; LANES]], second: &mut [u32]) -> usize {
        let (mut at, mut first) = (0, 0);
        for sides in vectors {
            let (own, is_first) = (u32x16::from_slice(simd, &rows[at..][..LANES]), u32x16::load_array_ref(simd, sides).simd_eq(0));
            own.compress(is_first).store_slice(&mut rows[first..][..LANES]);
            own.compress(!is_first).store_slice(&mut second[at - first..][..LANES]);
            (at, first) = (at + LANES, first + is_first.to_bitmask().count_ones() as usize);
        }
        first
    }

    /// Replaces codes by sides. Returns the least code above `last_left`, the greatest, and the right side's weight.
    fn codes_to_sides(codes: &mut [u32], weights: &[i64], last_left: u32, missing: u32, missing_left: bool) -> (u32, u32, i64) {
        let (mut next, mut greatest, mut right_weight) = (u32::MAX, 0, 0);
        for (code, &weight) in codes.iter_mut().zip(weights) {
            let right = (*code > last_left) & !(missing_left & (*code == missing));
            next = next.min(*code | u32::from(right).wrapping_sub(1));
            greatest = greatest.max(*code);
            right_weight += weight & -i64::from(right);
            *code = right.into();
        }
        (next, greatest, right_weight)
    }
}
