//! Divides a study into the groups of data sets and learners that are compared with each other.

use std::collections::BTreeSet;

use tree_eval::measures::TaskKind;
use tree_eval::results::{LearnerInfo, Manifest};

/// The data sets of one kind of task, with the learners at one size.
#[derive(Clone, Debug)]
pub(crate) struct Division {
    pub task: TaskKind,
    /// The limit on size. Learners without one stand in every division.
    pub max_size: Option<usize>,
    /// Whether it has the task's largest size, or its only one.
    pub is_main: bool,
    /// What sets it apart from the study's other divisions, such as `regression, size 7`; or nothing.
    pub name: String,
    pub manifest: Manifest,
}

/// Classification before regression, and small sizes first.
pub(crate) fn divisions(manifest: &Manifest) -> Vec<Division> {
    let max_size = |learner: &LearnerInfo| learner.budget.as_ref().map(|budget| budget.max_size);
    let tasks =
        TaskKind::ALL.map(|task| (task, manifest.filtered(|set| set.kind() == task, |own| own.takes(task))));
    let tasks: Vec<_> =
        tasks.iter().filter(|(_, own)| !own.datasets.is_empty() && !own.learners.is_empty()).collect();
    let mut divisions = Vec::new();
    for &(task, ref whole) in tasks.iter().copied() {
        let sizes: BTreeSet<usize> = whole.learners.iter().filter_map(max_size).collect();
        for size in sizes.iter().copied().map(Some).chain(sizes.is_empty().then_some(None)) {
            let mut manifest =
                whole.filtered(|_| true, |own| max_size(own).is_none() || max_size(own) == size);
            manifest.measures = tree_eval::Measure::for_task(task, &manifest.measures);
            let words =
                [(tasks.len() > 1).then(|| task.to_string()), size.map(|size| format!("size {size}"))];
            let name = words.into_iter().flatten().collect::<Vec<_>>().join(", ");
            divisions.push(Division {
                task,
                max_size: size,
                is_main: size == sizes.last().copied(),
                name,
                manifest,
            });
        }
    }
    divisions
}
