//! The switch for chains, which `rig` and `convert` share.

use clap::Args;

#[derive(Debug, Args, Clone, Default)]
pub struct ChainFlags {
    /// Give long hair, skirts, capes, tails and long ears joints and springs [default: for a new .vrm]
    #[arg(long, overrides_with = "no_chains")]
    chains: bool,
    /// Add no such joints
    #[arg(long)]
    no_chains: bool,
}

impl ChainFlags {
    pub fn choice(&self) -> Option<bool> {
        (self.chains || self.no_chains).then_some(self.chains)
    }
}
