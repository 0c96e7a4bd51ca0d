//! What a split rule can ask of a node: cuts of numbers, groups of categories, and the best over all features.

mod all_cuts;
mod chance;
mod cuts;
mod features;
mod leader;
mod many_classes;
mod pair_gains;
mod pairs;
mod runs;
mod scan;
mod screen;
mod shortlist;
mod subset;
mod walk;
