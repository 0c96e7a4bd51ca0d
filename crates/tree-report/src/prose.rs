//! The methods paragraph, and the notes that go with the tables.

use std::collections::BTreeMap;

use tree_eval::measures::TaskKind;
use tree_eval::results::Manifest;
use tree_eval::{Entrant, Record, Results};

use crate::analysis::PairTest;
use crate::division::Division;
use crate::part::Part;
use crate::score_table::Cell;
use crate::text::{count, list, p_value};

impl Part<'_> {
    /// The outcome of the tests on all learners at once.
    pub(crate) fn overall_test(&self) -> Option<String> {
        let friedman = self.analysis.friedman.as_ref()?;
        let refined = match friedman.f {
            Some(f) => format!("Iman-Davenport F = {f:.2}, p = {}", p_value(friedman.p)),
            None => format!("every data set gives the same order, exact p = {}", p_value(friedman.p)),
        };
        let scope = if self.scores.side_baseline().is_some() { "Without the baseline, " } else { "" };
        let p = p_value(friedman.chi_squared_p);
        Some(format!("{scope}Friedman chi-squared = {:.2}, p = {p}; {refined}.", friedman.chi_squared))
    }

    /// [`overall_test`](Self::overall_test) with Nemenyi's distance, for a form of the report that has no diagram.
    pub(crate) fn rank_statistics(&self) -> Option<String> {
        let distance = self.analysis.critical_difference?;
        Some(self.named(&format!("{} Nemenyi's critical difference is {distance:.4}.", self.overall_test()?)))
    }

    /// What a reader should know about one data set.
    pub(crate) fn notes(&self, set: usize) -> Vec<String> {
        let Some(info) = self.dataset(set) else { return Vec::new() };
        let mut notes = info.notices.clone();
        if self.records[set].iter().copied().flatten().any(|record| record.predictions.has_constant_target())
        {
            notes.push(
                "On some folds the label is constant; R² is undefined there, and they are left out of it."
                    .into(),
            );
        }
        if self.records[set].iter().copied().flatten().any(|record| record.absent_classes > 0) {
            notes.push("Some folds lack a class; their AUC covers the classes present.".into());
        }
        for (learner, records) in self.scores.learners.iter().zip(&self.records[set]) {
            let encoding = records.iter().map(|record| &record.encoding).find(|steps| !steps.is_empty());
            notes.extend(encoding.map(|steps| format!("For {learner}: {}.", steps.join("; "))));
            let chosen: Vec<&str> = records.iter().filter_map(|record| record.chosen.as_deref()).collect();
            if !chosen.is_empty() {
                notes.push(format!("Settings chosen for {learner}, fold by fold: {}.", chosen.join("; ")));
            }
            let failure = records.iter().find_map(|record| record.status.failure());
            notes.extend(failure.map(|reason| format!("{learner} failed: {reason}")));
        }
        notes
    }

    /// A paragraph for a paper, saying what was run and how it was tested.
    pub(crate) fn methods(&self) -> String {
        let (analysis, scores) = (&self.analysis, &self.scores);
        let mut sentences = vec![format!(
            "We compared {} ({}) on {}.",
            count(scores.learners.len(), "learner"),
            list(&scores.learners),
            count(scores.datasets.len(), "data set")
        )];
        if let Some(division) = &self.division {
            sentences[0] += &self.presets();
            sentences.extend(protocol(division, &self.by_resampling(0..scores.datasets.len())));
        }
        let (measure, test, alpha) = (scores.title(), analysis.test.name(), analysis.alpha);
        if analysis.friedman.is_some() {
            sentences.push(format!(
                "Learners were ranked by {measure} on each data set, and the ranks were tested with the \
                 Friedman test, corrected for ties, in the form of Iman and Davenport (Demšar 2006)."
            ));
        }
        if !analysis.pairs.is_empty() {
            let (source, bayesian) = match analysis.test {
                PairTest::CorrectedT => {
                    ("Nadeau and Bengio 2003", "correlated t-test (Corani and Benavoli 2015)")
                }
                _ => ("Demšar 2006", "signed-rank test (Benavoli et al. 2014)"),
            };
            sentences.push(format!(
                "Pairs were compared on {measure} with the {test} ({source}), at level {alpha}."
            ));
            sentences.extend(analysis.control.as_ref().map(|control| {
                format!("Only the pairs of {control} with each other learner were tested and corrected for.")
            }));
            if scores.side_baseline().is_some() {
                sentences.push("The baseline's pairs were corrected as a family of their own.".into());
            }
            if scores.uses_ratios(&scores.ranked_sets()) {
                sentences.push(format!("Data sets were combined by the logarithm of {measure}."));
            }
            sentences.extend(analysis.rope.map(|rope| {
                format!("Practical equivalence, within {rope}, was assessed with the Bayesian {bayesian}.")
            }));
        }
        if scores.cells.iter().flatten().any(|cell| *cell == Cell::Failed) {
            sentences.push("A learner with a failed fit was ranked last on that data set.".into());
        }
        sentences.join(" ")
    }
}

/// A sentence per learner whose fits failed, with the first reason; and one if the study is unfinished.
pub(crate) fn troubles(results: &Results) -> Vec<String> {
    let failures = results.manifest.learners.iter().map(|own| &own.name).filter_map(|learner| {
        let records: Vec<&Record> = results.records.iter().filter(|own| own.learner == *learner).collect();
        let mut failures =
            records.iter().filter_map(|record| Some((&record.dataset, record.status.failure()?)));
        let (set, reason) = failures.next()?;
        let fits = count(records.len(), "fit");
        Some(format!("{learner} failed in {} of {fits}, first on {set}: {reason}", 1 + failures.count()))
    });
    let missing = results.missing();
    let unfinished =
        (missing > 0).then(|| format!("The study is unfinished: it lacks {}.", count(missing, "fit")));
    failures.chain(unfinished).collect()
}

fn protocol(division: &Division, by_resampling: &str) -> Vec<String> {
    let manifest = &division.manifest;
    let Manifest { version, machine, .. } = manifest;
    let mut sentences = vec![format!(
        "Scores are means over the test folds,{by_resampling}. All learners had the same folds, and \
         everything fitted saw training rows only."
    )];
    if division.max_size.is_some() {
        sentences.push(
            "Learners were run and tested apart at each limit on the number of conditions in a model.".into(),
        );
    }
    sentences.extend(tuning(division));
    let costs = manifest.datasets.iter().find_map(|set| set.costs.as_ref());
    sentences.extend(costs.map(|costs| format!("Mistakes were priced at {costs}, and others at 1.")));
    sentences.extend(manifest.fit_timeout.map(|limit| format!("Fits were stopped after {limit} s.")));
    sentences.push(format!(
        "The study ran with treebench {version} on {} ({}), with {} per fit.",
        machine.os,
        machine.arch,
        count(machine.threads_per_fit, "thread")
    ));
    sentences
}

/// A sentence for each way in which settings were chosen, with the learners that were tuned so.
fn tuning(division: &Division) -> impl Iterator<Item = String> {
    let mut ways: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for learner in &division.manifest.learners {
        let Some(tuning) = &learner.tuning else { continue };
        let measure = tuning.regression_measure.filter(|_| division.task == TaskKind::Regression);
        let keys: Vec<&String> = tuning.grid.iter().map(|(key, _)| key).collect();
        let name = learner.family().strip_suffix(Entrant::TUNED).unwrap_or(learner.family());
        let tried = format!("{name}, {} of {}", count(tuning.settings, "setting"), list(&keys));
        ways.entry((measure.unwrap_or(tuning.measure), tuning.folds)).or_default().push(tried);
    }
    ways.into_iter().map(|((measure, folds), tried)| {
        format!(
            "Within each training set, tuning chose by {} on {folds} inner folds among these: for {}.",
            measure.title(),
            tried.join("; for ")
        )
    })
}
