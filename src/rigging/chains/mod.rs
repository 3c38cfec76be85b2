//! Finds what hangs from a body, such as hair and skirts, and lays chains of joints through it.
//!
//! The surface becomes an even `net`. What lies on the flesh is held (`grip`), the rest falls into `pieces`, `kinds`
//! says which of those hang, and `strands` runs chains down them.

mod chain;
mod drawn;
mod existing;
mod figure;
mod grip;
mod kinds;
mod net;
mod pieces;
mod plan;
mod search;
mod skull;
mod sleeve;
mod strands;

pub use chain::{Chain, ChainKind};
pub use plan::Plan;
