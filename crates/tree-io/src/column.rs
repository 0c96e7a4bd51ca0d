//! From records to typed columns.

pub(crate) mod infer;
pub(crate) mod roles;
pub(crate) mod scan;
