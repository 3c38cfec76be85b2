//! The flags that `animate` and `retarget` share.

use clap::Args;

use crate::ClipEdits;
use crate::cli::values;

#[derive(Args)]
#[command(next_help_heading = "Each new animation")]
pub struct ClipFlags {
    /// Keep only what lies between these seconds
    #[arg(long, value_name = "FROM,TO", allow_hyphen_values = true, value_parser = values::numbers::<2>)]
    range: Option<[f64; 2]>,
    /// Keep the part that repeats best, and close it into a loop
    #[arg(long, alias = "loop")]
    cycle: bool,
    /// Swap left and right, and add -mirrored to the name
    #[arg(long)]
    mirror: bool,
    /// Play it this many times as fast
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true, value_parser = values::finite)]
    rate: Option<f64>,
    /// Turn a humanoid's arms out of its body [default in animate]
    #[arg(long, overrides_with = "no_clear_arms")]
    clear_arms: bool,
    /// Leave the arms as they come [default in retarget]
    #[arg(long)]
    no_clear_arms: bool,
    /// Take the place of an animation of the same name
    #[arg(long)]
    pub replace: bool,
}

/// What a flag and its opposite say, if either is given.
fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

impl ClipFlags {
    pub fn edits(&self) -> ClipEdits {
        let Self { range, cycle, mirror, rate, .. } = *self;
        ClipEdits { range, cycle, mirror, rate, clear_arms: either(self.clear_arms, self.no_clear_arms) }
    }
}
