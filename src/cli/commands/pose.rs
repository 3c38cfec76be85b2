//! `autorig pose`, and the pose flags that `preview` shares.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::ModelPlace;
use crate::cli::io::ReadFlags;
use crate::cli::io::WriteFlags;
use crate::cli::output::{GREEN, Plain};
use crate::cli::{io, output, values};
use crate::{Lattice, PoseOptions, Skinning};

/// The morph target that holds a lattice until the pose is applied.
const LATTICE_MORPH: &str = "autorig lattice";

#[derive(Args)]
pub struct Arguments {
    /// A skinned glTF, VRM or FBX file, or - for glTF on stdin
    input: PathBuf,
    /// The static model to write: .glb or .gltf, or - for a GLB on stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    /// Deform the meshes through this lattice, before they are posed
    #[arg(long, value_name = "FILE")]
    lattice: Option<PathBuf>,
    /// Keep the model as it is, and add what the lattice does as a morph target of this name
    #[arg(long, value_name = "NAME", requires = "lattice", conflicts_with = "PoseFlags")]
    save_morph: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    pose: PoseFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Pose")]
pub struct PoseFlags {
    /// Turn a joint by degrees about its local X, then Y, then Z, on top of its pose
    #[arg(long, value_name = "JOINT=X,Y,Z", value_parser = parse_joint_and_numbers)]
    rotate: Vec<(String, [f64; 3])>,
    /// Take the pose from this animation, by name, pattern or index
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The time in the animation
    #[arg(long, value_name = "SECONDS", requires = "animation", value_parser = values::non_negative)]
    time: Option<f64>,
    /// Bring a joint to a point of the scene by turning its limb or chain
    #[arg(long, value_name = "JOINT=X,Y,Z", value_parser = parse_joint_and_numbers)]
    reach: Vec<(String, [f64; 3])>,
    /// Bend the elbow or knee toward this point; the first belongs to the first --reach, and so on
    #[arg(long, value_name = "X,Y,Z", requires = "reach", allow_hyphen_values = true, value_parser = values::numbers::<3>)]
    pole: Vec<[f64; 3]>,
    /// Turn the head and neck toward this point
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::numbers::<3>)]
    look_at: Option<[f64; 3]>,
    /// How far to go toward --reach and --look-at, from 0 to 1 [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = values::fraction)]
    ik_blend: Option<f64>,
    /// How joints are blended
    #[arg(long, value_enum, default_value_t)]
    skinning: Blend,
    /// Blend these joints by dual quaternions, wholly or by a share from 0 to 1, whatever --skinning says
    #[arg(long, value_name = "JOINT[=SHARE]", value_parser = parse_share)]
    dual_quaternion: Vec<(String, f64)>,
    /// Set the weight of a morph target
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_weight)]
    morph: Vec<(String, f64)>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Blend {
    /// As viewers and engines do
    #[default]
    Linear,
    /// Blender's "Preserve Volume"
    DualQuaternion,
}

pub fn parse_joint_and_numbers(text: &str) -> Result<(String, [f64; 3]), String> {
    let (joint, angles) = text.rsplit_once('=').ok_or("give JOINT=X,Y,Z, such as forearm.L=90,0,0")?;
    Ok((joint.to_owned(), values::numbers(angles)?))
}

fn parse_weight(text: &str) -> Result<(String, f64), String> {
    let (name, weight) = text.rsplit_once('=').ok_or("give NAME=VALUE, such as smile=0.8")?;
    Ok((name.to_owned(), values::finite(weight)?))
}

fn parse_share(text: &str) -> Result<(String, f64), String> {
    let (joint, share) = text.rsplit_once('=').unwrap_or((text, "1"));
    Ok((joint.to_owned(), values::fraction(share)?))
}

impl PoseFlags {
    /// The first of the flags that is given. Those that need another are covered by that one.
    pub fn first_given(&self) -> Option<&'static str> {
        let Self { rotate, animation, time: _, reach, pole: _, look_at, ik_blend, skinning, dual_quaternion, morph } =
            self;
        let flags = [
            ("--rotate", !rotate.is_empty()),
            ("--animation", animation.is_some()),
            ("--reach", !reach.is_empty()),
            ("--look-at", look_at.is_some()),
            ("--ik-blend", ik_blend.is_some()),
            ("--skinning", !matches!(skinning, Blend::Linear)),
            ("--dual-quaternion", !dual_quaternion.is_empty()),
            ("--morph", !morph.is_empty()),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn options(&self) -> PoseOptions {
        let mut options = PoseOptions::default();
        (options.rotations, options.animation, options.time) = (self.rotate.clone(), self.animation.clone(), self.time);
        (options.reaches, options.poles) = (self.reach.clone(), self.pole.clone());
        (options.look_at, options.ik_blend) = (self.look_at, self.ik_blend);
        (options.dual_quaternion, options.morphs) = (self.dual_quaternion.clone(), self.morph.clone());
        options.skinning = match self.skinning {
            Blend::Linear => Skinning::Linear,
            Blend::DualQuaternion => Skinning::DualQuaternion,
        };
        options
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (place, guard) = (ModelPlace { path: &arguments.output, revises: None }, &arguments.read.guard);
    guard.permit_model(place)?;
    let (mut asset, mut options) = (arguments.read.open(&arguments.input)?, arguments.pose.options());
    if let Some(path) = &arguments.lattice {
        guard.note_read([path]);
        let name = arguments.save_morph.as_deref().unwrap_or(LATTICE_MORPH);
        asset = crate::add_lattice_morph(asset, &Lattice::open(path)?, name)?;
        options.morphs.push((LATTICE_MORPH.to_owned(), 1.0));
    }
    if arguments.save_morph.is_none() {
        let report;
        (asset, report) = crate::pose(asset, &options)?;
        report.warnings.iter().for_each(|warning| output::warning(arguments.input.display(), warning));
    }
    arguments.write.save(asset, place, guard)?;
    if !arguments.quiet {
        let done = if arguments.save_morph.is_some() { "Added the morph target" } else { "Posed" };
        io::summarize(&format!("{GREEN}{done}{GREEN:#}: {}\n", Plain(arguments.output.display())), &arguments.output)?;
    }
    Ok(ExitCode::Success)
}
