//! A humanoid's clips as a VRM animation, which plays on any avatar.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::clips::{TOLERANCE, sample_times};
use super::options::AvatarOptions;
use super::run::make_avatar;
use crate::animation::reduction::{rotation_track, translation_track};
use crate::animation::sampling::sample_clip;
use crate::math::{Quat, Vec3, origin_of};
use crate::model::{
    Animation, Avatar, Character, Clip, HumanMap, NodeId, Placement, Scene, StoredNode, Track, VrmKind,
};
use crate::ops::asset::Asset;
use crate::rigging::retarget::figure::rotation_of;
use crate::support::error::{Checked, Error, Fault};
use crate::support::warning::{Warning, WarningKind};

/// Makes a VRM animation of a humanoid's clips with these names, or of all if none is named. It holds the humanoid bones
/// in a T-pose, their rotations and the hips' travel, and no mesh. Save the result as `.vrma`.
///
/// ```
/// let bare = autorig::Asset::open("fixtures/bare.glb", &Default::default())?;
/// let (moving, _) = autorig::animate(autorig::rig(bare, &Default::default())?.0, &Default::default())?;
/// let (walk, warnings) = autorig::make_vrm_animation(moving, &["walk".to_owned()])?;
/// assert!(walk.clips()?.len() == 1 && warnings.is_empty());
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn make_vrm_animation(mut asset: Asset, clips: &[String]) -> Result<(Asset, Vec<Warning>), Error> {
    let names = asset.character.clip_names();
    if let Some(unknown) = clips.iter().find(|name| !names.contains(name)) {
        let fix = format!("give some of '{}'", names.join("', '"));
        return Err(asset.error(Fault::new("", format!("it has no animation '{unknown}'"), fix)));
    }
    let mut is_wanted = names.iter().map(|name| clips.is_empty() || clips.contains(name));
    asset.character.animations.retain(|_| is_wanted.next() == Some(true));
    if asset.character.avatar.is_none() {
        if asset.character.meshes.is_empty() {
            let fix = "put the motion on an avatar, with `autorig retarget hero.vrm --from FILE -o clip.vrma`";
            return Err(asset.error(Fault::new("", "it has no mesh to show its rest pose and its floor", fix)));
        }
        asset = make_avatar(asset, &AvatarOptions::default())?.0;
    }
    let motion = asset.ask(motion_of)?;
    let names = motion.clip_names();
    let message = format!(
        "most applications play only the first clip of a .vrma, which is '{}'; write each of the others to a file of its own",
        names[0]
    );
    let warnings = Vec::from_iter((names.len() > 1).then(|| WarningKind::IncompleteInput.saying(message)));
    Ok((asset.with_character(motion), warnings))
}

/// The avatar's bones without rotations at rest, so that a player needs no conversion. The eyes belong to the gaze.
fn motion_of(avatar: &Character) -> Checked<Character> {
    let (scene, all) = (avatar.scene(), avatar.human_map());
    if let Some(bone) = all.missing().first() {
        let fix = "complete the map where the avatar was made; `autorig check --target vrm` lists what is wrong";
        return Err(Fault::new("", format!("its humanoid map lacks the bone {bone}"), fix));
    }
    let map = HumanMap::new(all.iter().filter(|(bone, _)| bone.part != "Eye").map(|(bone, node)| (&*bone.name, node)));
    let faces_back = avatar.is_vrm_zero();
    let facing = Quat::from_scaled_axis(Vec3::y() * if faces_back { PI } else { 0.0 });
    let sources: Vec<NodeId> = map.iter().map(|(_, node)| node).collect();
    let parent = |(bone, _)| sources.iter().position(|&own| Some(own) == map.above(bone));
    let bones = Bones { scene: &scene, parents: map.iter().map(parent).collect(), sources: &sources, facing };

    let mut motion = Character { avatar: Some(Avatar::new(VrmKind::Animation)), ..Character::default() };
    let at = |place: usize| facing * origin_of(&scene.nodes[sources[place]].world);
    for (place, (bone, _)) in map.iter().enumerate() {
        let offset = at(place) - bones.parents[place].map_or(Vec3::zeros(), at);
        let placement = Placement { translation: Some(offset.into()), ..Placement::default() };
        let node = StoredNode { placement, humanoid: Some(bone.name.clone()), ..StoredNode::named(&bone.name) };
        let node = motion.add_node(node);
        match bones.parents[place] {
            Some(parent) => motion.nodes[parent].children.push(node),
            None => motion.scenes.push(vec![node]),
        }
    }
    let moves_a_bone = |clip: &Clip| {
        let line = || sources.iter().flat_map(|&node| scene.ancestors(node).chain([node]));
        clip.tracks.iter().any(|track| line().any(|node| node == track.node))
    };
    for clip in avatar.clips()?.into_iter().filter(moves_a_bone) {
        motion.animations.push(Animation::new(Clip { tracks: bones.tracks(&clip), name: clip.name }));
    }
    if motion.animations.is_empty() {
        let fix = "write the .vrma with `autorig animate` or `autorig retarget`";
        return Err(Fault::new("", "it has no animation of its body, which is all that a .vrma holds", fix));
    }
    Ok(motion)
}

/// The animation's bones, of which the hips are the first.
struct Bones<'a> {
    scene: &'a Scene,
    /// The avatar's node for each.
    sources: &'a [NodeId],
    parents: Vec<Option<usize>>,
    /// Turns the avatar to face +Z.
    facing: Quat,
}

impl Bones<'_> {
    fn tracks(&self, clip: &Clip) -> Vec<Track> {
        let (scene, times) = (self.scene, sample_times(clip));
        let frame = |&time: &f64| {
            let worlds = sample_clip(clip, scene, time).worlds(scene);
            let turn = |&node: &NodeId| {
                self.facing
                    * rotation_of(&worlds[node])
                    * (self.facing * rotation_of(&scene.nodes[node].world)).inverse()
            };
            (self.facing * origin_of(&worlds[self.sources[0]]), Vec::from_iter(self.sources.iter().map(turn)))
        };
        let (path, turns): (Vec<Vec3>, Vec<Vec<Quat>>) = times.par_iter().map(frame).unzip();
        let of_bone = |(place, parent): (usize, &Option<usize>)| {
            let local = |own: &Vec<Quat>| parent.map_or(own[place], |parent| own[parent].inverse() * own[place]);
            rotation_track(NodeId::new(place), &times, &Vec::from_iter(turns.iter().map(local)), TOLERANCE)
        };
        let travel = translation_track(NodeId::new(0), &times, &path, TOLERANCE);
        [travel].into_iter().chain(self.parents.iter().enumerate().map(of_bone)).collect()
    }
}
