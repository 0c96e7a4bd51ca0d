//! Tests of the library and the program, a module per topic.

mod command_line;
mod contract;
mod finishing;
mod report;
mod support;
mod tree_cases;
mod update;
mod fit_predict;
mod mangled;
mod memory;
#[cfg(feature = "openml")]
mod openml;
#[cfg(feature = "openml")]
mod server;
