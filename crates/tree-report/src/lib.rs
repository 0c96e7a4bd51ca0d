//! Statistics, tables and plots from saved treebench results.
