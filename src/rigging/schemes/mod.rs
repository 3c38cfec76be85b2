//! Makes a fitted skeleton the one that its name scheme promises: with that skeleton's joints, hierarchy and axes.
//! `docs/engines.md` says where each convention comes from.

mod axes;
mod joints;

pub use joints::{SchemeJoint, in_scheme};
