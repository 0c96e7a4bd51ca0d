use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ndarray::Array2;
use tree_core::data::UNSEEN;
use tree_core::model::Prediction;
use tree_core::tree::most_probable;
use tree_core::{Dataset, Error, Feature, Result, Schema, Seed};
use tree_eval::measures::TrueLabels;
use tree_eval::results::Status;
use tree_eval::study::DataCache;
use tree_eval::{Answer, Entrant, Job, Measure, Outside, Resampling, Results, Study, Task, Tuning};

use crate::labelled;

struct Closure(fn(&Job<'_>) -> Result<Array2<f64>>);

impl Outside for Closure {
    fn description(&self) -> String {
        "a closure".to_owned()
    }

    fn fingerprint(&self) -> String {
        String::new()
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        Ok(Answer { probabilities: self.0(job)?, ..Answer::default() })
    }
}

fn entrant(name: &str, answer: fn(&Job<'_>) -> Result<Array2<f64>>) -> Entrant {
    Entrant::outside(name, Arc::new(Closure(answer)))
}

fn study(data: Dataset, entrants: Vec<Entrant>) -> Study {
    let resampling = Resampling { folds: 2, ..Resampling::default() };
    Study::new(vec![Task::new("set", data, None, &resampling).unwrap()], entrants, resampling)
}

fn alternating() -> Dataset {
    labelled(&[0, 1].repeat(10), 2, None)
}

fn undecided(job: &Job<'_>) -> Result<Array2<f64>> {
    Ok(Array2::from_elem((job.test.nrows(), 2), 0.5))
}

fn statuses(results: &Results, learner: &str) -> Vec<Status> {
    results.cell("set", learner).iter().map(|record| record.status.clone()).collect()
}

#[test]
fn failures_are_recorded_and_the_rest_go_on() {
    let entrants = vec![
        entrant("error", |_| Err(Error::model("no luck"))),
        entrant("panic", |_| panic!("as the test intends")),
        entrant("short", |_| Ok(Array2::from_elem((1, 2), 0.5))),
        entrant("scores", |job| Ok(undecided(job)? * 3.0)),
        entrant("nan", |job| Ok(undecided(job)? * f64::NAN)),
        entrant("sound", undecided),
    ];
    let results = study(alternating(), entrants).run().unwrap();
    let reasons = [
        ("error", "no luck"),
        ("panic", "panicked"),
        ("short", "give 10 rows"),
        ("scores", "sum to 1"),
        ("nan", "NaN"),
    ];
    for (learner, reason) in reasons {
        let says_so = |status: &&Status| status.failure().is_some_and(|text| text.contains(reason));
        assert_eq!(statuses(&results, learner).iter().filter(says_so).count(), 2, "{learner}");
    }
    assert_eq!(statuses(&results, "sound"), [Status::Ok, Status::Ok]);
}

#[test]
fn a_fit_past_the_limit_is_a_failure() {
    let endless = entrant("endless", |job| {
        loop {
            job.cancel.check()?
        }
    });
    let study = Study { fit_timeout: Some(Duration::from_millis(1)), ..study(alternating(), vec![endless]) };
    assert_eq!(
        statuses(&study.run().unwrap(), "endless"),
        [Status::TimedOut(0.001), Status::TimedOut(0.001)]
    );
}

#[test]
fn categories_of_test_rows_alone_are_not_given_away() {
    let data = alternating();
    let features = vec![Feature::categorical("id", (0..20).map(|id| format!("row {id}")))];
    let schema = Schema { features, ..data.schema().clone() };
    let data = Dataset::new(schema, data.rows().to_owned(), data.labels().to_vec(), None).unwrap();
    let witness = entrant("witness", |job| {
        assert_eq!(job.schema.features[0].categories().unwrap().len(), 10);
        assert!(job.test.iter().all(|&cell| cell == UNSEEN));
        undecided(job)
    });
    assert_eq!(statuses(&study(data, vec![witness]).run().unwrap(), "witness"), [Status::Ok, Status::Ok]);
}

#[test]
fn an_outside_learner_is_tuned() {
    let by_remainder = entrant("plain", |job| {
        let divisor: f64 = job.settings[0].1.parse().unwrap();
        let says = |(row, class): (usize, usize)| (job.test[[row, 0]] % divisor == 0.0) == (class == 0);
        Ok(Array2::from_shape_fn((job.test.nrows(), 2), says).mapv(f64::from))
    });
    let axes = vec![("divisor".to_owned(), ["3", "2", "5"].map(String::from).to_vec())];
    let tuned = by_remainder.tuned("tuned", axes, Tuning::default()).unwrap();
    for record in study(alternating(), vec![tuned]).run().unwrap().records {
        assert_eq!(
            (record.chosen.as_deref(), record.scores.get(Measure::Accuracy)),
            (Some("divisor=2"), Some(1.0))
        );
    }
}

#[test]
fn many_classes_are_scored_in_blocks_and_kept_small() {
    const CLASSES: usize = 2_100;
    fn guess(rows: impl ExactSizeIterator<Item = f64>) -> Array2<f64> {
        let mut probabilities = Array2::zeros((rows.len(), CLASSES));
        for (at, row) in rows.enumerate() {
            let mut random = Seed::new(row as u64);
            let own = (row as usize + random.below(2)) % 3;
            for class in [own, own, random.below(3), random.below(CLASSES)] {
                probabilities[[at, class]] += 0.25;
            }
        }
        probabilities
    }
    let data = labelled(&[0, 1, 2].repeat(1_400), CLASSES, None);
    let study = study(data, vec![entrant("guess", |job| Ok(guess(job.test.iter().copied())))]);
    let record = study.run_job(study.jobs().next().unwrap(), &Default::default()).unwrap();
    let test = study.tasks[0].data().select(&study.tasks[0].folds().split(0, 0).test);
    let probabilities = guess(test.rows().iter().copied());
    let classes = probabilities.outer_iter().map(|row| most_probable(row.as_slice().unwrap())).collect();
    let at_once = TrueLabels::of(&test).score(&Prediction { classes, probabilities });
    for measure in Measure::ALL.into_iter().filter(|measure| measure.is_quality()) {
        assert_eq!(record.scores.get(measure), at_once.get(measure), "{measure}");
    }
    assert_eq!(record.predictions.probabilities.len(), 2 * test.n_rows());
}

#[test]
fn inner_folds_keep_to_the_past_and_keep_copies_together() {
    let tuned = |answer| {
        let axes = vec![("any".to_owned(), vec!["1".to_owned()])];
        vec![entrant("plain", answer).tuned("tuned", axes, Tuning::default()).unwrap()]
    };
    let rows = Array2::from_shape_fn((60, 2), |(row, _)| (row * 7 % 20) as f64);
    let data = Dataset::new(Schema::numeric(2, vec!["a".into(), "b".into()]), rows, [0, 1].repeat(30), None)
        .unwrap();
    let run = |resampling: Resampling, entrants| {
        let task = Task::new("set", data.clone(), None, &resampling).unwrap();
        let notices = task.info().notices.concat();
        let results = Study::new(vec![task], entrants, resampling).run().unwrap();
        (notices, statuses(&results, "tuned").iter().all(|status| *status == Status::Ok))
    };
    let by_time = tuned(|job| {
        assert!(job.test.iter().all(|later| job.train.iter().all(|earlier| earlier < later)));
        undecided(job)
    });
    assert_eq!(
        run(Resampling { time: Some("x0".into()), ..Resampling::default() }, by_time),
        (String::new(), true)
    );
    let apart = tuned(|job| match job.test.iter().any(|cell| job.train.iter().any(|other| other == cell)) {
        true => Err(Error::model("a copy")),
        false => undecided(job),
    });
    assert_eq!(
        run(Resampling { group_copies: true, ..Resampling::default() }, apart.clone()),
        (String::new(), true)
    );
    let (notice, is_apart) = run(Resampling { folds: 60, ..Resampling::default() }, apart);
    assert!(notice.contains("100% of the test rows have a copy") && !is_apart, "{notice}");
}

#[test]
fn released_tasks_are_read_once_each_and_must_not_change() {
    static READS: AtomicUsize = AtomicUsize::new(0);
    let task = |n_pairs: usize| {
        Task::new(
            &n_pairs.to_string(),
            labelled(&[0, 1].repeat(n_pairs), 2, None),
            None,
            &Resampling::default(),
        )
    };
    let (cache, pool) =
        (DataCache::default(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let released = |n_pairs: usize, again: usize| {
        task(n_pairs).unwrap().release(&cache, move || {
            READS.fetch_add(1, Ordering::Relaxed);
            task(again)
        })
    };
    let run = |tasks| {
        let entrants = vec![entrant("one", undecided), entrant("other", undecided)];
        pool.install(|| Study::new(tasks, entrants, Resampling::default()).run())
    };
    assert_eq!(run(vec![released(10, 10), released(20, 20)]).unwrap().records.len(), 20);
    assert_eq!(READS.load(Ordering::Relaxed), 2);
    assert!(run(vec![released(30, 31)]).unwrap_err().to_string().contains("has changed"));
}
