//! isodendron published no table. It claims that labels never influence a split.

use anyhow::Result;
use tree_core::data::Preprocessing;
use tree_core::train::FitOptions;
use tree_core::tree::{AnyTree, Rule};
use tree_core::{Dataset, Seed};
use tree_eval::{Measure, Task};

use super::suite::Outcome;
use super::{Mismatches, table};

/// CART is the control: it shows that the comparison can find a change.
const LEARNERS: [&str; 4] = ["isodendron:preset=published", "isodendron", "cart:preset=published", "cart"];

pub fn run(tasks: &[Task]) -> Result<Mismatches> {
    println!(
        "## isodendron\n\nEach of {} sets is fitted with its own labels and with random ones.\n",
        tasks.len()
    );
    let (mut rows, mut mismatches) = (Vec::new(), Mismatches::new());
    for spec in LEARNERS {
        let mut effect = Effect::default();
        for task in tasks {
            effect.add_relabelling(spec, task.data())?;
        }
        if spec.starts_with("isodendron") && effect.changed > 0 {
            mismatches.push(format!("{spec}: relabelling changed {} splits", effect.changed));
        }
        let means = Outcome::of(spec, tasks)?.means(None, [Measure::Accuracy, Measure::Auc])?;
        let counts = [effect.same, effect.changed, effect.stopped].map(|count| (count as f64, 0));
        rows.push(table::row(spec, counts.into_iter().chain(means.map(|mean| (mean, 3)))));
    }
    table::print("Learner|Same split|Changed split|Leaf in one tree only|Accuracy|AUC", rows);
    Ok(mismatches)
}

/// What relabelling did to the nodes that both trees have.
#[derive(Default)]
struct Effect {
    same: usize,
    changed: usize,
    stopped: usize,
}

impl Effect {
    fn add_relabelling(&mut self, spec: &str, data: &Dataset) -> Result<()> {
        let mut random = Seed::new(42);
        let labels = data.labels().iter().map(|_| random.below(data.schema().classes.len()) as u32).collect();
        let relabelled = Dataset::new(data.schema().clone(), data.rows().to_owned(), labels, None)?;
        let learner = treebench::registry().parse(spec)?;
        let options = FitOptions { preprocessing: Preprocessing::Adapt, ..FitOptions::default() };
        let fit = |data: &Dataset| learner.train(&data.train_set()?, &options);
        self.add_trees(&*fit(data)?.trees()[0], &*fit(&relabelled)?.trees()[0]);
        Ok(())
    }

    fn add_trees(&mut self, first: &dyn AnyTree, second: &dyn AnyTree) {
        let mut pending = vec![(0, 0)];
        while let Some((a, b)) = pending.pop() {
            match (first.rule(a), second.rule(b)) {
                (Rule::Leaf, Rule::Leaf) => {}
                (Rule::Leaf, _) | (_, Rule::Leaf) => self.stopped += 1,
                (own, other) if own == other => {
                    self.same += 1;
                    pending.extend(first.children(a).zip(second.children(b)));
                }
                _ => self.changed += 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::suite::tests::iris;

    #[test]
    fn relabelling_changes_splits_of_cart_only() {
        for spec in LEARNERS {
            let mut effect = Effect::default();
            effect.add_relabelling(spec, iris().data()).unwrap();
            let held = effect.same > 0 && effect.changed == 0;
            assert_eq!(held, spec.starts_with("isodendron"), "{spec}");
        }
    }
}
