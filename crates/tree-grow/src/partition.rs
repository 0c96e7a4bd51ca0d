//! Moving a node's rows to its children.

use tree_core::tree::{Condition, Test, cut_between};

use crate::scratch::slots;
use crate::{MissingSide, NodeRows, Scratch};

/// How a learner wants a node divided.
#[derive(Clone, Debug, PartialEq)]
pub enum Split {
    /// The cut above a code that occurs in the node, as in [`Cuts`](crate::Cuts). The threshold will lie midway to
    /// the node's next value. If the node has no missing values, later missing values will take the heavier side.
    AtMost {
        /// The numeric column.
        feature: usize,
        /// The last code on the left.
        code: u32,
        /// The side for missing values.
        missing_side: MissingSide,
    },
    /// Any test. Each of its branches must get a row; rows that have no branch stay behind.
    Test(Test),
}

/// The order of rows within the children of a two-way split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOrder {
    /// As in the parent.
    Stable,
    /// As Lomuto's partition leaves them: each row of the first child swaps with the earliest row of the second.
    Lomuto,
}

/// Each row's branch, and then where each child's rows end.
#[derive(Default)]
pub(crate) struct Partition {
    branches: Vec<u32>,
    spare: Vec<u32>,
    pub ends: Vec<usize>,
}

impl Partition {
    /// Decides each row's branch, and returns the test that will do the same at prediction.
    pub fn assign(&mut self, node: &NodeRows<'_>, split: Split, scratch: &mut Scratch) -> Test {
        let test = match split {
            Split::Test(test) => test,
            Split::AtMost { feature, code, missing_side } => {
                match self.assign_cut(node, feature, code, missing_side) {
                    Some(condition) => return Test::If(condition),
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
        test
    }

    /// `None` if the cut parts missing values from all values.
    fn assign_cut(
        &mut self,
        node: &NodeRows<'_>,
        feature: usize,
        code: u32,
        missing_side: MissingSide,
    ) -> Option<Condition> {
        let (column, codes) = (node.column(feature), node.gather(feature, &mut self.branches));
        let missing = column.missing_code();
        let (next, greatest, right_ticks) =
            codes_to_sides(codes, node.ticks, code, missing, missing_side == MissingSide::Left);
        let missing_goes_left = if greatest == missing {
            missing_side == MissingSide::Left
        } else {
            2 * right_ticks < node.total
        };
        let threshold = || cut_between(column.value_of(code), column.value_of(next));
        (next < missing).then(|| Condition::at_most(feature, threshold(), missing_goes_left))
    }

    /// Groups `rows` by their branches.
    pub fn arrange(&mut self, rows: &mut [u32], test: &Test, order: RowOrder) {
        let (branches, spare) = (&self.branches[..rows.len()], slots(&mut self.spare, rows.len()));
        self.ends.clear();
        if let Test::Multiway(_) = test {
            self.ends.resize(test.n_branches() + 1, 0);
            branches.iter().for_each(|&branch| self.ends[branch as usize] += 1);
            self.ends.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
            for (&row, &branch) in rows.iter().zip(branches) {
                spare[self.ends[branch as usize]] = row;
                self.ends[branch as usize] += 1;
            }
            rows.copy_from_slice(spare);
            self.ends.pop();
            return;
        }
        let mut first = 0;
        if order == RowOrder::Lomuto {
            for (at, &branch) in branches.iter().enumerate() {
                rows.swap(at, if branch == 0 { first } else { at });
                first += usize::from(branch == 0);
            }
        } else {
            // Writing to both sides and advancing one avoids a branch that cannot be predicted.
            for (at, &branch) in branches.iter().enumerate() {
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
    /// Replaces codes by sides. Returns the least code above `last_left`, the greatest, and the right side's weight.
    fn codes_to_sides(codes: &mut [u32], ticks: &[i64], last_left: u32, missing: u32, missing_left: bool) -> (u32, u32, i64) {
        let (mut next, mut greatest, mut right_ticks) = (u32::MAX, 0, 0);
        for (code, &ticks) in codes.iter_mut().zip(ticks) {
            let right = (*code > last_left) & !(missing_left & (*code == missing));
            next = next.min(*code | u32::from(right).wrapping_sub(1));
            greatest = greatest.max(*code);
            right_ticks += ticks & -i64::from(right);
            *code = right.into();
        }
        (next, greatest, right_ticks)
    }
}
