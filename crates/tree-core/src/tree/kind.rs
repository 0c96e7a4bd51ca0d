//! The types of a saved tree.

#[cfg(feature = "persist")]
use std::sync::Arc;

use super::{LeafDistribution, Router};
#[cfg(feature = "persist")]
use {
    super::{AnyTree, Tree, check_shape},
    crate::{Error, Result, Schema},
};

#[cfg(feature = "persist")]
type Load = fn(&[u8], &Schema) -> Result<Arc<dyn AnyTree>>;

/// Names the router and the leaf distribution of some trees, so that saved ones can be loaded.
#[derive(Clone, Copy, Debug)]
pub struct TreeKind {
    #[cfg(feature = "persist")]
    pub(crate) load: Load,
}

impl TreeKind {
    /// The kind of `Tree<R, D>`.
    pub fn of<R: Router, D: LeafDistribution>() -> Self {
        Self {
            #[cfg(feature = "persist")]
            load: load::<R, D>,
        }
    }
}

#[cfg(feature = "persist")]
fn load<R: Router, D: LeafDistribution>(bytes: &[u8], schema: &Schema) -> Result<Arc<dyn AnyTree>> {
    let ((router, distribution), _) =
        bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard())
            .map_err(|cause| Error::model(cause.to_string()))?;
    let router = R::restore(router, schema)?;
    check_shape(router.nodes())?;
    let distribution = D::restore(distribution, router.nodes(), schema)?;
    Ok(Arc::new(Tree::new(router, distribution)?))
}
