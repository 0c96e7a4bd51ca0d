//! What each figure of a report shows and says, and the names of their files.

use std::collections::BTreeSet;

use tree_eval::measures::MOST_CLASSES_KEPT;

use crate::analysis::Standing;
use crate::diagnostics::Diagnostics;
use crate::part::Part;
use crate::plot::{self, Drawing, Series, Tradeoff};
use crate::sizes::Sizes;
use crate::stats::median;
use crate::text::{capitalised, count, list, number};

/// A drawing, and the name of its files without their endings.
pub(crate) struct Figure {
    pub stem: String,
    pub drawing: Drawing,
}

/// `stem`, followed by what sets a part of the report apart.
pub(crate) fn file_stem(stem: &str, part_name: &str) -> String {
    let words = part_name.split([',', ' ']).filter(|word| !word.is_empty());
    [stem].into_iter().chain(words).collect::<Vec<_>>().join("-")
}

pub(crate) fn critical_difference(part: &Part<'_>) -> Option<Figure> {
    let size = part.max_size().map(|size| format!(" at size {size}")).unwrap_or_default();
    let subject = format!("{} on {}{size}", part.scores.title(), part.data_in_words());
    let drawing = plot::critical_difference(&part.analysis, &part.scores, &subject)?;
    Some(Figure { stem: file_stem("critical-difference", part.name()), drawing })
}

/// The score against the size, unless [`size_curves`] shows that, and against the time of fitting.
pub(crate) fn tradeoffs(part: &Part<'_>) -> Vec<Figure> {
    let sets = part.scores.ranked_sets();
    let (title, _) = part.scores.overall_scale(&sets);
    let kinds = part.costs.iter().zip([("score-against-size", ""), ("score-against-time", " in seconds")]);
    let figures = kinds.skip(usize::from(part.max_size().is_some())).filter_map(|(costs, (stem, unit))| {
        let points = |standing: &Standing| {
            let cost = costs.means(standing.column, &sets).and_then(median);
            (standing.column, part.scores.learners[standing.column].as_str(), vec![(cost, standing.mean)])
        };
        let (series, left_out) = drawable(part.analysis.standings.iter().map(points), costs.title());
        series.first()?;
        let cost = costs.title();
        let caption =
            part.named(&format!("Mean {title} and median {cost} on {}.{left_out}", part.data_in_words()));
        let figure = Tradeoff {
            title: part.named(&format!("{} against {cost} on {}", capitalised(&title), part.data_in_words())),
            series,
            baseline: part.scores.baseline,
            control: part.scores.control,
            score_title: capitalised(&title),
            cost_title: &(capitalised(cost) + unit),
            ticks: Vec::new(),
            caption,
        };
        Some(Figure { stem: file_stem(stem, part.name()), drawing: figure.draw() })
    });
    figures.collect()
}

/// A curve per learner through the limits on size. One that has no limit is a point at the size that it had.
pub(crate) fn size_curves(sizes: &Sizes<'_>, task_name: &str) -> Option<Figure> {
    let limits: Vec<usize> = sizes.parts.iter().filter_map(Part::max_size).collect();
    let curves = sizes.curves.iter().enumerate().map(|(style, curve)| {
        let run = limits.iter().zip(&curve.points).filter(|(_, at)| at.was_run);
        let points = match curve.has_budget {
            true => run.map(|(&limit, at)| (Some(limit as f64), at.score)).collect(),
            false => run.map(|(_, at)| (at.size, at.score)).next_back().into_iter().collect(),
        };
        (style, curve.learner.as_str(), points)
    });
    let (series, left_out) = drawable(curves, "size");
    series.first()?;
    let data = if sizes.n_sets > 3 { count(sizes.n_sets, "data set") } else { sizes.main().data_in_words() };
    let has_no_limit = series.iter().any(|own| !sizes.curves[own.style].has_budget);
    let unlimited = if has_no_limit { " A learner without one stands at its median size." } else { "" };
    let figure = Tradeoff {
        title: format!("{} against the limit on size, on {data}", capitalised(&sizes.score_title)),
        series,
        baseline: sizes.main().scores.baseline,
        control: sizes.main().scores.control,
        score_title: capitalised(&sizes.score_title),
        cost_title: "Limit on size, in conditions",
        ticks: limits,
        caption: format!(
            "Mean {} on {data} at each limit on size.{unlimited}{}{left_out}",
            sizes.score_title,
            sizes.excess()
        ),
    };
    Some(Figure { stem: file_stem("score-against-size", task_name), drawing: figure.draw() })
}

/// A cost and a score, either of which may be unknown.
type Candidate = (Option<f64>, Option<f64>);

/// The points of each column that a logarithmic axis can show, and a sentence about the learners that lack some.
fn drawable<'a>(
    columns: impl Iterator<Item = (usize, &'a str, Vec<Candidate>)>,
    cost_title: &str,
) -> (Vec<Series<'a>>, String) {
    let (mut series, mut left_out) = (Vec::new(), Vec::new());
    for (style, learner, candidates) in columns {
        let checked = candidates.iter().map(|&candidate| match candidate {
            (_, None) if candidates.len() > 1 => Err("at sizes where a fit failed".to_owned()),
            (_, None) => Err("a fit failed".to_owned()),
            (None, _) => Err(format!("{cost_title} unknown")),
            (Some(cost), Some(score)) if cost <= 0.0 => {
                Err(format!("{} at {cost_title} 0", number(score, score)))
            }
            (Some(cost), Some(score)) => Ok((cost, score)),
        });
        left_out.extend(checked.clone().find_map(Result::err).map(|reason| format!("{learner} ({reason})")));
        let points: Vec<_> = checked.flatten().collect();
        if !points.is_empty() {
            series.push(Series { learner, style, points });
        }
    }
    (series, if left_out.is_empty() { String::new() } else { format!(" Not drawn: {}.", list(&left_out)) })
}

pub(crate) fn dataset(part: &Part<'_>, set: usize, diagnostics: &[Diagnostics], stem: String) -> Figure {
    let (scores, method) = (&part.scores, part.by_resampling([set]));
    let size = part.max_size().map(|size| format!(" at size {size}")).unwrap_or_default();
    let caption = format!("{}: {}{size}{method}", scores.datasets[set], scores.title());
    let panels = part.dataset(set).map_or(String::new(), |info| {
        let positive = info.positive.map(|class| class as usize).or((info.classes.len() == 2).then_some(1));
        match (info.classes.len(), positive) {
            (0, _) => " The small panels show a sample of test rows. A residual is the true less the predicted value.".into(),
            (classes, _) if classes > MOST_CLASSES_KEPT => " Calibration is that of the predicted class.".into(),
            (_, Some(class)) => format!(" Curves pool all test rows, and are for the class {}.", info.classes[class]),
            (_, None) => " Curves pool all test rows, and are means of each class against the rest. Calibration is \
                          that of the predicted class."
                .into(),
        }
    });
    let note = format!("Dots are folds, and the symbol is their mean.{panels}");
    Figure { stem, drawing: plot::dataset(scores, set, diagnostics, &caption, &note) }
}

/// A file name per data set that is safe on every system, and distinct also where letter case is ignored.
pub(crate) fn dataset_stems<'a>(datasets: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let file_name = |name: &String| {
        let plain =
            |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
        let stem: String = name.chars().take(60).map(plain).collect();
        let mut file = format!("set-{stem}");
        let mut copy = 1;
        while !taken.insert(file.clone()) {
            copy += 1;
            file = format!("set-{stem}-{copy}");
        }
        file
    };
    datasets.map(file_name).collect()
}
