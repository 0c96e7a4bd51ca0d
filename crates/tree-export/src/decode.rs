//! Restates a tree's tests, which read encoded columns, as exact conditions on the columns that users give.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use tree_core::Model;
use tree_core::data::{Change, Recipe, UNSEEN};
use tree_core::tree::{Condition, Multiway, Values};

use crate::value_set::ValueSet;
use crate::wording::rounded;

/// The condition that one of the model's input columns has a value in a set.
#[derive(Clone, Debug)]
pub struct Clause {
    pub column: usize,
    pub set: ValueSet,
}

impl Clause {
    pub fn of(model: &Model, condition: &Condition) -> Self {
        let points = match &condition.values {
            Values::Range { above, at_most } => above.iter().chain(at_most).copied().collect(),
            Values::Equal(value) => vec![*value],
            Values::OneOf(codes) | Values::NoneOf(codes) => codes.iter().copied().map(f64::from).collect(),
        };
        Self::decode(model, condition.feature, points, |cell| condition.holds(cell))
    }

    /// The condition for each branch of a multiway split.
    pub fn branches(model: &Model, split: &Multiway) -> impl Iterator<Item = Self> {
        let own_missing = (split.missing == Some(split.categories.len())).then(Vec::new);
        split.categories.iter().map(|&code| vec![code]).chain(own_missing).enumerate().map(
            |(branch, codes)| {
                let missing = split.missing == Some(branch);
                Self::of(model, &Condition { feature: split.feature, values: Values::OneOf(codes), missing })
            },
        )
    }

    /// The condition for having no branch in a multiway split.
    pub fn no_branch(model: &Model, split: &Multiway) -> Self {
        let values = Values::NoneOf(split.categories.clone());
        Self::of(model, &Condition { feature: split.feature, values, missing: split.missing.is_none() })
    }

    /// The sides of a box that competes by nearness.
    pub fn sides(model: &Model, sides: &[(usize, RangeInclusive<f64>)]) -> Vec<Self> {
        merge(sides.iter().map(|(feature, side)| {
            let side = shortest(*side.start())..=shortest(*side.end());
            // An unbounded side says nothing, about missing values either.
            let open = side.contains(&f64::NEG_INFINITY) && side.contains(&f64::INFINITY);
            Self::decode(model, *feature, vec![*side.start(), *side.end()], |cell| {
                open || side.contains(&cell)
            })
        }))
    }

    pub fn negated(&self) -> Self {
        Self { column: self.column, set: self.set.complement() }
    }

    /// The input values whose encoding satisfies `holds`, which may change its answer only at `points`.
    fn decode(model: &Model, feature: usize, points: Vec<f64>, holds: impl Fn(f64) -> bool) -> Self {
        let Some(encoder) = model.encoder() else {
            return Self { column: feature, set: ValueSet::probe(points, holds) };
        };
        let (column, recipe) = (encoder.source(feature), encoder.recipe(feature));
        let points = match recipe.change() {
            Change::Keep => points,
            Change::Standardize { .. } => {
                points.iter().flat_map(|&p| [p.next_down(), p]).map(|p| last_at_most(recipe, p)).collect()
            }
            Change::Bin { edges, .. } => {
                let around = points.iter().flat_map(|&bin| [bin as usize, (bin + 1.0) as usize]);
                around.chain([0, edges.len() - 1]).filter_map(|edge| edges.get(edge).copied()).collect()
            }
            Change::MissingCategory(missing) => {
                points.into_iter().filter(|&code| code != f64::from(*missing)).collect()
            }
            Change::Indicate(code) => vec![f64::from(*code)],
        };
        let points = match encoder.category_map(column) {
            // Every kept category differs from the pool, which holds all the rest.
            Some(map) if map.pool().is_some_and(|pool| points.contains(&pool.into())) => {
                map.kept().iter().copied().map(f64::from).collect()
            }
            Some(map) => points
                .iter()
                .filter_map(|&code| map.kept().get(code as usize))
                .copied()
                .map(f64::from)
                .collect(),
            None => points,
        };
        Self { column, set: ValueSet::probe(points, |cell| holds(encoder.encode_cell(feature, cell))) }
    }
}

/// A bound that was held in single precision, as the decimal that it stood for: 0.1 and not 0.10000000149.
fn shortest(bound: f64) -> f64 {
    let single = Some(bound as f32).filter(|&single| f64::from(single) == bound);
    single.and_then(|single| single.to_string().parse().ok()).unwrap_or(bound)
}

/// The greatest input that a rising recipe takes to `bound` or below. Inverting the formula would round.
fn last_at_most(recipe: &Recipe, bound: f64) -> f64 {
    let number = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
    let infinity = f64::INFINITY.to_bits() as i64;
    let (mut low, mut high) = (-infinity, infinity + 1);
    while low + 1 < high {
        let middle = low.midpoint(high);
        if recipe.apply(number(middle)) <= bound { low = middle } else { high = middle }
    }
    number(low)
}

/// The conjunction of `clauses` with one clause per column, in order of first mention, and none that is idle.
pub fn merge(clauses: impl IntoIterator<Item = Clause>) -> Vec<Clause> {
    let mut all = Conjunction::default();
    clauses.into_iter().for_each(|clause| all.push(clause));
    all.clauses().cloned().collect()
}

/// The clauses on a path, merged by column, which a walk can take back in reverse order.
#[derive(Default)]
pub struct Conjunction {
    clauses: Vec<Clause>,
    positions: HashMap<usize, usize>,
    /// For each push, the column and the values that it took away. Whole sets would add up quadratically.
    history: Vec<(usize, Option<ValueSet>)>,
}

impl Conjunction {
    pub fn push(&mut self, clause: Clause) {
        match self.positions.entry(clause.column) {
            Entry::Occupied(position) => {
                let set = &mut self.clauses[*position.get()].set;
                let narrowed = set.intersection(&clause.set);
                self.history.push((clause.column, Some(set.symmetric_difference(&narrowed))));
                *set = narrowed;
            }
            Entry::Vacant(position) => {
                position.insert(self.clauses.len());
                self.history.push((clause.column, None));
                self.clauses.push(clause);
            }
        }
    }

    pub fn n_pushes(&self) -> usize {
        self.history.len()
    }

    /// Takes back all but the first `n_pushes`.
    pub fn rewind(&mut self, n_pushes: usize) {
        for (column, taken) in self.history.drain(n_pushes..).rev() {
            if let Some(taken) = taken {
                let set = &mut self.clauses[self.positions[&column]].set;
                *set = set.symmetric_difference(&taken);
            } else {
                self.positions.remove(&column);
                self.clauses.pop();
            }
        }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| !clause.set.is_everything())
    }
}

/// An encoded row as input cells, as nearly as the encoding allows. What a bin hides is left as a missing value.
pub fn input_row(model: &Model, encoded: &[f64]) -> Vec<f64> {
    let Some(encoder) = model.encoder() else { return encoded.to_vec() };
    let mut row = vec![f64::NAN; model.schema().features.len()];
    for (feature, &cell) in encoded.iter().enumerate() {
        let recipe = encoder.recipe(feature);
        row[encoder.source(feature)] = match *recipe.change() {
            Change::Keep => cell,
            Change::MissingCategory(missing) if cell != f64::from(missing) => cell,
            Change::Indicate(code) if cell == 1.0 => code.into(),
            Change::Standardize { mean, deviation } => {
                // The shortest number with this encoding.
                let rough = cell * deviation + mean;
                let candidates = (1..17).map(|digits| rounded(rough, digits));
                let fits = |value: &f64| recipe.apply(*value) == cell;
                [0.0].into_iter().chain(candidates).find(fits).unwrap_or(rough)
            }
            _ => continue,
        };
    }
    for (column, cell) in row.iter_mut().enumerate().filter(|(_, cell)| !cell.is_nan()) {
        if let Some(map) = encoder.category_map(column) {
            *cell = map.kept().get(*cell as usize).map_or(UNSEEN, |&code| code.into());
        }
    }
    row
}
