//! `autorig preview`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::pose::PoseFlags;
use crate::cli::config::selection::SelectionFlags;
use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::{ModelPlace, refuse_binary_on_terminal};
use crate::cli::io::ReadFlags;
use crate::cli::io::WriteFlags;
use crate::cli::output::{Failure, GREEN, Plain};
use crate::cli::paths::{extension, is_stream};
use crate::cli::{browser, io};
use crate::{FilmOptions, PreviewOptions, View, ViewerOptions};

#[derive(Args)]
pub struct Arguments {
    /// A model, or - for glTF on stdin
    input: PathBuf,
    /// Another skinning of the same mesh, for an .html page to show beside the first; or more models for --play
    other: Vec<PathBuf>,
    /// A .png to draw, or - for one on stdout; an .html page to explore in a browser; or a .glb or .gltf to get the colours on the model
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show these joints' weights, from blue (0) to red (1)
    #[arg(long, value_name = "GLOB", conflicts_with = "topology")]
    joint: Vec<String>,
    /// Show islands, non-manifold edges and duplicate vertices
    #[arg(long)]
    topology: bool,
    /// Film the models side by side in their own colours, playing this animation in a loop; or name one for each
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["joint", "topology", "on", "axes", "PoseFlags"])]
    play: Vec<String>,
    /// Draw this many moments of each --play in a row, as a still picture
    #[arg(long, value_name = "N", requires = "play", value_parser = clap::value_parser!(u8).range(1..=64))]
    strip: Option<u8>,
    /// Leave these meshes out
    #[arg(long, value_name = "GLOB")]
    hide_mesh: Vec<String>,
    /// Draw the input, a garment, on the body in this file
    #[arg(long, value_name = "BODY")]
    on: Option<PathBuf>,
    /// Draw the world's axes with a scale; --topology and a selection always have them
    #[arg(long)]
    axes: bool,
    /// Where to look from; several give a panel each
    #[arg(long, value_enum, value_delimiter = ',')]
    view: Vec<Side>,
    /// The side of each panel
    #[arg(long, value_name = "PIXELS", default_value_t = 512, value_parser = clap::value_parser!(u16).range(64..=4096))]
    size: u16,
    /// Open the output once it is written
    #[arg(long)]
    open: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    pose: PoseFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    Front,
    Back,
    #[value(alias = "side")]
    Left,
    Right,
    Top,
    Bottom,
    ThreeQuarter,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (output, guard) = (&arguments.output, &arguments.read.guard);
    refuse_binary_on_terminal(output)?;
    let mut options = PreviewOptions::default();
    (options.joints, options.topology, options.size, options.pose) =
        (arguments.joint.clone(), arguments.topology, arguments.size.into(), arguments.pose.options());
    (options.hidden_meshes, options.axes) = (arguments.hide_mesh.clone(), arguments.axes);
    options.selection = arguments.selection.is_given().then(|| arguments.selection.selection());
    if options.selection.is_some() && (options.topology || !options.joints.is_empty()) {
        bail!(Failure::new(
            "a selection takes the place of --joint and --topology",
            "give one of them; --hide-mesh leaves meshes out"
        ));
    }
    let views = [View::Front, View::Back, View::Left, View::Right, View::Top, View::Bottom, View::ThreeQuarter];
    options.views = arguments.view.iter().map(|&side| views[side as usize]).collect();

    match extension(output).as_str() {
        _ if !arguments.play.is_empty() => write_film(arguments, options)?,
        "glb" | "gltf" | "fbx" | "html" | "htm" if arguments.on.is_some() => {
            bail!(Failure::new("--on draws pictures only", "end the output in .png"))
        }
        "html" | "htm" if arguments.other.len() < 2 => write_page(arguments, &options)?,
        _ if !arguments.other.is_empty() => {
            let cause = "only a page can show two files, and only a film more";
            bail!(Failure::new(cause, "give one file, end the output in .html, or name an animation with --play"))
        }
        "glb" | "gltf" | "fbx" => {
            let model = crate::preview_model(&arguments.read.open(&arguments.input)?, &options)?;
            arguments.write.save(model, ModelPlace { path: output, revises: None }, guard)?
        }
        extension if matches!(extension, "png" | "apng") || is_stream(output) => {
            let asset = arguments.read.open_to_look(&arguments.input)?;
            let body = arguments.on.as_ref().map(|body| arguments.read.open_donor(body)).transpose()?;
            guard.write_file(output, crate::preview(&asset, body.as_ref(), &options)?)?
        }
        _ => bail!(Failure::new(
            format!("{}: the output's extension names no format that a preview has", output.display()),
            "end it in .png, .html, .glb or .gltf"
        )),
    }
    if !arguments.quiet {
        io::summarize(&format!("{GREEN}Drew{GREEN:#}: {}\n", Plain(output.display())), output)?;
    }
    if arguments.open && !is_stream(output) {
        browser::open(output);
    }
    Ok(ExitCode::Success)
}

fn write_film(arguments: &Arguments, picture: PreviewOptions) -> Result<()> {
    let Arguments { input, other, output, play, read, .. } = arguments;
    if !matches!(extension(output).as_str(), "png" | "apng") && !is_stream(output) {
        bail!(Failure::new("--play draws pictures only", "end the output in .png"));
    }
    if picture.selection.is_some() {
        bail!(Failure::new("a selection does not apply to --play", "leave it out; --hide-mesh leaves meshes out"));
    }
    let (files, count) = (1 + other.len(), play.len().max(1 + other.len()));
    if ![files, play.len()].iter().all(|given| [1, count].contains(given)) {
        let cause = format!("--play names {} animations for {files} files", play.len());
        bail!(Failure::new(cause, "name one for all, or one for each"));
    }
    let assets = [input].into_iter().chain(other).map(|path| read.open(path)).collect::<Result<Vec<_>>>()?;
    let cast: Vec<_> = assets.iter().cycle().zip(play.iter().map(String::as_str).cycle()).take(count).collect();
    let PreviewOptions { views, size, hidden_meshes, .. } = picture;
    let options = FilmOptions { views, size, hidden_meshes, strip: arguments.strip.map(usize::from) };
    read.guard.write_file(output, crate::film(&cast, &options)?)
}

fn write_page(arguments: &Arguments, picture: &PreviewOptions) -> Result<()> {
    let for_pictures = [
        ("--joint", !picture.joints.is_empty()),
        ("--topology", picture.topology),
        ("--hide-mesh", !picture.hidden_meshes.is_empty()),
        ("--axes", picture.axes),
        ("a selection", picture.selection.is_some()),
        ("--view", !picture.views.is_empty()),
    ];
    let given = for_pictures.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag));
    if let Some(flag) = given.or(arguments.pose.first_given()) {
        let fix = "leave it out and choose what to see in the page, or end the output in .png";
        bail!(Failure::new(format!("{flag} does not apply to an .html page"), fix));
    }
    let (asset, mut options) = (arguments.read.open(&arguments.input)?, ViewerOptions::default());
    if let Some(other) = arguments.other.first() {
        options.other = Some(arguments.read.open_donor(other)?.into());
    }
    arguments.read.guard.write_file(&arguments.output, crate::viewer(&asset, &options)?.into_bytes())
}
