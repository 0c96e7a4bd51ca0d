//! From cells to typed columns. Every format, and every interface, goes through these rules.

pub(crate) mod codes;
pub(crate) mod conventions;
pub(crate) mod finder;
pub(crate) mod ids;
pub(crate) mod infer;
pub(crate) mod label;
pub(crate) mod plan;
pub(crate) mod remedy;
pub(crate) mod roles;
pub(crate) mod sample;
pub(crate) mod scan;
pub(crate) mod tally;
