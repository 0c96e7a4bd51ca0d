//! The one list of learners.

use std::sync::LazyLock;

use tree_core::Registry;

use crate::{Majority, Mean};

/// Every learner that ships with treebench, and the short names.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        Registry::default()
            .with::<isodendron::Isodendron>()
            .with::<hypothesis_tree::HypothesisTree>()
            .with::<asymtree::AsymTree>()
            .with::<multiway_id3::MultiwayId3>()
            .with::<tree_cart::Cart>()
            .with::<Majority>()
            .with::<Mean>()
            // Without the last limit, a million noisy rows would take over 10 GB.
            .with_alias("forest", "cart:trees=200,max_features=sqrt,min_samples_split=0.0001")
            .with_published_alias("forest", "cart:trees=100,max_features=sqrt")
            .with_alias("distilled", "cart:teacher=auto,search=8,max_size=31")
            .with_alias("boost", "cart:rounds=auto")
            .with_published_alias("boost", "cart:rounds=100")
    });
    &REGISTRY
}
