//! Saves an asset in the format that a path names.

use std::path::Path;

use super::asset::Asset;
use super::avatar::animation::make_vrm_animation;
use super::convert::{ConvertOptions, convert_with};
use crate::support::error::Error;

impl Asset {
    /// Writes a .glb, .gltf, .fbx, .vrm or .vrma, by the extension of `path`. The result needs nothing from the
    /// input's folder, and a failure leaves what was at `path` whole.
    ///
    /// A rigged humanoid that did not come from a VRM is saved as one with the defaults of [`convert_with`](crate::convert_with),
    /// and as a .vrma with all its clips. Call that or [`make_vrm_animation`](crate::make_vrm_animation) first for
    /// their options and warnings.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("vrm") if !self.is_vrm() && !self.name().to_lowercase().ends_with(".vrm") => {
                let options = ConvertOptions { avatar: Some(Default::default()), ..Default::default() };
                convert_with(self.clone(), &options)?.0.save_as_it_is(path)
            }
            Some("vrma") if !self.is_vrm_animation() => make_vrm_animation(self.clone(), &[])?.0.save_as_it_is(path),
            _ => self.save_as_it_is(path),
        }
    }
}
