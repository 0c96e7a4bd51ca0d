//! Drawings of trees and of SHAP values. Both kinds of tree drawing show the same cards, which grow from left to right so that long names stay level.

mod canvas;
mod cards;
mod dot;
mod shap;
mod svg;

use tree_core::data::ClassId;

pub use dot::dot;
pub use svg::svg;

/// Class colours, reused in turn. The first seven are Okabe and Ito's, which suit colour-blind readers.
const PALETTE: [[u8; 3]; 20] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [86, 180, 233],
    [213, 94, 0],
    [240, 228, 66],
    [51, 34, 136],
    [153, 153, 51],
    [136, 34, 85],
    [68, 170, 153],
    [140, 86, 75],
    [170, 68, 153],
    [17, 119, 51],
    [204, 102, 119],
    [120, 120, 120],
    [148, 130, 220],
    [160, 210, 110],
    [255, 176, 150],
    [30, 60, 80],
];

/// The colours of low, high and middling numbers.
const LOW: ClassId = 0;
const HIGH: ClassId = 5;
/// A plain mix of the two would be grey.
const MIDDLE: ClassId = 12;
const NO_ORDER: &str = "#a8a8a8";

/// The colour of a number that lies `along` the way from low to high.
fn shade(along: f64) -> String {
    let (end, distance) = (if along < 0.5 { LOW } else { HIGH }, (2.0 * along - 1.0).abs());
    let [middle, end] = [MIDDLE, end].map(|class| PALETTE[class as usize].map(f64::from));
    tint(std::array::from_fn(|at| (middle[at] + (end[at] - middle[at]) * distance) as u8), 1.0)
}

/// A class's colour, mixed with white down to `strength`.
fn colour(class: ClassId, strength: f64) -> String {
    tint(PALETTE[class as usize % PALETTE.len()], strength)
}

fn tint(colour: [u8; 3], strength: f64) -> String {
    let [red, green, blue] = colour.map(|full| 255 - (f64::from(255 - full) * strength) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
