//! From the trees' values to probabilities and a class, by the model's own arithmetic.

use tree_core::model::{Aggregate, Combination, Link, OperatingPoint};

use super::builder::Builder;
use super::proto::{Attribute, Tensor};

impl Builder<'_> {
    /// The matrix of predictions, from a matrix of values for each tree.
    pub fn combined(&mut self, combination: &Combination, values: &[String]) -> String {
        let Combination { base, aggregate, link } = combination;
        if *aggregate == Aggregate::Mean {
            let sum = self.sum(values[0].clone(), values[1..].iter());
            return self.with_constant("Div", &sum, vec![values.len() as f64]);
        }
        // Zeros give every score its rows, also one that no tree adds to.
        let zeros = self.op("Sub", &[&values[0], &values[0]], []);
        let score = |(at, &own): (usize, &f64)| {
            let start = self.with_constant("Add", &zeros, vec![own]);
            self.sum(start, values.iter().skip(at).step_by(base.len()))
        };
        let mut scores: Vec<String> = base.iter().enumerate().map(score).collect();
        match link {
            Link::Identity => return scores.remove(0),
            Link::Logistic => scores.insert(0, zeros),
            Link::Softmax => {}
        }
        let scores: Vec<&str> = scores.iter().map(String::as_str).collect();
        let scores = self.op("Concat", &scores, [Attribute::int("axis", 1)]);
        self.op("Softmax", &[&scores], [Attribute::int("axis", 1)])
    }

    /// Each row's class, from the matrix of probabilities.
    pub fn decided(&mut self, point: Option<&OperatingPoint>, probabilities: &str) -> String {
        let merits = match point {
            None => probabilities.to_owned(),
            Some(&OperatingPoint::Threshold { class, at_least }) => {
                let own = self.column(probabilities, class as usize);
                let is_reached = self.with_constant("GreaterOrEqual", &own, vec![at_least]);
                let [yes, no] = [class, 1 - class].map(|class| self.constant(Tensor::ints(&[class.into()])));
                let chosen = self.op("Where", &[&is_reached, &yes, &no], []);
                return self.vector(&chosen);
            }
            Some(OperatingPoint::Costs(costs)) => {
                let mut savings = self.with_constant("Mul", probabilities, costs.by_class.clone());
                for (predicted, truth, factor) in costs.further_savings() {
                    let mut factors = vec![0.0; costs.by_class.len()];
                    factors[predicted] = factor;
                    let own = self.column(probabilities, truth);
                    let term = self.with_constant("Mul", &own, factors);
                    savings = self.op("Add", &[&savings, &term], []);
                }
                savings
            }
        };
        self.op("ArgMax", &[&merits], [Attribute::int("axis", 1), Attribute::int("keepdims", 0)])
    }

    fn sum<'t>(&mut self, start: String, terms: impl Iterator<Item = &'t String>) -> String {
        terms.fold(start, |sum, term| self.op("Add", &[&sum, term], []))
    }

    fn with_constant(&mut self, op: &str, value: &str, constant: Vec<f64>) -> String {
        let constant = self.constant(Tensor::doubles(constant));
        self.op(op, &[value, &constant], [])
    }

    fn column(&mut self, matrix: &str, at: usize) -> String {
        let at = self.constant(Tensor::ints(&[at as i64]));
        self.op("Gather", &[matrix, &at], [Attribute::int("axis", 1)])
    }
}
