//! Tests of the learner, a module per topic.

mod default;
mod formats;
mod published;
mod update;

use tree_core::Model;
use tree_core::tree::{NodeId, Rule, Test};

fn in_datasets(path: &str) -> String {
    format!("{}/../../datasets/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The test of a node of the first tree.
fn test_at(model: &Model, at: NodeId) -> Option<Test> {
    if let Rule::Test(test) = model.trees()[0].rule(at) { Some(test.into_owned()) } else { None }
}

fn tests(model: &Model) -> Vec<Option<Test>> {
    (0..model.trees()[0].n_nodes() as NodeId).map(|at| test_at(model, at)).collect()
}
