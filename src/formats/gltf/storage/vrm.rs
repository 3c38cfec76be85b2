//! Names that VRM's readers and writers share.

pub const VRM_0: &str = "VRM";
pub const VRM_1: &str = "VRMC_vrm";
pub const ANIMATION: &str = "VRMC_vrm_animation";
pub const SPRINGS: &str = "VRMC_springBone";
pub const CONSTRAINT: &str = "VRMC_node_constraint";
/// The one value that VRM 1.0 allows as `meta.licenseUrl`. The other fields of `meta` are this licence's settings.
pub const PUBLIC_LICENCE: &str = "https://vrm.dev/licenses/1.0/";

/// A bone of VRM 0.x as 1.0 names it. Only the thumbs differ.
pub fn bone_from_0(name: &str) -> String {
    name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}

pub fn bone_to_0(name: &str) -> String {
    name.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
}
