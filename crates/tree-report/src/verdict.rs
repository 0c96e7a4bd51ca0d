//! The conclusion of an analysis in plain sentences.

use tree_core::Result;
use tree_eval::results::{DatasetInfo, Manifest};

use crate::analysis::{Analysis, Options, Pair, PairTest, Standing, TooFewSets};
use crate::division::divisions;
use crate::score_table::{Cell, ScoreTable};
use crate::text::{count, list, number, p_value};

const ALL_OTHERS: &str = "all the others";

impl Analysis {
    /// Compares the learners over data sets or, if there is only one, over its folds.
    pub fn new(scores: &ScoreTable, options: Options) -> Result<Self> {
        let analysis = Self::of_tests(scores, options)?;
        let mut verdict = vec![lead(&analysis, scores)];
        if analysis.standings.len() > 1 && scores.values().next().is_some() {
            verdict
                .extend(obstacle(&analysis).map_or_else(|| findings(&analysis), |obstacle| vec![obstacle]));
            verdict.extend(against_baseline(&analysis, scores));
        }
        verdict.extend(caveats(scores));
        Ok(Self { verdict, ..analysis })
    }
}

/// Says, before a study is run, where no scores at all could give a significant difference.
pub fn outlook(manifest: &Manifest, options: Options) -> Result<Vec<String>> {
    options.check_control(manifest.control.is_some())?;
    let mut warnings = Vec::new();
    for division in divisions(manifest) {
        let Manifest { datasets, learners, control, .. } = &division.manifest;
        let control = learners.iter().find(|own| control.as_ref().is_some_and(|name| own.is_named(name)));
        let is_aside = learners.len() > 2 && control.is_none_or(|own| !own.baseline);
        let n_learners = learners.len() - usize::from(is_aside && learners.iter().any(|own| own.baseline));
        let reason = match &datasets[..] {
            _ if n_learners < 2 => None,
            [DatasetInfo { repeats: 1, folds: 1, .. }] => {
                Some("one split of one data set allows no test".into())
            }
            [_] => None,
            sets => TooFewSets::check(sets.len(), n_learners, control.is_some(), options).map(|few| {
                let remedy =
                    if control.is_none() && n_learners > 2 { "; --control NAME needs fewer" } else { "" };
                shortfall(sets.len(), n_learners, few, options.alpha) + remedy
            }),
        };
        let has_both = manifest.task_kinds().len() > 1;
        let subject = if has_both { format!("{} in this study", division.task) } else { "this study".into() };
        warnings.extend(reason.map(|reason| format!("{subject} cannot reach significance: {reason}")));
    }
    warnings.dedup();
    Ok(warnings)
}

fn shortfall(sets: usize, learners: usize, few: TooFewSets, alpha: f64) -> String {
    format!(
        "with {sets} data sets and {learners} learners the smallest reachable p is {}, and it takes {} data sets \
         to get below {alpha}",
        p_value(few.smallest_p),
        few.needed
    )
}

/// The names of those at the head of `standings` that have exactly the same rank.
fn tied<'a>(standings: impl IntoIterator<Item = &'a Standing>) -> Vec<&'a str> {
    let standings: Vec<&Standing> = standings.into_iter().collect();
    let level = standings.iter().take_while(|other| other.mean_rank == standings[0].mean_rank);
    level.map(|standing| standing.learner.as_str()).collect()
}

/// Who is ahead.
fn lead(analysis: &Analysis, scores: &ScoreTable) -> String {
    let Some(best) = analysis.standings.first() else {
        return "There is too little data to tell: no data set has all the results of every learner.".into();
    };
    if scores.values().next().is_none() {
        return "There is too little data to tell: no fit gave a score.".into();
    }
    let measure = scores.title();
    let leaders = tied(&analysis.standings);
    let (names, have) = (list(&leaders), if leaders.len() > 1 { "share" } else { "has" });
    let value = |standing: &Standing| match standing.mean {
        _ if analysis.datasets.len() > 1 => format!("{:.2}", standing.mean_rank),
        mean => mean.map_or("unknown".into(), |mean| number(mean, mean)),
    };
    let (place, what) = match &analysis.datasets[..] {
        [set] => (format!("On {set}"), measure.to_owned()),
        sets => (format!("Over {} data sets", sets.len()), format!("mean rank for {measure}")),
    };
    let trailing_control =
        analysis.standings[leaders.len()..].iter().find(|own| Some(own.column) == scores.control);
    if analysis.standings.len() == 1 {
        let mean = best.mean.filter(|_| !scores.uses_ratios(&scores.ranked_sets()));
        let mean = mean.map(|mean| format!("The mean {measure} of {names} is {}. ", number(mean, mean)));
        format!("{}There is no other learner to compare.", mean.unwrap_or_default())
    } else if let Some(control) = trailing_control {
        let ahead = analysis.standings.iter().filter(|other| other.mean_rank < control.mean_rank).count();
        format!(
            "{place}, {} is number {} of {} by {what} ({}); {names} {have} the best ({}).",
            control.learner,
            ahead + 1,
            analysis.standings.len(),
            value(control),
            value(best)
        )
    } else {
        format!("{place}, {names} {have} the best {what} ({}).", value(best))
    }
}

/// Why the tests could not have found a difference.
fn obstacle(analysis: &Analysis) -> Option<String> {
    let reason = match analysis.too_few_sets {
        Some(few) => shortfall(analysis.datasets.len(), analysis.contenders().len(), few, analysis.alpha),
        None if analysis.pairs.is_empty() => "a test takes two learners with scores on several folds".into(),
        None => return None,
    };
    Some(format!("There is too little data to tell which learner is better: {reason}."))
}

/// How the control or the leader compares with the others and, if the leader beats them all, how the next do.
fn findings(analysis: &Analysis) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(friedman) = analysis.friedman.as_ref().filter(|friedman| friedman.p >= analysis.alpha) {
        sentences.push(format!(
            "Chance alone could give these ranks (Friedman test, p = {}).",
            p_value(friedman.p)
        ));
    }
    let test = format!(" ({}, p < {})", analysis.test.name(), analysis.alpha);
    let contenders = analysis.contenders();
    let subject = analysis.control.as_ref().unwrap_or(&contenders[0].learner);
    sentences.extend(against_rivals(analysis, subject, &test));
    let beats = |other: &&Standing| {
        analysis.pair(subject, &other.learner).is_some_and(|pair| pair.winner.as_ref() == Some(subject))
    };
    if analysis.control.is_none() && contenders.len() > 2 && contenders[1..].iter().all(beats) {
        let next = tied(contenders[1..].iter().copied());
        let lead = match next[..] {
            [only] => format!("Next comes {only}."),
            _ => format!("Next come {}, with the same rank.", list(&next)),
        };
        let findings = next.iter().flat_map(|learner| against_rivals(analysis, learner, ""));
        sentences.push([lead].into_iter().chain(findings).collect::<Vec<_>>().join(" "));
    }
    sentences
}

/// Who has been shown to beat the baseline; or, if most have, who has not.
fn against_baseline(analysis: &Analysis, scores: &ScoreTable) -> Option<String> {
    let baseline = &scores.learners[scores.side_baseline()?];
    let (mut better, mut others) = (Vec::new(), Vec::new());
    for pair in analysis.pairs.iter().filter(|pair| [&pair.first, &pair.second].contains(&baseline)) {
        let rival = if pair.first == *baseline { &pair.second } else { &pair.first };
        if pair.winner.as_ref() == Some(rival) { &mut better } else { &mut others }.push(rival);
    }
    let finding = match (better.len(), others.len()) {
        (0, 0) => return None,
        // The verdict has said already that nothing could be found.
        (0, _) if analysis.too_few_sets.is_some() => return None,
        (0, 2..) => "find no learner".into(),
        (0, _) => format!("do not find {}", list(&others)),
        (2.., 0) if better.len() == analysis.contenders().len() => "find every learner".into(),
        (many, few @ 1..) if many > few => format!("find all but {}", list(&others)),
        _ => format!("find {}", list(&better)),
    };
    Some(format!("The tests {finding} significantly better than the baseline, {baseline}."))
}

/// How `learner` compares with the contenders below it or, if it is the control, with all the others.
fn against_rivals(analysis: &Analysis, learner: &str, test: &str) -> Vec<String> {
    let contenders = analysis.contenders();
    let is_own =
        |pair: &&Pair| pair.first == learner && contenders.iter().any(|own| own.learner == pair.second);
    let pairs: Vec<&Pair> = analysis.pairs.iter().filter(is_own).collect();
    let rivals = |keep: &dyn Fn(&Pair) -> bool| match &pairs
        .iter()
        .filter(|pair| keep(pair))
        .map(|pair| &pair.second)
        .collect::<Vec<_>>()[..]
    {
        [] => None,
        all if all.len() > 2 && all.len() + 1 == contenders.len() => Some(ALL_OTHERS.into()),
        all if all.len() > 2 && all.len() == pairs.len() && test.is_empty() => Some("the rest".into()),
        names => Some(list(names)),
    };
    let certainty = 1.0 - analysis.alpha;
    // Scores that never differ have no spread, so on a few rows they would seem equivalent for certain.
    let level = |pair: &Pair| matches!(pair.wins_ties_losses, [0, _, 0]);
    let same = |pair: &Pair| !level(pair) && pair.odds.is_some_and(|odds| odds.equivalent >= certainty);
    let (unit, remedy) = match analysis.test {
        PairTest::CorrectedT => ("fold", "rows or repeats"),
        _ => ("data set", "data sets"),
    };
    let sentences = [
        rivals(&|pair| pair.winner.as_deref() == Some(learner))
            .map(|names| format!("The tests find {learner} significantly better than {names}{test}.")),
        rivals(&|pair| pair.winner.as_ref() == Some(&pair.second))
            .map(|names| format!("Head to head, {learner} is significantly worse than {names}{test}.")),
        rivals(&level).map(|names| format!("On every {unit}, {learner} ties with {names}.")),
        rivals(&same).zip(analysis.rope).map(|(names, rope)| {
            format!(
                "In practice {learner} is equivalent to {names}: within {rope}, with probability \
                 {certainty} or more."
            )
        }),
        rivals(&|pair| pair.winner.is_none() && !same(pair) && !level(pair)).map(|names| {
            let names = if names == ALL_OTHERS { "any of the others" } else { &names };
            format!(
                "There is too little data to tell {learner} from {names}. That does not make them \
                 equal; more {remedy} may settle it."
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

/// Failed fits and missing results.
fn caveats(scores: &ScoreTable) -> Vec<String> {
    let sets = scores.datasets.len();
    let failures = scores.learners.iter().enumerate().filter_map(|(column, learner)| {
        let failed = (0..sets).filter(|&set| scores.cells[set][column] == Cell::Failed).count();
        (failed > 0).then(|| format!("{learner} on {}", count(failed, "data set")))
    });
    let failures: Vec<String> = failures.collect();
    let left_out: Vec<&String> = scores
        .datasets
        .iter()
        .zip(&scores.cells)
        .filter(|set| set.1.contains(&Cell::Missing))
        .map(|set| set.0)
        .collect();
    let caveats = [
        (!failures.is_empty())
            .then(|| format!("Fits failed for {}; a learner ranks last where it failed.", list(&failures))),
        (!left_out.is_empty() && left_out.len() < sets)
            .then(|| format!("Ranks and tests leave out {}, where results are missing.", list(&left_out))),
    ];
    caveats.into_iter().flatten().collect()
}
