//! What each joint is for: a bone that deforms the mesh, or a root, a marker, a control or a socket.
//!
//! [`assign_roles`] runs the rules in turn. Each of the other files holds one rule, or the evidence for one.

mod assign;
mod copies;
mod detached;
mod drift;
mod eyes;
mod leaves;
mod roots;
mod rulings;
mod verdict;

pub use assign::assign_roles;
pub use drift::Drift;
pub use verdict::{Role, Verdict};
