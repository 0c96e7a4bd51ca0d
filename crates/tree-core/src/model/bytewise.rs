//! Predicting with a sum of many small trees. Each cell becomes the byte that says where it lies among all the
//! thresholds on its column, and then every split is applied to 64 rows at once.

use fearless_simd::{prelude::*, u8x64};

use crate::data::{BinSearch, Block, Schema, Value};
use crate::internal::bytewise::{ByteTest, WORD};
use crate::internal::simd::Aligned;
use crate::tree::{AnyTree, Condition, NodeId, Rule, Values};

const MISSING: u8 = u8::MAX;
/// The code of a category that no test names.
const OTHER: u8 = MISSING - 1;
/// The bytes of this many rows stay in the first-level cache.
const WORDS_AT_ONCE: usize = 16;

/// A model's trees over bytes.
#[derive(Debug)]
pub(crate) struct BytewiseTrees {
    columns: Vec<(usize, ByteColumn)>,
    trees: Vec<ByteTree>,
}

#[derive(Debug)]
enum ByteColumn {
    Numeric(BinSearch),
    Categorical,
}

/// Each row starts in slot 0. A split moves some of one slot's rows to a new one, so the slots end as the leaves.
#[derive(Debug)]
struct ByteTree {
    /// The column, the slot and the test of each split. The new slots count from 1.
    splits: Vec<(u32, u8, ByteTest)>,
    values: Vec<f64>,
}

impl BytewiseTrees {
    /// `None` unless every test is on one column, and the slots and each column's codes fit a byte.
    pub fn new(trees: &[std::sync::Arc<dyn AnyTree>], schema: &Schema) -> Option<Self> {
        let mut thresholds: Vec<Option<Vec<f64>>> = vec![None; schema.features.len()];
        for (tree, at) in
            trees.iter().flat_map(|tree| (0..tree.n_nodes() as NodeId).map(move |at| (tree, at)))
        {
            if let Some(Condition { feature, values, .. }) = condition(&**tree, at)? {
                let own = thresholds[feature].get_or_insert_default();
                match values {
                    Values::Range { above, at_most } => own.extend(above.into_iter().chain(at_most)),
                    Values::Equal(_) if !schema.features[feature].is_categorical() => return None,
                    _ => {}
                }
            }
        }
        let (mut columns, mut places) = (Vec::new(), vec![0; thresholds.len()]);
        for (feature, own) in thresholds.iter_mut().enumerate() {
            let Some(own) = own else { continue };
            own.sort_unstable_by(f64::total_cmp);
            own.dedup();
            let n_categories = schema.features[feature].categories().map(<[String]>::len);
            (n_categories.unwrap_or(own.len()) <= OTHER.into()).then_some(())?;
            places[feature] = columns.len() as u32;
            let numeric = || ByteColumn::Numeric(BinSearch::new(own, MISSING.into()));
            columns.push((feature, n_categories.map_or_else(numeric, |_| ByteColumn::Categorical)));
        }
        let test = |condition: &Condition| {
            let edges = thresholds[condition.feature]
                .as_deref()
                .filter(|_| !schema.features[condition.feature].is_categorical());
            (places[condition.feature], byte_test(condition, edges))
        };
        Some(Self {
            columns,
            trees: trees.iter().map(|tree| ByteTree::new(&**tree, test)).collect::<Option<_>>()?,
        })
    }

    /// Adds each tree's values to its score. `scores` has a run of slots per score, one for each row of `block`.
    pub fn add_to(&self, block: Block<'_>, width: usize, scores: &mut [f64]) {
        match block {
            Block::F32(cells) => self.add_rows(cells, width, scores),
            Block::F64(cells) => self.add_rows(cells, width, scores),
            Block::I32(cells) => self.add_rows(cells, width, scores),
        }
    }

    fn add_rows<T: Value>(&self, cells: &[T], width: usize, scores: &mut [f64]) {
        let n_rows = cells.len() / width;
        let mut bytes = vec![Aligned([[0; WORD]; WORDS_AT_ONCE]); self.columns.len()];
        for (cells, start) in
            cells.chunks(WORDS_AT_ONCE * WORD * width).zip((0..).step_by(WORDS_AT_ONCE * WORD))
        {
            let len = cells.len() / width;
            for ((feature, column), bytes) in self.columns.iter().zip(&mut bytes) {
                let (cell, bytes) = (
                    |row: usize| cells[row * width + feature].into(),
                    &mut bytes.0.as_flattened_mut()[..len],
                );
                match column {
                    ByteColumn::Numeric(search) => search.fill(cell, bytes),
                    ByteColumn::Categorical => {
                        bytes.iter_mut().enumerate().for_each(|(row, byte)| *byte = category_byte(cell(row)))
                    }
                }
            }
            let mut values = [0.0; 256];
            for (tree, first_slot) in self.trees.iter().zip((0..scores.len()).step_by(n_rows).cycle()) {
                values[..tree.values.len()].copy_from_slice(&tree.values);
                add_tree(&tree.splits, &values, &bytes, &mut scores[first_slot + start..][..len]);
            }
        }
    }
}

impl ByteTree {
    fn new(tree: &dyn AnyTree, byte_test: impl Fn(&Condition) -> (u32, ByteTest)) -> Option<Self> {
        let (mut splits, mut slots, mut values) = (Vec::new(), vec![0u8; tree.n_nodes()], vec![0.0]);
        for at in 0..tree.n_nodes() {
            let Some(condition) = condition(tree, at as NodeId)? else {
                tree.answers().add_value(at as NodeId, 1.0, &mut values[usize::from(slots[at])..][..1]);
                continue;
            };
            let ((column, test), first_child) =
                (byte_test(&condition), tree.children(at as NodeId).start as usize);
            splits.push((column, slots[at], test));
            (slots[first_child], slots[first_child + 1]) = (slots[at], u8::try_from(splits.len()).ok()?);
            values.push(0.0);
        }
        Some(Self { splits, values })
    }
}

/// `Some(None)` for a leaf, and `None` for any other rule than one condition.
fn condition(tree: &dyn AnyTree, at: NodeId) -> Option<Option<Condition>> {
    match tree.rule(at) {
        Rule::Leaf => Some(None),
        Rule::Test(test) => (test.conditions().len() == 1).then(|| Some(test.conditions()[0].clone())),
        Rule::Nearest(_) => None,
    }
}

fn category_byte(cell: f64) -> u8 {
    match cell as u8 {
        _ if cell.is_nan() => MISSING,
        code if f64::from(code) == cell => code.min(OTHER),
        _ => OTHER,
    }
}

/// `edges` are a numeric column's thresholds.
fn byte_test(condition: &Condition, edges: Option<&[f64]>) -> ByteTest {
    if let (Values::Range { above: None, at_most: Some(cut) }, Some(edges)) = (&condition.values, edges) {
        let first = edges.partition_point(|edge| edge <= cut) as u8;
        if first < MISSING {
            return ByteTest::Range(first, MISSING - u8::from(condition.missing));
        }
    }
    if let (Values::OneOf(listed), None) = (&condition.values, edges) {
        return ByteTest::all_but(
            listed.iter().map(|&code| code as u8).chain(condition.missing.then_some(MISSING)),
        );
    }
    let cell = |code: u8| match edges {
        _ if code == MISSING => f64::NAN,
        Some(edges) => edges.get(usize::from(code)).copied().unwrap_or(f64::INFINITY),
        None => code.into(),
    };
    ByteTest::all_but((0..=u8::MAX).filter(|&code| condition.holds(cell(code))))
}

crate::vectorized! {
    fn add_tree[simd](splits: &[(u32, u8, ByteTest)], values: &[f64; 256], bytes: &[Aligned<[[u8; WORD]; WORDS_AT_ONCE]>], scores: &mut [f64]) {
        let mut slots = [u8x64::splat(simd, 0); WORDS_AT_ONCE];
        for (&(column, slot, test), new) in splits.iter().zip(1..=u8::MAX) {
            let (old, new) = (u8x64::splat(simd, slot), u8x64::splat(simd, new));
            test.for_each_word(simd, &bytes[column as usize].0, #[inline(always)] |word, goes_second| {
                slots[word] = (slots[word].simd_eq(old) & goes_second).select(new, slots[word]);
            });
        }
        let mut leaves = [[0; WORD]; WORDS_AT_ONCE];
        for (leaves, slots) in leaves.iter_mut().zip(slots) {
            slots.store_array(leaves);
        }
        crate::internal::bytewise::add_by_code(values, leaves.as_flattened(), scores);
    }
}
