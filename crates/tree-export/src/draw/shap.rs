//! Drawings of SHAP values: a waterfall for one row, and a beeswarm for many.

use tree_core::{Error, Result};

use super::canvas::{BAR, Dot, Drawing, LINE, MARGIN, PADDING, PLAIN, Patch, QUIET};
use super::cards::line;
use super::{HIGH, LOW, NO_ORDER, colour, shade};
use crate::explain::{Explanation, ShapSummary};
use crate::parts::Cell;
use crate::wording::{amount, counted, label, rough, signed};

const COLUMNS_SHOWN: usize = 12;
// Lengths in pixels.
const PLOT_WIDTH: usize = 440;
const ROW_HEIGHT: usize = 30;

/// A plot with a labelled row for each column, and numbers along its width.
struct Plot {
    drawing: Drawing,
    left: usize,
    top: usize,
    bottom: usize,
    low: f64,
    high: f64,
}

impl Plot {
    fn new(heading: &[String], labels: &[String], numbers: impl Iterator<Item = f64>) -> Self {
        let mut drawing = Drawing::default();
        let top = drawing.add_heading(heading);
        let left = MARGIN + labels.iter().map(|text| PLAIN.width(text)).max().unwrap_or(0) + 2 * PADDING;
        let (low, high) =
            numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)));
        let bottom = top + labels.len() * ROW_HEIGHT;
        (drawing.width, drawing.height) =
            (drawing.width.max(left + PLOT_WIDTH + MARGIN), bottom + 2 * LINE + MARGIN);
        let mut plot = Self { drawing, left, top, bottom, low, high };
        for (row, text) in labels.iter().enumerate() {
            plot.drawing.add_text(MARGIN, plot.middle(row) + BAR / 2, PLAIN, text);
        }
        plot
    }

    fn x(&self, number: f64) -> f64 {
        let along = if self.low < self.high { (number - self.low) / (self.high - self.low) } else { 0.5 };
        self.left as f64 + along * PLOT_WIDTH as f64
    }

    fn middle(&self, row: usize) -> usize {
        self.top + row * ROW_HEIGHT + ROW_HEIGHT / 2
    }

    /// A vertical line at `number`, from `top` to a caption on one of the two lines below the plot.
    fn mark(&mut self, number: f64, top: usize, caption: &str, caption_line: usize) {
        let (x, y) = (self.x(number), self.bottom + caption_line * LINE);
        self.drawing.branches.push(format!("M{x:.1} {top}V{}", self.bottom + 3));
        self.drawing.add_text((x as usize).saturating_sub(QUIET.width(caption) / 2), y, QUIET, caption);
    }
}

impl Explanation {
    /// Draws how the columns take the prediction from its base, as SVG.
    pub fn to_svg(&self) -> Result<String> {
        let contributions = self.contributions.as_ref().ok_or_else(|| {
            Error::model("this model has no exact SHAP values to draw; explain it as text or json")
        })?;
        let (shown, rest) = contributions.columns.split_at(contributions.columns.len().min(COLUMNS_SHOWN));
        let cell =
            |cell: &Cell| if let Cell::Category(name) = cell { name.clone() } else { cell.to_string() };
        let mut labels: Vec<_> =
            shown.iter().map(|own| line(&format!("{}: {}", own.column, cell(&own.value)))).collect();
        let mut pushes: Vec<_> = shown.iter().map(|own| own.shap).collect();
        if !rest.is_empty() {
            labels.push(counted(rest.len() as f64, "other column"));
            pushes.push(rest.iter().map(|own| own.shap).sum());
        }
        let mut stops = vec![contributions.base];
        pushes.iter().for_each(|push| stops.push(stops[stops.len() - 1] + push));

        let heading = [
            format!("{} predicts {}", self.learner, label(&self.prediction.to_string())),
            format!("Each bar is a column's SHAP value: how far it moves {}.", contributions.quantity),
        ];
        let mut plot = Plot::new(&heading, &labels, stops.iter().copied());
        for (row, (push, ends)) in pushes.into_iter().zip(stops.windows(2)).enumerate() {
            let (from, to, y) = (plot.x(ends[0]), plot.x(ends[1]), plot.middle(row));
            let (fill, tooltip) = (colour(if push < 0.0 { LOW } else { HIGH }, 1.0), signed(push));
            plot.drawing.add_text(plot.left + PLOT_WIDTH + 2 * PADDING, y + BAR / 2, PLAIN, &tooltip);
            let width = (to - from).abs().max(1.0);
            plot.drawing.patches.push(Patch { x: from.min(to), y: y - BAR / 2, width, fill, tooltip });
            plot.drawing.branches.push(format!("M{to:.1} {y}V{}", (y + ROW_HEIGHT).min(plot.bottom)));
        }
        plot.mark(contributions.base, plot.top, &format!("base {}", amount(contributions.base)), 1);
        plot.mark(contributions.total, plot.bottom, &format!("this row {}", amount(contributions.total)), 2);
        Ok(plot.drawing.finish())
    }
}

impl ShapSummary {
    /// Draws each row's SHAP value for the strongest columns, as SVG.
    pub fn to_svg(&self) -> String {
        let shown = &self.columns[..self.columns.len().min(COLUMNS_SHOWN)];
        let heading = [
            format!("{}: SHAP values of {}", self.learner, counted(self.rows as f64, "row")),
            format!("Each dot is a row, placed by how far the column moves {}.", self.quantity),
            "Blue is a low cell and orange a high one; grey is a category or a missing value.".to_owned(),
            match self.columns.len() {
                ..=COLUMNS_SHOWN => "In brackets is each column's mean absolute value.".to_owned(),
                all => format!(
                    "These are the strongest {COLUMNS_SHOWN} of {all} columns, each with its mean absolute value."
                ),
            },
        ];
        let labels: Vec<_> =
            shown.iter().map(|own| format!("{} ({})", line(&own.column), rough(own.mean_absolute))).collect();
        let values = shown.iter().flat_map(|own| &own.points).map(|point| point.1);
        let mut plot = Plot::new(&heading, &labels, values.chain([0.0]));
        shown.iter().enumerate().for_each(|(row, own)| plot.add_swarm(row, &own.points));
        plot.mark(0.0, plot.top, "0", 1);
        for end in [plot.low, plot.high] {
            if (plot.x(end) - plot.x(0.0)).abs() > 40.0 {
                plot.mark(end, plot.bottom, &signed(end), 1);
            }
        }
        plot.drawing.branches.push(format!("M{} {}h{PLOT_WIDTH}", plot.left, plot.bottom));
        plot.drawing.finish()
    }
}

impl Plot {
    /// Dots that would cover each other are stacked, alternately above and below the row's middle.
    fn add_swarm(&mut self, row: usize, points: &[(f64, f64)]) {
        const STACK_WIDTH: usize = 4;
        let mut cells: Vec<f64> = points.iter().map(|point| point.0).filter(|cell| !cell.is_nan()).collect();
        cells.sort_by(f64::total_cmp);
        let mut stacks = [0; PLOT_WIDTH / STACK_WIDTH + 1];
        let place = |&(_, shap): &(f64, f64)| {
            let stack = &mut stacks[(self.x(shap) as usize - self.left) / STACK_WIDTH];
            *stack += 1;
            f64::from(*stack / 2) * if *stack % 2 == 0 { 1.0 } else { -1.0 }
        };
        let places: Vec<f64> = points.iter().map(place).collect();
        let spacing = ((ROW_HEIGHT - 8) as f64 / f64::from(stacks.into_iter().fold(1, i32::max))).min(2.0);
        for (&(cell, shap), place) in points.iter().zip(places) {
            let ranks =
                cells.partition_point(|&other| other < cell) + cells.partition_point(|&other| other <= cell);
            let fill = if cell.is_nan() {
                NO_ORDER.to_owned()
            } else {
                shade(ranks as f64 / (2 * cells.len()) as f64)
            };
            self.drawing.dots.push(Dot {
                x: self.x(shap),
                y: self.middle(row) as f64 + place * spacing,
                fill,
            });
        }
    }
}
