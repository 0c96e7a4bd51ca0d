use ndarray::Array2;
use serde::Deserialize;
use tree_core::model::Prediction;
use tree_core::tree::most_probable;
use tree_eval::measures::{Scoring, TaskKind, TrueLabels};
use tree_eval::{Measure, Scores};

use crate::{cases, labelled};

#[test]
fn every_measure_of_quality_agrees_with_scikit_learn() {
    #[derive(Debug, Deserialize)]
    struct Case {
        labels: Vec<u32>,
        weights: Option<Vec<f64>>,
        votes: Vec<Vec<f64>>,
        positive: Option<u32>,
        scores: Scores,
    }
    for case in cases::<Case>(include_str!("../fixtures/measures.jsonl")) {
        let (votes, n_classes) = (&case.votes, case.votes[0].len());
        let share = |(row, class): (usize, usize)| votes[row][class] / votes[row].iter().sum::<f64>();
        let scores = TrueLabels::of(&labelled(&case.labels, n_classes, case.weights.clone()))
            .with_scoring(&Scoring { positive: case.positive, costs: None })
            .score(&Prediction {
                classes: votes.iter().map(|row| most_probable(row)).collect(),
                probabilities: Array2::from_shape_fn((votes.len(), n_classes), share),
            });
        let is_theirs = |measure: &Measure| !measure.suits(TaskKind::Regression) && *measure != Measure::Cost;
        for measure in Measure::ALL.into_iter().filter(is_theirs) {
            let (ours, theirs) = (scores.get(measure).unwrap(), case.scores.get(measure).unwrap());
            assert!((ours - theirs).abs() < 1e-12, "{measure}: {ours}, {case:?}");
            assert!(measure.range().contains(&ours));
        }
    }
}

#[test]
fn auc_is_undefined_on_rows_of_one_class() {
    for (class, n_classes) in [(0, 2), (1, 2), (1, 3)] {
        let probabilities = Array2::from_elem((2, n_classes), 1.0 / n_classes as f64);
        let scores = TrueLabels::of(&labelled(&[class; 2], n_classes, None))
            .score(&Prediction { classes: vec![class; 2], probabilities });
        assert_eq!((scores.get(Measure::Auc), scores.get(Measure::Accuracy)), (None, Some(1.0)));
    }
}
