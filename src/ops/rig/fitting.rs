//! Fits a skeleton to an asset's meshes, with the user's markers, and says what went wrong in the user's terms.

use super::markers::Markers;
use super::options::RigOptions;
use super::template::Template;
use crate::anatomy::body::{BodyPlan, Side};
use crate::anatomy::naming::{NameScheme, humanoid_parts};
use crate::math::{Aabb, Vec3};
use crate::model::Mesh;
use crate::rigging::fit::{Fitted, Guides, Misfit, Pin, addable_parts, fit_skeleton};
use crate::support::error::{Checked, Fault};
use crate::support::patterns::near_names;
use crate::support::setting::Setting;

const MARKERS: Setting = Setting("markers");
/// A marker this far outside the mesh's box, in diagonals, is in other units or in another space.
const FARTHEST_MARKER: f64 = 0.25;

/// A joint, by its side and its default name without the side.
type Part = (Option<Side>, String);
/// Each name that a marker may use, with its joint. Earlier ones win.
type Aliases = Vec<(String, Part)>;

/// The fit, and the default names of its pinned joints.
pub fn fit(mesh: &Mesh, options: &RigOptions, template: Option<&Template>) -> Checked<(Fitted, Vec<String>)> {
    let none = Markers::default();
    let markers = options.markers.as_ref().unwrap_or(&none);
    check_are_near(markers, &Aabb::around(&mesh.positions))?;
    let plan = options.body.or(markers.body).or(template.map(Template::plan));
    let (forward, fingers) = (forward_of(options)?, fingers_of(options)?);
    let guides = Guides { plan, forward, fingers, pins: Vec::new(), looks: options.looks.clone() };
    let fit = |pins: &[Pin]| {
        fit_skeleton(&mesh.positions, &mesh.triangles, &Guides { pins: pins.into(), ..guides.clone() }).map_err(refusal)
    };
    if markers.joints.is_empty() && markers.remove.is_empty() {
        return Ok((fit(&[])?, Vec::new()));
    }
    // Markers guide the fit, so they are looked up before it, among the names that any body may have.
    let possible = aliases(options.names, plan.unwrap_or(BodyPlan::Humanoid), &possible_parts());
    let guessed: Vec<Pin> = markers.joints.iter().filter_map(|marker| pin(marker, &possible).ok()).collect();
    let mut fitted = fit(&guessed)?;
    // What a template's names stand for is known only once it has been laid over a fit.
    let known = [aliases_in(&fitted, options.names, template), possible].concat();
    let pins: Vec<Pin> = markers.joints.iter().map(|marker| pin(marker, &known)).collect::<Checked<_>>()?;
    if pins != guessed {
        fitted = fit(&pins)?;
    }
    let (known, mut names) = (aliases_in(&fitted, options.names, template), Vec::new());
    for (pin, (given, _)) in pins.iter().zip(&markers.joints) {
        let name = fitted.joints[fitted.find(pin.side, &pin.part).ok_or_else(|| unknown(given, &known))?].name();
        if names.contains(&name) {
            let cause = format!("places {name} twice, the second time as '{given}'");
            return Err(Fault::of(MARKERS, cause, "delete one of the two"));
        }
        names.push(name);
    }
    for given in &markers.remove {
        let (side, part) = look_up(given, &known)?;
        // It may have gone already, below an earlier one.
        fitted.find(*side, part).into_iter().for_each(|joint| fitted.remove(joint));
        if fitted.find(None, "Hips").is_none() {
            return Err(Fault::of(
                MARKERS,
                format!("removes '{given}', and so the whole skeleton"),
                "leave that joint",
            ));
        }
    }
    Ok((fitted, names))
}

fn forward_of(options: &RigOptions) -> Checked<Option<Vec3>> {
    let Some(given) = options.forward else { return Ok(None) };
    let forward = Vec3::from(given).try_normalize(0.0).filter(|forward| forward.norm().is_normal());
    let fault = || Fault::of(Setting("forward"), format!("is {given:?}"), "give a direction, such as [0, 0, 1]");
    forward.map(Some).ok_or_else(fault)
}

fn fingers_of(options: &RigOptions) -> Checked<Option<usize>> {
    match options.fingers {
        Some(count @ 6..) => Err(Fault::of(Setting("fingers"), format!("is {count}"), "give a number from 0 to 5")),
        count => Ok(count.map(usize::from)),
    }
}

fn possible_parts() -> Vec<Part> {
    let legs = ["Front", "Hind"]
        .into_iter()
        .flat_map(|end| ["UpperLeg", "LowerLeg", "Foot", "Toes"].map(|part| format!("{end}{part}")));
    let legs = legs.flat_map(|part| Side::BOTH.map(|side| (Some(side), part.clone())));
    humanoid_parts().map(|(side, part)| (side, part.to_owned())).chain(legs).chain(addable_parts()).collect()
}

fn aliases_in(fitted: &Fitted, chosen: NameScheme, template: Option<&Template>) -> Aliases {
    let parts: Vec<Part> = fitted.joints.iter().map(|joint| (joint.side, joint.part.clone())).collect();
    let twin = |(name, default): (String, String)| {
        Some((name, parts[fitted.joints.iter().position(|joint| joint.name() == default)?].clone()))
    };
    let own = template.into_iter().flat_map(|template| template.aliases(fitted)).filter_map(twin);
    own.chain(aliases(chosen, fitted.plan, &parts)).collect()
}

fn aliases(chosen: NameScheme, plan: BodyPlan, parts: &[Part]) -> Aliases {
    let named = |scheme: NameScheme| parts.iter().map(move |part| (scheme.name(plan, part.0, &part.1), part.clone()));
    std::iter::once(chosen).chain(NameScheme::ALL).flat_map(named).collect()
}

fn pin((name, position): &(String, [f64; 3]), aliases: &Aliases) -> Checked<Pin> {
    let (side, part) = look_up(name, aliases)?.clone();
    Ok(Pin { side, part, position: (*position).into() })
}

fn look_up<'a>(name: &str, aliases: &'a Aliases) -> Checked<&'a Part> {
    let loose = |name: &str| name.rsplit(':').next().unwrap_or(name).trim().to_lowercase();
    let (exact, wanted) = (aliases.iter().find(|(alias, _)| alias == name), loose(name));
    let found = exact.or_else(|| aliases.iter().find(|(alias, _)| loose(alias) == wanted));
    found.map(|(_, part)| part).ok_or_else(|| unknown(name, aliases))
}

fn unknown(name: &str, aliases: &Aliases) -> Fault {
    let near = near_names(name, aliases.iter().map(|(alias, _)| alias.as_str())).join("', '");
    let fix = format!("did you mean '{near}'? If the body is not the one expected, set {}", Setting("body"));
    Fault::of(MARKERS, format!("names '{name}', and the fitted skeleton has no such joint"), fix)
}

fn check_are_near(markers: &Markers, bounds: &Aabb) -> Checked<()> {
    let around = bounds.grown(FARTHEST_MARKER * bounds.diagonal());
    match markers.joints.iter().find(|(_, position)| !around.contains(&Vec3::from(*position))) {
        None => Ok(()),
        Some((name, position)) => Err(Fault::of(
            MARKERS,
            format!("puts '{name}' at {position:?}, far outside the mesh"),
            format!(
                "use the input's own axes and units: it spans {:.3?} to {:.3?}",
                bounds.min.as_slice(),
                bounds.max.as_slice()
            ),
        )),
    }
}

fn refusal(misfit: Misfit) -> Fault {
    let leave_out =
        format!("give a file with one character, or leave the scenery out with {}", Setting("exclude_meshes"));
    match misfit {
        Misfit::Empty => Fault::new("", "it has no triangles to fit a skeleton to", "give a file with a surface mesh"),
        Misfit::Flat => Fault::new("", "it is no character: the mesh is flat, and encloses nothing", leave_out),
        Misfit::Limbless => {
            Fault::new("", "it is no character: the mesh is a box, a room or a lump, without limbs", leave_out)
        }
    }
}

/// The joints that users place, to a hundred-thousandth of the skeleton's size.
pub fn markers_of(fitted: &Fitted, pinned: &[String], names: NameScheme) -> Markers {
    let size = Aabb::around(fitted.joints.iter().map(|joint| &joint.position)).diagonal();
    let decimals = (5.0 - size.log10()).clamp(0.0, 30.0) as usize;
    let rounded = |value: f64| format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let listed = fitted.joints.iter().filter(|joint| fitted.is_main(joint) || pinned.contains(&joint.name()));
    let joints =
        listed.map(|joint| (names.name(fitted.plan, joint.side, &joint.part), joint.position.map(rounded).into()));
    Markers { body: Some(fitted.plan), joints: joints.collect(), ..Markers::default() }
}
