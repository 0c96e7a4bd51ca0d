//! Chooses the tests that suit a table of scores, and runs them.

use serde::Serialize;
use tree_core::{Error, Result};

use crate::stats::{self, Friedman, MeanDifference, Nemenyi, Odds, SignedRankPosterior, Wilcoxon};
use crate::{Cell, ScoreTable, verdict};

/// With more learners than this, all pairs are still tested, but only those of the leader are described.
pub(crate) const MOST_FULLY_PAIRED: usize = 20;

/// How to judge differences.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The accepted chance of any false alarm among all pairs.
    pub alpha: f64,
    /// The margin of practical equivalence. By default 0.01, and none if a score is outside -1 to 1.
    pub rope: Option<f64>,
    /// Compare pairs over many sets with Nemenyi's test, and not Wilcoxon's.
    pub nemenyi: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { alpha: 0.05, rope: None, nemenyi: false }
    }
}

impl Options {
    /// Refuses values out of range, which is worth doing before a long study.
    pub fn check(self) -> Result<()> {
        let Self { alpha, rope, .. } = self;
        if !(1e-6..=0.5).contains(&alpha) {
            return Err(Error::usage(format!(
                "alpha={alpha}: use a level from 0.000001 to 0.5, such as 0.05"
            )));
        }
        rope.map_or(Ok(()), |rope| Error::unless_non_negative("rope", rope))
    }
}

/// The test that compares two learners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PairTest {
    /// The corrected resampled t-test over the folds of one data set, with Holm's correction.
    CorrectedT,
    /// Wilcoxon's signed-rank test over data sets, with Holm's correction.
    Wilcoxon,
    /// Nemenyi's test of mean ranks.
    Nemenyi,
}

impl PairTest {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::CorrectedT => "corrected resampled t-test with Holm's correction",
            Self::Wilcoxon => "Wilcoxon signed-rank test with Holm's correction",
            Self::Nemenyi => "Nemenyi test",
        }
    }
}

/// How one learner did over the ranked data sets.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub learner: String,
    /// Its mean rank, from 1 for the best. On a set where a fit failed, it ranks last.
    pub mean_rank: f64,
    /// Its mean score, unless a fit failed.
    pub mean: Option<f64>,
    /// Its position in the table.
    #[serde(skip)]
    pub(crate) column: usize,
}

/// Two learners compared, over data sets or over the folds of one. Everything is from `first`'s side.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pair {
    /// The learner with the better rank.
    pub first: String,
    /// The other.
    pub second: String,
    /// How often `first` won, tied and lost.
    pub wins_ties_losses: [usize; 3],
    /// The p-value of this pair alone.
    pub p: f64,
    /// The p-value corrected for the number of pairs.
    pub adjusted_p: f64,
    /// The better learner, if the difference is significant.
    pub winner: Option<String>,
    /// By how much `first` is better on average, where neither failed.
    pub advantage: Option<f64>,
    /// The confidence interval of `advantage`, at level `1 - alpha`.
    pub interval: Option<[f64; 2]>,
    /// `advantage` in standard deviations of the differences.
    pub effect_size: Option<f64>,
    /// The Bayesian probabilities that `first` is better, equivalent or worse.
    pub odds: Option<Odds>,
}

/// Why no pair can be significant, whatever the scores.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TooFewSets {
    /// The smallest corrected p-value within reach.
    pub smallest_p: f64,
    /// The least number of data sets that could show a difference.
    pub needed: usize,
}

/// Ranks, tests and a verdict for one measure.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The measure that was compared.
    pub measure: String,
    /// The level of the tests.
    pub alpha: f64,
    /// The margin of practical equivalence.
    pub rope: Option<f64>,
    /// The data sets that were ranked: those on which no result is missing.
    pub datasets: Vec<String>,
    /// The learners, best first; none if no data set was ranked.
    pub standings: Vec<Standing>,
    /// The test of all learners at once. If it finds nothing, no pair has a winner.
    pub friedman: Option<Friedman>,
    /// Nemenyi's critical difference between mean ranks.
    pub critical_difference: Option<f64>,
    /// The test behind `pairs`.
    pub test: PairTest,
    /// The pairs of learners, in the order of `standings`.
    pub pairs: Vec<Pair>,
    /// Present if there are several data sets, but too few for `test`.
    pub too_few_sets: Option<TooFewSets>,
    /// The conclusion in plain sentences.
    pub verdict: Vec<String>,
}

impl Analysis {
    /// Compares the learners over data sets or, if there is only one, over its folds.
    pub fn new(scores: &ScoreTable, options: Options) -> Result<Self> {
        let Options { alpha, rope, nemenyi } = options;
        options.check()?;
        let rope = rope.or(scores.values().all(|score| score.abs() <= 1.0).then_some(0.01));
        let sets = scores.ranked_sets();
        let merits: Vec<Vec<f64>> = sets.iter().map(|&set| scores.merits(set)).collect();
        let mut analysis = Self {
            measure: scores.measure.clone(),
            alpha,
            rope,
            datasets: sets.iter().map(|&set| scores.datasets[set].clone()).collect(),
            standings: standings(scores),
            friedman: Friedman::test(&merits),
            critical_difference: None,
            test: PairTest::CorrectedT,
            pairs: Vec::new(),
            too_few_sets: None,
            verdict: Vec::new(),
        };
        match sets[..] {
            [set] => analysis.compare_folds(scores, set),
            [_, _, ..] if scores.learners.len() > 1 => analysis.compare_sets(&merits, nemenyi),
            _ => {}
        }
        analysis.verdict = verdict::sentences(&analysis, scores);
        Ok(analysis)
    }

    /// The comparison of two learners, of which `first` has the better rank.
    pub fn pair(&self, first: &str, second: &str) -> Option<&Pair> {
        self.pairs.iter().find(|pair| pair.first == first && pair.second == second)
    }

    fn compare_sets(&mut self, merits: &[Vec<f64>], by_nemenyi: bool) {
        let (sets, learners) = (merits.len(), self.standings.len());
        let nemenyi = Nemenyi { learners, sets };
        self.test = if by_nemenyi { PairTest::Nemenyi } else { PairTest::Wilcoxon };
        self.critical_difference = Some(nemenyi.critical_difference(self.alpha));
        let smallest_p = |sets| match by_nemenyi {
            true => Nemenyi { learners, sets }.p((learners - 1) as f64),
            false => (Wilcoxon::smallest_p(sets) * (learners * (learners - 1) / 2) as f64).min(1.0),
        };
        let needed = (sets..).find(|&sets| smallest_p(sets) < self.alpha).filter(|&needed| needed > sets);
        self.too_few_sets = needed.map(|needed| TooFewSets { smallest_p: smallest_p(sets), needed });

        let posterior = self.rope.map(|rope| (SignedRankPosterior::new(sets), rope));
        let columns = (0..learners).map(|column| Some(merits.iter().map(|row| row[column]).collect()));
        self.compare_pairs(
            &columns.collect::<Vec<_>>(),
            |differences, distance| {
                let wilcoxon = Wilcoxon::test(differences);
                Some(if by_nemenyi {
                    (nemenyi.p(distance), 1.0)
                } else {
                    (wilcoxon.p, wilcoxon.signed_rank_sum)
                })
            },
            |scored| {
                let odds = posterior.as_ref().map(|(posterior, rope)| posterior.odds(scored, *rope));
                Some((MeanDifference::new(scored, 0.0)?, odds))
            },
        );
    }

    fn compare_folds(&mut self, scores: &ScoreTable, set: usize) {
        let merits = |cell: &Cell| {
            cell.mean().map(|_| cell.folds().iter().map(|&score| scores.merit(score)).collect())
        };
        let columns: Vec<Option<Vec<f64>>> = scores.cells[set].iter().map(merits).collect();
        let size = columns.iter().flatten().flatten().fold(0.0, |size, merit| merit.abs().max(size));
        let test = |differences: &[f64]| {
            Some(MeanDifference::new(differences, scores.overlaps[set])?.or_deviation(0.01 * size))
        };
        let rope = self.rope;
        self.compare_pairs(
            &columns,
            |differences, _| Some((test(differences)?.p(), 1.0)),
            |differences| test(differences).map(|test| (test.clone(), rope.map(|rope| test.odds(rope)))),
        );
    }

    /// `test` gets a pair's differences and distance in rank, and gives a p-value and a number that is
    /// positive if the first learner is ahead. `describe` gets the differences where neither failed.
    fn compare_pairs(
        &mut self,
        columns: &[Option<Vec<f64>>],
        test: impl Fn(&[f64], f64) -> Option<(f64, f64)>,
        describe: impl Fn(&[f64]) -> Option<(MeanDifference, Option<Odds>)>,
    ) {
        for (place, first) in self.standings.iter().enumerate() {
            for second in &self.standings[place + 1..] {
                let (Some(a), Some(b)) = (&columns[first.column], &columns[second.column]) else { continue };
                let differences: Vec<f64> = a.iter().zip(b).map(|(&a, &b)| stats::difference(a, b)).collect();
                let Some((p, lead)) = test(&differences, second.mean_rank - first.mean_rank) else {
                    continue;
                };
                let both_scored = (0..a.len()).filter(|&at| a[at].is_finite() && b[at].is_finite());
                let scored: Vec<f64> = both_scored.map(|at| differences[at]).collect();
                let wanted = place == 0 || columns.len() <= MOST_FULLY_PAIRED;
                let (mean, odds) = wanted.then(|| describe(&scored)).flatten().unzip();
                let count =
                    |side: fn(&f64, &f64) -> bool| differences.iter().filter(|d| side(d, &0.0)).count();
                self.pairs.push(Pair {
                    first: first.learner.clone(),
                    second: second.learner.clone(),
                    wins_ties_losses: [count(f64::gt), count(f64::eq), count(f64::lt)],
                    p,
                    adjusted_p: p,
                    winner: Some(if lead > 0.0 { first } else { second }.learner.clone()),
                    advantage: stats::mean(&scored),
                    interval: mean.as_ref().map(|mean| mean.interval(self.alpha)),
                    effect_size: mean.and_then(|mean| mean.effect_size()),
                    odds: odds.flatten(),
                });
            }
        }
        if self.test != PairTest::Nemenyi {
            let adjusted = stats::holm(&self.pairs.iter().map(|pair| pair.p).collect::<Vec<_>>());
            self.pairs.iter_mut().zip(adjusted).for_each(|(pair, p)| pair.adjusted_p = p);
        }
        let overall_p = self.friedman.as_ref().map_or(0.0, |friedman| friedman.p);
        for pair in &mut self.pairs {
            pair.winner.take_if(|_| pair.adjusted_p.max(overall_p) >= self.alpha);
        }
    }
}

/// The learners, best first.
pub(crate) fn standings(scores: &ScoreTable) -> Vec<Standing> {
    let sets = scores.ranked_sets();
    let mean_ranks = stats::mean_ranks(&sets.iter().map(|&set| scores.merits(set)).collect::<Vec<_>>());
    let standing = |column: usize| {
        let mean = scores.means(column, &sets).as_deref().and_then(stats::mean);
        Standing { learner: scores.learners[column].clone(), mean_rank: mean_ranks[column], mean, column }
    };
    stats::ascending(&mean_ranks).into_iter().map(standing).collect()
}
