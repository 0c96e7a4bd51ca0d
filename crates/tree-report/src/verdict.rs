//! The conclusion of an analysis in plain sentences.

use crate::text::{count, list, number, p_value};
use crate::{Analysis, Cell, Pair, PairTest, ScoreTable};

pub(crate) fn sentences(analysis: &Analysis, scores: &ScoreTable) -> Vec<String> {
    let mut sentences = vec![lead(analysis, scores)];
    if analysis.standings.len() > 1 && scores.values().next().is_some() {
        sentences.extend(obstacle(analysis).map_or_else(|| findings(analysis), |obstacle| vec![obstacle]));
    }
    sentences.extend(caveats(scores));
    sentences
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
    let level = analysis.standings.iter().take_while(|other| other.mean_rank == best.mean_rank);
    let leaders: Vec<&str> = level.map(|standing| standing.learner.as_str()).collect();
    let (names, have) = (list(&leaders), if leaders.len() > 1 { "share" } else { "has" });
    let mean = best.mean.map_or("unknown".into(), |mean| number(mean, mean));
    match (&analysis.datasets[..], analysis.standings.len()) {
        (_, 1) => format!("The mean {measure} of {names} is {mean}. There is no other learner to compare."),
        ([set], _) => format!("On {set}, {names} {have} the best {measure} ({mean})."),
        (sets, _) => format!(
            "Over {} data sets, {names} {have} the best mean rank for {measure} ({:.2}).",
            sets.len(),
            best.mean_rank
        ),
    }
}

/// Why the tests could not have found a difference.
fn obstacle(analysis: &Analysis) -> Option<String> {
    let reason = match analysis.too_few_sets {
        Some(few) => format!(
            "with {} data sets and {} learners the smallest reachable p is {}, and it takes {} data sets \
             to get below {}",
            analysis.datasets.len(),
            analysis.standings.len(),
            p_value(few.smallest_p),
            few.needed,
            analysis.alpha
        ),
        None if analysis.pairs.is_empty() => "a test takes two learners with scores on several folds".into(),
        None => return None,
    };
    Some(format!("There is too little data to tell which learner is better: {reason}."))
}

/// How the leader compares with the others and, if it beats them all, how the runner-up does.
fn findings(analysis: &Analysis) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(friedman) = analysis.friedman.as_ref().filter(|friedman| friedman.p >= analysis.alpha) {
        sentences.push(format!(
            "Chance alone could give these ranks (Friedman test, p = {}).",
            p_value(friedman.p)
        ));
    }
    let test = format!(" ({}, p < {})", analysis.test.name(), analysis.alpha);
    sentences.extend(against_those_below(analysis, 0, &test));
    let leader = &analysis.standings[0].learner;
    let wins = analysis.pairs.iter().filter(|pair| pair.winner.as_ref() == Some(leader)).count();
    if analysis.standings.len() > 3 && wins + 1 == analysis.standings.len() {
        let next = &analysis.standings[1].learner;
        sentences.push(format!("Next comes {next}. {}", against_those_below(analysis, 1, "").join(" ")));
    }
    sentences
}

fn against_those_below(analysis: &Analysis, place: usize, test: &str) -> Vec<String> {
    let (learner, below) = (&analysis.standings[place].learner, analysis.standings.len() - place - 1);
    let rivals = |keep: &dyn Fn(&Pair) -> bool| {
        let pairs = analysis.pairs.iter().filter(|pair| pair.first == *learner && keep(pair));
        match &pairs.map(|pair| &pair.second).collect::<Vec<_>>()[..] {
            [] => None,
            all if all.len() == below && below > 2 => {
                Some(if place == 0 { "all the others" } else { "the rest" }.into())
            }
            names => Some(list(names)),
        }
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
        rivals(&|pair| pair.winner.as_ref() == Some(learner))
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
