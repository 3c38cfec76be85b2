//! Files that hold animations.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::anatomy::body::BodyPlan;
use crate::formats::bvh;
use crate::model::{Clip, Instance, NodeId, Rig, Scene, Skeleton};
use crate::ops::asset::Asset;
use crate::ops::load;
use crate::ops::open::ReadOptions;
use crate::rigging::retarget::source::{Setup, Source, without_lead_in};
use crate::support::error::{Checked, Error, Fault};
use crate::support::files::read_at_most;
use crate::support::limits;

/// What exporters call a clip that nobody has named. The file's name says more.
const PLACEHOLDERS: [&str; 6] = ["0", "mixamo.com", "Armature|mixamo.com|Layer0", "Take 001", "Scene", "Animation"];

/// A skeleton and its animations, from BVH motion capture or from any file that [`Asset::open`] reads.
///
/// ```
/// let motion = autorig::Motion::open("fixtures/walk.bvh", &Default::default())?;
/// assert_eq!(motion.animations().collect::<Vec<_>>(), ["walk"]);
/// # Ok::<(), autorig::Error>(())
/// ```
pub struct Motion {
    pub(super) file: String,
    /// At least one.
    pub(super) clips: Vec<Clip>,
    pub(super) warnings: Vec<String>,
    scene: Arc<Scene>,
    pub(super) skeleton: Skeleton,
    setup: Setup,
}

impl Motion {
    /// Reads a file; one that ends in `.bvh` as motion capture.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bvh")) {
            return Self::from_bvh(&path.display().to_string(), &read_at_most(path, bvh::MOST_BYTES, "a BVH file")?);
        }
        Self::from_asset(&Asset::open(path, &ReadOptions { skip_images: true, ..options.clone() })?)
    }

    /// Reads BVH text. `name` stands for it in messages and, without its extension, names the animation.
    pub fn from_bvh(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let bvh::Capture { scene, skeleton, clip, warnings } =
            bvh::read(bytes, &stem(name)).map_err(|fault| fault.in_file(name))?;
        Ok(Self {
            file: name.to_owned(),
            clips: vec![clip],
            warnings,
            scene: scene.into(),
            skeleton,
            setup: Setup::Capture,
        })
    }

    /// Takes the animations of an asset, for the skeleton that they move most of.
    pub fn from_asset(asset: &Asset) -> Result<Self, Error> {
        read(asset).map_err(|fault| asset.error(fault))
    }

    /// The names of the animations.
    pub fn animations(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    /// Each joint's name, as a [`JointMap`](crate::JointMap) spells it, and the index of its parent. Parents come first.
    pub fn joints(&self) -> Vec<(String, Option<usize>)> {
        self.skeleton.unique_names().into_iter().zip(self.skeleton.joints.iter().map(|joint| joint.parent)).collect()
    }

    /// What a clip is called in the target.
    pub(super) fn title(&self, clip: &Clip) -> String {
        if self.clips.len() == 1 && PLACEHOLDERS.contains(&clip.name.as_str()) {
            stem(&self.file)
        } else {
            clip.name.clone()
        }
    }

    /// `skeleton` is its own, perhaps with what a map says about its joints.
    pub(super) fn source(&self, skeleton: &Skeleton, target: BodyPlan) -> Source<'_> {
        Source::new(&self.scene, skeleton, &self.clips, self.setup, target)
    }
}

fn stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read(asset: &Asset) -> Checked<Motion> {
    let layout = load::layout(&asset.character)?;
    let clips: Vec<Clip> = asset.character.clips()?.into_iter().map(without_lead_in).collect();
    if clips.is_empty() {
        return Err(Fault::new(
            "",
            "it has no animation",
            "name a file with one, or export it again with its animations",
        ));
    }
    let moved: HashSet<NodeId> = clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node).collect();
    let count = |rig: &&Rig| rig.skeleton.nodes().filter(|node| moved.contains(node)).count();
    let is_skinned = |rig: &Rig| rig.instances.iter().any(Instance::has_weights);
    let rigs = layout.rigs.iter().filter(|rig| !rig.skins.is_empty() && 4 * count(rig) > moved.len());
    // A skin without a mesh may hold a bind pose, or merely the frame that the exporter was on.
    let (skeleton, setup) = match rigs.rev().max_by_key(|rig| (is_skinned(rig), count(rig))) {
        Some(rig) => (rig.skeleton.clone(), if is_skinned(rig) { Setup::Bound } else { Setup::Unbound }),
        None => (all_nodes(&layout.scene)?, Setup::Unbound),
    };
    Ok(Motion { file: asset.name().to_owned(), clips, warnings: Vec::new(), scene: layout.scene, skeleton, setup })
}

/// The nodes as joints, but for meshes, cameras and lights at the ends of the tree.
fn all_nodes(scene: &Scene) -> Checked<Skeleton> {
    let skeleton = Skeleton::of_nodes(scene, |node| node.is_empty() || !node.children.is_empty());
    limits::check("nodes", "joints", skeleton.len() as u64, limits::JOINTS)?;
    Ok(skeleton)
}
