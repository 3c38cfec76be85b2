//! What a user may change about generated motion.

/// How a character carries itself. Factors are 1 by default, and the rest 0.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// A factor on the length of a stride, as far as the legs reach. The speed stays, so the cadence changes.
    pub stride: f64,
    /// A factor on the body's rise and fall.
    pub bounce: f64,
    /// A factor on the sway and the twist of hips and shoulders.
    pub sway: f64,
    /// A factor on how high the feet are lifted.
    pub step_height: f64,
    /// A factor on the swing of the arms and the beat of the wings.
    pub arm_swing: f64,
    /// A factor on the swing of the tail.
    pub tail_swing: f64,
    /// Degrees by which a humanoid leans further forward.
    pub lean: f64,
    /// Degrees by which a humanoid holds its arms further out.
    pub arm_spread: f64,
    /// The share of their height by which the hips are lowered.
    pub crouch: f64,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            stride: 1.0,
            bounce: 1.0,
            sway: 1.0,
            step_height: 1.0,
            arm_swing: 1.0,
            tail_swing: 1.0,
            lean: 0.0,
            arm_spread: 0.0,
            crouch: 0.0,
        }
    }
}
