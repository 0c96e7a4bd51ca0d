//! Chooses the tests that suit a table of scores, and runs them.

mod findings;
mod options;

use tree_core::Result;
use tree_eval::Measure;

pub use self::findings::{Analysis, Pair, PairTest, Standing, TooFewSets};
pub use self::options::Options;
use crate::score_table::{Cell, ScoreTable};
use crate::stats::{self, Friedman, MeanDifference, Nemenyi, Odds, SignedRankPosterior, Wilcoxon};

/// With more learners than this, all pairs are still tested, but only those of the leader are described.
pub(crate) const MOST_FULLY_PAIRED: usize = 20;

impl Analysis {
    /// Everything but the verdict.
    pub(crate) fn of_tests(scores: &ScoreTable, options: Options) -> Result<Self> {
        options.check()?;
        options.check_control(scores.control.is_some())?;
        let sets = scores.ranked_sets();
        let has_common_scale = match scores.has_units {
            true => scores.uses_ratios(&sets),
            false => scores.measure == Measure::R2.name() || scores.values().all(|score| score.abs() <= 1.0),
        };
        let mut analysis = Self {
            measure: scores.measure.clone(),
            alpha: options.alpha,
            rope: options.rope.or(has_common_scale.then_some(0.01)),
            control: scores.control.map(|column| scores.learners[column].clone()),
            datasets: sets.iter().map(|&set| scores.datasets[set].clone()).collect(),
            standings: standings(scores),
            friedman: Friedman::test(&contested_merits(scores)).filter(|_| scores.control.is_none()),
            critical_difference: None,
            test: PairTest::CorrectedT,
            pairs: Vec::new(),
            too_few_sets: None,
            verdict: Vec::new(),
        };
        match sets[..] {
            [set] => analysis.compare_folds(scores, set),
            [_, _, ..] if scores.learners.len() > 1 => analysis.compare_sets(scores, &sets, options),
            _ => {}
        }
        analysis.correct(scores);
        Ok(analysis)
    }

    /// The comparison of two learners, of which `first` is the control or has the better rank.
    pub fn pair(&self, first: &str, second: &str) -> Option<&Pair> {
        self.pairs.iter().find(|pair| pair.first == first && pair.second == second)
    }

    /// The learners but a baseline that stands aside, best first.
    pub(crate) fn contenders(&self) -> Vec<&Standing> {
        self.standings.iter().filter(|standing| standing.contested_rank.is_some()).collect()
    }

    fn compare_sets(&mut self, scores: &ScoreTable, sets: &[usize], options: Options) {
        let nemenyi = Nemenyi { learners: self.contenders().len(), sets: sets.len() };
        let has_control = self.control.is_some();
        self.test = if options.nemenyi { PairTest::Nemenyi } else { PairTest::Wilcoxon };
        self.critical_difference = (!has_control).then(|| nemenyi.critical_difference(self.alpha));
        self.too_few_sets = TooFewSets::check(sets.len(), nemenyi.learners, has_control, options);

        let merits: Vec<Vec<f64>> = sets.iter().map(|&set| scores.merits(set)).collect();
        let posterior = self.rope.map(|rope| (SignedRankPosterior::new(sets.len()), rope));
        let column = |column| Some(merits.iter().map(|row: &Vec<f64>| row[column]).collect());
        self.compare_pairs(
            &(0..scores.learners.len()).map(column).collect::<Vec<_>>(),
            |differences, distance| {
                let wilcoxon = Wilcoxon::test(differences);
                let by_nemenyi = distance.filter(|_| options.nemenyi);
                Some(
                    by_nemenyi.map_or((wilcoxon.p, wilcoxon.signed_rank_sum), |lead| (nemenyi.p(lead), lead)),
                )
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
            |differences, _| Some((test(differences)?.p(), differences.iter().sum())),
            |differences| test(differences).map(|test| (test.clone(), rope.map(|rope| test.odds(rope)))),
        );
    }

    /// `test` gets a pair's differences and distance in rank (the baseline's pairs have none), and gives a p-value and a number that is
    /// positive if the first learner is ahead. `describe` gets the differences where neither failed.
    fn compare_pairs(
        &mut self,
        columns: &[Option<Vec<f64>>],
        test: impl Fn(&[f64], Option<f64>) -> Option<(f64, f64)>,
        describe: impl Fn(&[f64]) -> Option<(MeanDifference, Option<Odds>)>,
    ) {
        let mut order: Vec<&Standing> = self.standings.iter().collect();
        order.sort_by_key(|standing| Some(&standing.learner) != self.control.as_ref());
        let n_firsts = if self.control.is_some() { 1 } else { order.len() };
        for (place, &first) in order.iter().enumerate().take(n_firsts) {
            for &second in &order[place + 1..] {
                let distance = second.contested_rank.zip(first.contested_rank).map(|(a, b)| a - b);
                let (Some(a), Some(b)) = (&columns[first.column], &columns[second.column]) else { continue };
                let differences: Vec<f64> = a.iter().zip(b).map(|(&a, &b)| stats::difference(a, b)).collect();
                let Some((p, lead)) = test(&differences, distance) else {
                    continue;
                };
                let both_scored = (0..a.len()).filter(|&at| a[at].is_finite() && b[at].is_finite());
                let scored: Vec<f64> = both_scored.map(|at| differences[at]).collect();
                let wanted = place == 0 || columns.len() <= MOST_FULLY_PAIRED;
                let (mean, odds) = wanted.then(|| describe(&scored)).flatten().unzip();
                self.pairs.push(Pair {
                    first: first.learner.clone(),
                    second: second.learner.clone(),
                    wins_ties_losses: stats::signs(&differences),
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
    }

    /// Corrects the p-values, and keeps only the winners that remain significant. The baseline's pairs are a family
    /// of their own, so that beating it costs the comparisons of interest nothing.
    fn correct(&mut self, scores: &ScoreTable) {
        let baseline = scores.side_baseline().map(|column| &scores.learners[column]);
        let has_baseline =
            |pair: &&mut Pair| baseline.is_some_and(|name| [&pair.first, &pair.second].contains(&name));
        let (aside, main): (Vec<_>, Vec<_>) = self.pairs.iter_mut().partition(has_baseline);
        let overall_p = self.friedman.as_ref().map_or(0.0, |friedman| friedman.p);
        for (family, needs_holm, overall_p) in
            [(main, self.test != PairTest::Nemenyi, overall_p), (aside, true, 0.0)]
        {
            let raw: Vec<f64> = family.iter().map(|pair| pair.p).collect();
            for (pair, p) in family.into_iter().zip(if needs_holm { stats::holm(&raw) } else { raw }) {
                pair.adjusted_p = p;
                pair.winner.take_if(|_| p.max(overall_p) >= self.alpha);
            }
        }
    }
}

/// Per ranked data set, the merit of each learner but a baseline that stands aside.
fn contested_merits(scores: &ScoreTable) -> Vec<Vec<f64>> {
    let row = |set| {
        let mut merits = scores.merits(set);
        if let Some(baseline) = scores.side_baseline() {
            merits.remove(baseline);
        }
        merits
    };
    scores.ranked_sets().into_iter().map(row).collect()
}

/// The learners, best first.
pub(crate) fn standings(scores: &ScoreTable) -> Vec<Standing> {
    let sets = scores.ranked_sets();
    let mean_ranks = stats::mean_ranks(&sets.iter().map(|&set| scores.merits(set)).collect::<Vec<_>>());
    let contested = stats::mean_ranks(&contested_merits(scores));
    let standing = |column: usize| Standing {
        learner: scores.learners[column].clone(),
        mean_rank: mean_ranks[column],
        mean: scores.overall(column, &sets),
        column,
        contested_rank: match scores.side_baseline() {
            Some(baseline) if column == baseline => None,
            Some(baseline) if column > baseline => Some(contested[column - 1]),
            _ => Some(contested[column]),
        },
    };
    stats::ascending(&mean_ranks).into_iter().map(standing).collect()
}
