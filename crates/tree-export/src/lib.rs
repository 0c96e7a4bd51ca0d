//! Explains, draws and exports treebench models.
