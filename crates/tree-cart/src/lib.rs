//! CART: exact binary decision trees and random forests.
