//! `treebench._native`: what the Python package needs of the Rust crates. `_native.pyi` gives its types.

mod columns;
mod error;
mod frame;
mod hooks;
mod learner;
mod model;
mod outside;
mod study;
mod table;
mod threads;
mod tree_arrays;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(table::check_classes, module)?)?;
    module.add_function(wrap_pyfunction!(learner::tune, module)?)?;
    module.add("sklearn_adapter", outside::adapter(module.py())?)?;
    module.add_class::<columns::Columns>()?;
    module.add_class::<learner::Learner>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<study::Results>()?;
    module.add_class::<study::Study>()?;
    module.add_class::<study::Task>()
}
