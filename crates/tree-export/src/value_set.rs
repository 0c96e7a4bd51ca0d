//! Sets of one column's values, closed under intersection and complement.

/// A place on the number line just before, or just after, a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub value: f64,
    pub after: bool,
}

impl Cut {
    /// The greatest number before the cut.
    pub fn last_before(self) -> f64 {
        if self.after { self.value } else { self.value.next_down() }
    }
}

/// The values between two cuts. An absent cut leaves that side unbounded.
pub type Interval = (Option<Cut>, Option<Cut>);

/// Any set of numbers, with or without the missing value. Categories are their codes, so an unseen one is in the set
/// exactly if the numbers between the codes are.
#[derive(Clone, Debug)]
pub struct ValueSet {
    /// Whether values before the first cut are in the set. Each cut flips that.
    starts_inside: bool,
    cuts: Vec<Cut>,
    pub missing: bool,
}

/// The plainest description of a set, its missing value aside.
pub enum Shape {
    OneOf(Vec<f64>),
    NoneOf(Vec<f64>),
    Intervals(Vec<Interval>),
}

impl ValueSet {
    /// The values for which `holds`, whose answer may change only at `points`.
    pub fn probe(mut points: Vec<f64>, holds: impl Fn(f64) -> bool) -> Self {
        points.sort_by(f64::total_cmp);
        points.dedup();
        let starts_inside = holds(f64::NEG_INFINITY);
        let (mut inside, mut cuts) = (starts_inside, Vec::new());
        for value in points {
            for (sample, after) in [(value, false), (value.next_up(), true)] {
                if holds(sample) != inside {
                    inside = !inside;
                    // Adding 0 turns -0 into 0.
                    cuts.push(Cut { value: value + 0.0, after });
                }
            }
        }
        Self { starts_inside, cuts, missing: holds(f64::NAN) }
    }

    pub fn contains(&self, cell: f64) -> bool {
        if cell.is_nan() {
            return self.missing;
        }
        let passed = self.cuts.partition_point(|cut| cut.value < cell || (cut.value == cell && !cut.after));
        self.starts_inside == (passed % 2 == 0)
    }

    /// The values at which membership changes.
    pub fn points(&self) -> impl Iterator<Item = f64> {
        self.cuts.iter().map(|cut| cut.value)
    }

    pub fn complement(&self) -> Self {
        Self { starts_inside: !self.starts_inside, cuts: self.cuts.clone(), missing: !self.missing }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    /// The values in just one of the two sets. Doing it again with either gives the other.
    pub fn symmetric_difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a != b)
    }

    fn combine(&self, other: &Self, holds: fn(bool, bool) -> bool) -> Self {
        let (mut in_a, mut in_b) = (self.starts_inside, other.starts_inside);
        let mut set = Self {
            starts_inside: holds(in_a, in_b),
            cuts: Vec::new(),
            missing: holds(self.missing, other.missing),
        };
        let (mut a, mut b) = (self.cuts.iter().peekable(), other.cuts.iter().peekable());
        loop {
            let was_inside = holds(in_a, in_b);
            let from_a = a.next_if(|a| b.peek().is_none_or(|b| a.last_before() <= b.last_before()));
            let from_b = b.next_if(|b| from_a.is_none_or(|a| a.last_before() == b.last_before()));
            let Some(&cut) = from_a.or(from_b) else { return set };
            (in_a, in_b) = (in_a != from_a.is_some(), in_b != from_b.is_some());
            if holds(in_a, in_b) != was_inside {
                set.cuts.push(cut);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cuts.is_empty() && !self.starts_inside && !self.missing
    }

    pub fn is_everything(&self) -> bool {
        self.cuts.is_empty() && self.starts_inside && self.missing
    }

    /// The set's stretches of the number line, ascending.
    pub fn intervals(&self) -> Vec<Interval> {
        let start = self.starts_inside.then_some(None);
        let ends: Vec<_> =
            start.into_iter().chain(self.cuts.iter().copied().map(Some)).chain([None]).collect();
        ends.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
    }

    pub fn shape(&self) -> Shape {
        if !self.cuts.chunks(2).all(|pair| matches!(pair, [a, b] if a.value == b.value)) {
            return Shape::Intervals(self.intervals());
        }
        let values = self.points().step_by(2).collect();
        if self.starts_inside { Shape::NoneOf(values) } else { Shape::OneOf(values) }
    }
}

#[cfg(test)]
mod tests {
    use tree_core::Seed;

    use super::*;

    #[test]
    fn set_operations_agree_with_their_predicates() {
        let edges = [f64::NEG_INFINITY, -f64::MAX, -0.0, 0.0, 5e-324, 1.0, 1f64.next_up(), f64::INFINITY];
        let mut random = Seed::new(1);
        for _ in 0..2000 {
            let mut draw = || {
                let (point, kind, missing) =
                    (edges[random.below(edges.len())], random.below(3), random.below(2));
                let holds = move |x: f64| {
                    if x.is_nan() { missing == 1 } else { [x <= point, x == point, x >= point][kind] }
                };
                (ValueSet::probe(vec![point], holds), holds)
            };
            let ((a, in_a), (b, in_b), (c, in_c)) = (draw(), draw(), draw());
            let set = a.intersection(&b).complement().intersection(&c);
            assert_eq!(
                set.symmetric_difference(&c.symmetric_difference(&set)).intervals().len(),
                c.intervals().len()
            );
            for x in edges.iter().flat_map(|x| [x.next_down(), *x, x.next_up(), f64::NAN]) {
                assert_eq!(set.contains(x), !(in_a(x) && in_b(x)) && in_c(x), "{x} in {set:?}");
            }
        }
    }
}
