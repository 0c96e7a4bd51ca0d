//! Decision trees whose splits reward centroid asymmetry.
