//! Tests of the statistics and the reports, a module per topic.

mod false_alarms;
mod foreign;
mod formats;
mod reference;
mod support;
mod verdicts;
