//! Trees of exemplar boxes, carved by Kadane scans.
