//! The exact top-down growing engine behind treebench's learners.
