//! The ways of turning a surface and bones into weights.

pub mod diffusion;
pub mod envelope;
pub mod heat;
pub mod inpaint;
