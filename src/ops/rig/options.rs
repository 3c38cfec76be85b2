//! What the user can ask of a fit.

use std::sync::Arc;

use super::markers::Markers;
use crate::anatomy::body::BodyPlan;
use crate::anatomy::naming::NameScheme;
use crate::ops::asset::Asset;
use crate::ops::avatar::options::AvatarOptions;
use crate::ops::bind::options::BindOptions;
pub(crate) use crate::rigging::fit::Looks;
use crate::rigging::stance::Stance;

/// Options for [`rig`](crate::rig). Start from the default.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RigOptions {
    /// The kind of skeleton. By default it is the markers', the template's, or the one that suits the mesh.
    pub body: Option<BodyPlan>,
    /// Another asset, whose skeleton is fitted with its own names, hierarchy and axes.
    pub template: Option<Arc<Asset>>,
    /// Joints to pin. The others are fitted around them.
    pub markers: Option<Markers>,
    /// The direction that the character faces in the input's world, to within an eighth of a turn. By default the
    /// markers and the mesh tell.
    pub forward: Option<[f64; 3]>,
    /// How many fingers each hand of a humanoid gets, from 0 to 5, with the thumb. By default, those that are apart.
    pub fingers: Option<u8>,
    /// Which skeleton's names, joints and axes it gets, unless there is a template.
    pub names: NameScheme,
    /// Takes a humanoid's mesh to this pose and binds it there. It frees fused limbs first. A creature stays as it is.
    pub stance: Option<Stance>,
    /// Cuts the web where a limb is fused to the body, and closes both sides. This adds vertices.
    pub free_limbs: bool,
    /// Adds a joint on the floor, above the hips. Unreal's scheme always has one.
    pub root: bool,
    /// Scales the scene until the meshes are this many metres tall. The joints get no scale.
    pub height: Option<f64>,
    /// Turns and moves the scene so that the character stands on the origin, with Y up, facing +Z.
    pub upright: bool,
    /// Removes a skeleton that the asset has, with its animations. Without this, such an asset is refused.
    pub replace: bool,
    /// Makes the result a VRM avatar, as [`make_avatar`](crate::make_avatar) does, whatever `stance` and `upright` say.
    /// A creature is refused then. A VRM stays one without this.
    pub avatar: Option<AvatarOptions>,
    /// Whether what hangs gets joints and springs, as from [`add_chains`](crate::add_chains). By default it does in an
    /// avatar, or when the markers have chains.
    pub chains: Option<bool>,
    /// How the meshes are bound. The skeleton is fitted to the meshes that these options bind.
    pub bind: BindOptions,
    /// Keeps what the network has seen, so that the next fit of the same mesh is quicker.
    pub(crate) looks: Option<Looks>,
}
