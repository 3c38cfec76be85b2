//! The flags that `animate` and `retarget` share.

use clap::Args;

use crate::ClipEdits;
use crate::cli::batch::verb::FileFlags;
use crate::cli::paths::extension;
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
    /// Key the swing of hair, clothes and tails that have springs [default unless the output is a VRM]
    #[arg(long, overrides_with = "no_bake_springs")]
    bake_springs: bool,
    /// Leave springs to the player
    #[arg(long)]
    no_bake_springs: bool,
    /// Take the place of an animation of the same name
    #[arg(long)]
    pub replace: bool,
}

/// What a flag and its opposite say, if either is given.
fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

impl ClipFlags {
    /// None if the output has its input's format, which then decides.
    pub fn bake_springs(&self, files: &FileFlags) -> Option<bool> {
        let by_name = files.output.as_deref().map(extension).filter(|extension| !extension.is_empty());
        let by_format = by_name.or(files.out_format.clone()).map(|format| !matches!(format.as_str(), "vrm" | "vrma"));
        either(self.bake_springs, self.no_bake_springs).or(by_format)
    }

    pub fn edits(&self) -> ClipEdits {
        let Self { range, cycle, mirror, rate, .. } = *self;
        ClipEdits { range, cycle, mirror, rate, clear_arms: either(self.clear_arms, self.no_clear_arms) }
    }
}
