//! The pages whose Rust code runs as doctests.

#[doc = include_str!("../../../docs/adding-a-learner.md")]
mod adding_a_learner {}
#[doc = include_str!("../../../docs/asymtree.md")]
mod asymtree {}
#[doc = include_str!("../../../docs/boosting.md")]
mod boosting {}
#[doc = include_str!("../../../docs/cart.md")]
mod cart {}
#[doc = include_str!("../../../docs/deciding.md")]
mod deciding {}
#[doc = include_str!("../../../docs/hypothesis-tree.md")]
mod hypothesis_tree {}
#[doc = include_str!("../../../docs/isodendron.md")]
mod isodendron {}
#[doc = include_str!("../../../docs/models.md")]
mod models {}
#[doc = include_str!("../../../docs/multiway-id3.md")]
mod multiway_id3 {}
#[doc = include_str!("../../../docs/studies.md")]
mod studies {}
#[doc = include_str!("../../../README.md")]
mod readme {}
