//! The critical-difference diagram (Demšar 2006).

use super::axis::{Scale, stack};
use super::canvas::{Anchor, Canvas, Drawing, INK, Label, MARGIN, colour};
use crate::analysis::{Analysis, PairTest, Standing};
use crate::score_table::ScoreTable;
use crate::text::{capitalised, letter, number};

const WIDTH: f64 = 400.0;
const BAR_PITCH: f64 = 15.0;

/// Learners along an axis of mean rank (for one data set, of mean score), joined where no test tells them
/// apart. `subject` names the measure and the data.
pub fn critical_difference(analysis: &Analysis, scores: &ScoreTable, subject: &str) -> Option<Drawing> {
    // Where each learner stands. Nemenyi's test ranks them without the baseline.
    analysis.pairs.first()?;
    let value = |standing: &Standing| match analysis.test {
        PairTest::CorrectedT => standing.mean,
        PairTest::Wilcoxon => Some(standing.mean_rank),
        PairTest::Nemenyi => standing.contested_rank,
    };
    let mut placed: Vec<(&Standing, f64)> =
        analysis.standings.iter().filter_map(|standing| Some((standing, value(standing)?))).collect();
    let by_rank = analysis.test != PairTest::CorrectedT;
    let by_score = Scale::linear(placed.iter().map(|learner| learner.1), 6);
    let (scale, title) = match (by_rank, scores.higher_is_better) {
        (true, _) => (Scale::ranks(placed.len()), format!("Mean rank for {subject}")),
        (false, true) => (by_score.reversed(), capitalised(subject)),
        (false, false) => (by_score, capitalised(subject)),
    };
    placed.sort_by(|a, b| scale.share(a.1).total_cmp(&scale.share(b.1)));
    let groups = groups(analysis, &placed.iter().map(|own| &*own.0.learner).collect::<Vec<_>>());

    // The names, the better half on the left. Each is followed by the letters of its bars.
    let label = |(at, &(standing, value)): (usize, &(&Standing, f64))| {
        let value = if by_rank { format!("{value:.2}") } else { number(value, value) };
        let own = groups.iter().enumerate().filter(|(_, group)| group.contains(&at));
        let letters: String = own.map(|(index, _)| format!(" {}", letter(index).to_lowercase())).collect();
        Label::wrapped(&format!("{} ({value}){letters}", standing.learner), 32)
    };
    let mut better: Vec<Label> = placed.iter().enumerate().map(label).collect();
    let worse: Vec<Label> = better.drain(placed.len().div_ceil(2)..).rev().collect();
    let left = MARGIN + Label::widest(&better) + 32.0;
    let x = |value: f64| left + WIDTH * scale.share(value);

    // The axis.
    let mut canvas = Canvas::default();
    let heading = Label::wrapped(&title, 60);
    canvas.label((left + WIDTH / 2.0, MARGIN + heading.height / 2.0), Anchor::Middle, &heading);
    let axis = MARGIN + heading.height + 28.0;
    canvas.line(&[(left, axis), (left + WIDTH, axis)], INK, 1.0);
    for (share, text) in scale.ticks() {
        canvas.line(&[(left + WIDTH * share, axis - 5.0), (left + WIDTH * share, axis)], INK, 1.0);
        canvas.text((left + WIDTH * share, axis - 14.0), Anchor::Middle, text);
    }

    // A line from each learner's place to its name.
    let top = axis + 12.0 + BAR_PITCH * groups.len() as f64;
    let mut bottom = top;
    for (labels, edge, outward, anchor) in
        [(&better, left - 20.0, -12.0, Anchor::End), (&worse, left + WIDTH + 20.0, 12.0, Anchor::Start)]
    {
        let (rows, end) = stack(labels, top, 22.0);
        bottom = bottom.max(end);
        for (index, (label, y)) in labels.iter().zip(rows).enumerate() {
            let (standing, value) = placed[if outward < 0.0 { index } else { placed.len() - 1 - index }];
            canvas.line(&[(x(value), axis), (x(value), y), (edge, y)], colour(standing.column), 1.5);
            canvas.marker((edge, y), standing.column);
            canvas.label((edge + outward, y), anchor, label);
        }
    }

    // The bars. One that passes over a learner which is not in its group is dashed, with a knot at each member.
    for (index, group) in groups.iter().enumerate() {
        let (y, [first, last]) = (axis + 14.0 + BAR_PITCH * index as f64, [group[0], group[group.len() - 1]]);
        let ends = [(x(placed[first].1) - 3.0, y), (x(placed[last].1) + 3.0, y)];
        canvas.text((ends[0].0 - 3.0, y), Anchor::End, &letter(index).to_lowercase());
        if last - first < group.len() {
            canvas.line(&ends, INK, 4.0);
            continue;
        }
        canvas.dashed(&ends, INK, 1.5);
        for centre in group.iter().map(|&member| x(placed[member].1)) {
            canvas.line(&[(centre - 3.0, y), (centre + 3.0, y)], INK, 7.0);
        }
    }
    if let Some(distance) = analysis.critical_difference.filter(|_| analysis.test == PairTest::Nemenyi) {
        let (y, end) = (bottom + 12.0, x(1.0 + distance));
        canvas.line(&[(left, y - 4.0), (left, y), (end, y), (end, y - 4.0)], INK, 1.0);
        canvas.text((left, y + 12.0), Anchor::Start, &format!("Critical difference: {distance:.2}"));
        bottom += 32.0;
    }
    let corner = (left + WIDTH + 32.0 + Label::widest(&worse), bottom);
    let corner = canvas.paragraph(corner, &legend(analysis, placed.len() < analysis.standings.len()));
    Some(canvas.finish(&format!("Critical-difference diagram of {subject}"), corner))
}

fn legend(analysis: &Analysis, omits_some: bool) -> String {
    let test = format!("the {} at level {}", analysis.test.name(), analysis.alpha);
    let bars = match &analysis.control {
        Some(control) => format!(
            "The bar and its letter mark the learners that {test} cannot tell from {control}. Other pairs were not tested."
        ),
        None => format!("Learners that share a bar, and its letter, cannot be told apart by {test}."),
    };
    let omitted = match analysis.test {
        _ if !omits_some => "",
        PairTest::Nemenyi => " The baseline is left out of these ranks.",
        _ => " Learners with a failed fit are left out.",
    };
    format!("The best is on the left. {bars}{omitted}")
}

/// Groups of positions in `learners`, such that two share a group if and only if the tests did not tell them
/// apart. With a control, the one group is the control and those that were not told from it.
fn groups(analysis: &Analysis, learners: &[&str]) -> Vec<Vec<usize>> {
    let n = learners.len();
    let place = |name: &str| learners.iter().position(|own| *own == name);
    let mut alike = vec![vec![true; n]; n];
    for pair in analysis.pairs.iter().filter(|pair| pair.winner.is_some()) {
        if let (Some(first), Some(second)) = (place(&pair.first), place(&pair.second)) {
            (alike[first][second], alike[second][first]) = (false, false);
        }
    }
    if let Some(control) = &analysis.control {
        let group = place(control).map(|control| (0..n).filter(|&at| alike[control][at]).collect::<Vec<_>>());
        return group.filter(|group| group.len() > 1).into_iter().collect();
    }

    // Each pair that no group holds yet starts one, which takes in all that it can: first the learners after it.
    let mut groups = Vec::new();
    let mut joined = vec![vec![false; n]; n];
    for (first, second) in (0..n).flat_map(|first| (first + 1..n).map(move |second| (first, second))) {
        if !alike[first][second] || joined[first][second] {
            continue;
        }
        let mut group = vec![first, second];
        for other in (first + 1..n).chain((0..first).rev()).filter(|&other| other != second) {
            if group.iter().all(|&member| alike[member][other]) {
                group.push(other);
            }
        }
        group.iter().for_each(|&a| group.iter().for_each(|&b| joined[a][b] = true));
        group.sort_unstable();
        groups.push(group);
    }
    groups
}
