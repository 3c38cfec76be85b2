//! Chains for what hangs, and their springs.
