//! From a rigged character to one with chains and springs.

use super::marked::apply_markers;
use super::options::{AddedChain, ChainOptions, ChainReport};
use crate::anatomy::body::Body;
use crate::editing::sub_joints::add_sub_joints;
use crate::math::{Aabb, Mat4, invert, linear_part, to_f32};
use crate::model::{Character, CharacterView, Instance, NodeId, no_weights};
use crate::ops::asset::Asset;
use crate::ops::correct::weights::set_corrected_weights;
use crate::ops::load;
use crate::rigging::chains::{Chain, Plan};
use crate::rigging::springs::springs_of;
use crate::support::error::{Checked, Error};

/// Gives long hair, skirts, capes, tails and long ears chains of joints, with springs and colliders.
///
/// Joints that the skeleton has for such parts get springs too. What has a spring already stays as it is.
///
/// ```
/// let bare = autorig::Asset::open("fixtures/dancer.glb", &Default::default())?;
/// let (rigged, _) = autorig::rig(bare, &Default::default())?;
/// let (swinging, report) = autorig::add_chains(rigged, &Default::default())?;
/// assert!(report.chains.iter().any(|chain| chain.kind == autorig::ChainKind::Skirt));
/// assert_eq!(swinging.springs().len(), report.chains.len());
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn add_chains(asset: Asset, options: &ChainOptions) -> Result<(Asset, ChainReport), Error> {
    asset.change(|character| add_chains_to(character, options))
}

fn add_chains_to(character: &mut Character, options: &ChainOptions) -> Checked<ChainReport> {
    let layout = load::layout(character)?;
    let rigs = layout.rigs.iter().filter(|rig| rig.instances.iter().any(Instance::has_weights));
    let rig = rigs.rev().max_by_key(|rig| rig.skeleton.len()).ok_or_else(no_weights)?;
    let view = load::weighted_view(character, &layout, rig)?;
    let body = Body::as_named(&view.skeleton);
    let mut plan = Plan::new(&view, &body);
    if let Some(markers) = &options.markers {
        apply_markers(&mut plan, &markers.chains, &Aabb::around(view.positions()))?;
    }
    if plan.chains.is_empty() {
        return Ok(ChainReport::default());
    }
    let mut nodes: Vec<NodeId> = view.skeleton.nodes().collect();
    let added = plan.chains.iter().map(|chain| add_joints(character, &view, chain, &mut nodes));
    let joints: Vec<Vec<usize>> = added.collect::<Checked<_>>()?;
    let weights = plan.weights(&joints);
    set_corrected_weights(character, &view, &weights, &nodes)?;
    let nodes: Vec<Vec<NodeId>> = joints.iter().map(|own| own.iter().map(|&joint| nodes[joint]).collect()).collect();
    character.springs.extend(springs_of(&view, &body, &plan.chains, &nodes, &weights));
    let reported = |(chain, nodes): (&Chain, &Vec<NodeId>)| AddedChain {
        name: chain.name.clone(),
        kind: chain.kind,
        joints: nodes.iter().map(|&node| character.nodes[node].name.clone().unwrap_or_default()).collect(),
        points: chain.points.iter().map(to_f32).collect(),
    };
    Ok(ChainReport { chains: plan.chains.iter().zip(&nodes).map(reported).collect(), warnings: Vec::new() })
}

/// Adds the joints that the chain lacks to the character and to `nodes`, and returns where all of its own are in those.
fn add_joints(
    character: &mut Character,
    view: &CharacterView,
    chain: &Chain,
    nodes: &mut Vec<NodeId>,
) -> Checked<Vec<usize>> {
    let top = &view.skeleton.joints[chain.joints.last().copied().unwrap_or(chain.parent)];
    // They all have the axes of the joint that they hang from.
    let to_local = linear_part(&invert(&top.bind).unwrap_or_else(Mat4::identity));
    let name = |place: usize| match place == chain.bones() {
        true => format!("{}_End", chain.name),
        false => format!("{}_{}", chain.name, place + 1),
    };
    let names: Vec<String> = (chain.joints.len()..chain.points.len()).map(name).collect();
    let (mut above, mut joints, mut new) = ((top.node, top.position()), chain.joints.clone(), Vec::new());
    for (name, point) in names.iter().zip(&chain.points[chain.joints.len()..]) {
        let node = NodeId::new(character.nodes.len() + new.len());
        new.push((name.as_str(), above.0, to_local * (point - above.1)));
        joints.push(nodes.len());
        nodes.push(node);
        above = (node, *point);
    }
    add_sub_joints(character, &new)?;
    Ok(joints)
}
