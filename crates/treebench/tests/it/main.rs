//! Tests of the library and the program, a module per topic.

mod command_line;
mod contract;
mod finishing;
mod report;
mod support;
mod tree_cases;
mod update;
