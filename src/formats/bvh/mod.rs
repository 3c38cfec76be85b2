//! Biovision Hierarchy motion capture: a tree of offsets, then a line of numbers for each frame.

mod frames;
mod hierarchy;
#[cfg(test)]
mod tests;
mod words;

use crate::math::{Mat4, Transform, apply};
use crate::model::{Clip, InWorld, Node, NodeId, Scene, Skeleton};
use crate::support::error::Checked;
use crate::support::files::too_large;
use crate::support::text;

/// About twenty minutes of a body with fingers at 120 Hz.
pub const MOST_BYTES: usize = 256 << 20;

pub struct Capture {
    pub scene: Scene,
    /// Its bind pose is the one in which every channel is zero, which need not be a stance.
    pub skeleton: Skeleton,
    pub clip: Clip,
    pub warnings: Vec<String>,
}

pub fn read(bytes: &[u8], clip_name: &str) -> Checked<Capture> {
    if bytes.len() > MOST_BYTES {
        return Err(too_large(MOST_BYTES, "a BVH file"));
    }
    let text = text::decode(bytes);
    let mut words = words::Words::new(&text);
    let entries = hierarchy::read(&mut words)?;
    let (tracks, mut warnings) = frames::read(words, &entries)?;
    warnings.extend(text::garbled_names_warning(entries.iter().map(|entry| entry.name.as_str()), text::SAVE_AS_UTF8));
    let scene = scene(&entries);
    let mut skeleton = Skeleton::of_nodes(&scene, |_| true);
    for (joint, entry) in skeleton.joints.iter_mut().zip(&entries) {
        joint.tip = entry.end_site.filter(|site| site.norm() > 0.0).map(|site| InWorld(apply(&joint.bind, &site)));
    }
    Ok(Capture { scene, skeleton, clip: Clip { name: clip_name.to_owned(), tracks }, warnings })
}

fn scene(entries: &[hierarchy::Entry]) -> Scene {
    let node = |entry: &hierarchy::Entry| {
        Node::new(entry.name.clone(), Transform::from_matrix(&Mat4::new_translation(&entry.offset)))
    };
    let mut nodes: Vec<Node> = entries.iter().map(node).collect();
    for (child, entry) in entries.iter().enumerate() {
        entry.parent.into_iter().for_each(|parent| nodes[parent].children.push(NodeId::new(child)));
    }
    Scene::new(nodes)
}
