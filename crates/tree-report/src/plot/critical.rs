//! The critical-difference diagram (Demšar 2006).

use std::ops::RangeInclusive;

use super::axis::{Scale, stack};
use super::canvas::{Anchor, Canvas, INK, Label, MARGIN, colour};
use crate::text::{capitalised, number};
use crate::{Analysis, PairTest, ScoreTable, Standing};

const WIDTH: f64 = 400.0;
const BAR_PITCH: f64 = 9.0;

/// Learners along an axis of mean rank (for one data set, of mean score), joined where no test tells them
/// apart.
pub fn critical_difference(analysis: &Analysis, scores: &ScoreTable) -> Option<String> {
    analysis.pairs.first()?;
    let by_rank = analysis.test != PairTest::CorrectedT;
    let value = |standing: &Standing| if by_rank { Some(standing.mean_rank) } else { standing.mean };
    let placed: Vec<(&Standing, f64)> =
        analysis.standings.iter().filter_map(|standing| Some((standing, value(standing)?))).collect();
    let by_score = Scale::linear(placed.iter().map(|learner| learner.1), 6);
    let (scale, title) = match (by_rank, scores.higher_is_better) {
        (true, _) => (Scale::ranks(placed.len()), "Mean rank".to_owned()),
        (false, true) => (by_score.reversed(), capitalised(scores.title())),
        (false, false) => (by_score, capitalised(scores.title())),
    };
    let label = |&(standing, value): &(&Standing, f64)| {
        let value = if by_rank { format!("{value:.2}") } else { number(value, value) };
        Label::wrapped(&format!("{} ({value})", standing.learner), 32)
    };
    let mut better: Vec<Label> = placed.iter().map(label).collect();
    let worse: Vec<Label> = better.drain(placed.len().div_ceil(2)..).rev().collect();
    let left = MARGIN + Label::widest(&better) + 20.0;
    let x = |value: f64| left + WIDTH * scale.share(value);

    let mut canvas = Canvas::default();
    let title = Label::wrapped(&title, 50);
    canvas.label((left + WIDTH / 2.0, MARGIN + title.height / 2.0), Anchor::Middle, &title);
    let axis = MARGIN + title.height + 28.0;
    canvas.line(&[(left, axis), (left + WIDTH, axis)], INK, 1.0);
    for (share, text) in scale.ticks() {
        canvas.line(&[(left + WIDTH * share, axis - 5.0), (left + WIDTH * share, axis)], INK, 1.0);
        canvas.text((left + WIDTH * share, axis - 14.0), Anchor::Middle, text);
    }

    let cliques = cliques(analysis, &placed);
    let top = axis + 12.0 + BAR_PITCH * cliques.len() as f64;
    let mut bottom = top;
    for (labels, is_left) in [(&better, true), (&worse, false)] {
        let (rows, end) = stack(labels, top, 22.0);
        bottom = bottom.max(end);
        let (edge, gap, anchor) = if is_left {
            (left - 14.0, -6.0, Anchor::End)
        } else {
            (left + WIDTH + 14.0, 6.0, Anchor::Start)
        };
        for (index, (label, y)) in labels.iter().zip(rows).enumerate() {
            let (standing, value) = placed[if is_left { index } else { placed.len() - 1 - index }];
            canvas.line(&[(x(value), axis), (x(value), y), (edge, y)], colour(standing.column), 1.5);
            canvas.marker((x(value), axis), standing.column);
            canvas.label((edge + gap, y), anchor, label);
        }
    }
    for (index, clique) in cliques.iter().enumerate() {
        let y = axis + 14.0 + BAR_PITCH * index as f64;
        canvas.line(
            &[(x(placed[*clique.start()].1) - 4.0, y), (x(placed[*clique.end()].1) + 4.0, y)],
            INK,
            4.0,
        );
    }
    if let Some(distance) = analysis.critical_difference.filter(|_| analysis.test == PairTest::Nemenyi) {
        let (y, end) = (bottom + 12.0, x(1.0 + distance));
        canvas.line(&[(left, y - 4.0), (left, y), (end, y), (end, y - 4.0)], INK, 1.0);
        canvas.text((left, y + 12.0), Anchor::Start, &format!("Critical difference: {distance:.2}"));
        bottom += 32.0;
    }
    Some(canvas.finish("Critical-difference diagram", (left + WIDTH + 20.0 + Label::widest(&worse), bottom)))
}

/// The longest runs of neighbours among which no pair has a winner.
fn cliques(analysis: &Analysis, placed: &[(&Standing, f64)]) -> Vec<RangeInclusive<usize>> {
    let place = |learner: &str| placed.iter().position(|other| other.0.learner == learner);
    let mut reach = vec![placed.len() - 1; placed.len()];
    for pair in analysis.pairs.iter().filter(|pair| pair.winner.is_some()) {
        if let (Some(first), Some(second)) = (place(&pair.first), place(&pair.second)) {
            reach[..=first].iter_mut().for_each(|end| *end = (*end).min(second - 1));
        }
    }
    let is_new = |&start: &usize| reach[start] > start && (start == 0 || reach[start] > reach[start - 1]);
    (0..placed.len()).filter(is_new).map(|start| start..=reach[start]).collect()
}
