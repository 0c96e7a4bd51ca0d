//! Tests of the library and the program, a module per topic.

mod command_line;
mod compare;
mod contract;
mod distilled;
mod evaluating;
mod everyday;
mod fit_predict;
mod later_data;
mod mangled;
mod mangled_models;
mod manual;
mod memory;
mod numeric_models;
#[cfg(feature = "openml")]
mod openml;
mod operating_points;
mod reading;
mod regression;
mod regularisation;
mod releases;
mod report;
mod rule_reader;
mod rules;
#[cfg(feature = "openml")]
mod server;
mod shap;
mod showing;
mod studies;
mod support;
mod tree_cases;
mod update;
