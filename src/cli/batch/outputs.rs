//! Which files a batch works on. Outputs that would collide, or replace an input, are refused here.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::inputs;
use super::inputs::{Input, Outputs};
use super::replacing::has_same_content;
use super::stamp::is_stamped;
use super::verb::{FileFlags, Verb, sheet_path};
use crate::cli::output;
use crate::cli::output::{Failure, Plain};
use crate::cli::paths::{is_stream, real};

/// All shards make the same choice, so that they agree on who takes what.
pub fn choose_inputs(verb: &impl Verb, arguments: &FileFlags, folder: &Path) -> Result<Vec<Input>> {
    if arguments.inputs.iter().any(|path| is_stream(path)) {
        bail!(Failure::new("stdin has no name to mirror in --out-dir", "use -o FILE"));
    }
    if folder.exists() && !folder.is_dir() {
        bail!(Failure::new(
            format!("{}: --out-dir is not a folder", folder.display()),
            "name a folder, or use -o for a file"
        ));
    }
    let extension = arguments.out_format.as_deref().map(str::to_lowercase);
    let found = inputs::find(
        &arguments.inputs,
        &arguments.many.formats,
        Some(Outputs { folder, extension: extension.as_deref() }),
    )?;
    found.warn_of_skipped();
    let mut inputs = found.inputs;
    let rigs: Vec<PathBuf> = inputs
        .iter()
        .flat_map(|input| verb.side_inputs(&input.path))
        .map(|rig| real(&rig))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let made_from: HashMap<PathBuf, PathBuf> = inputs
        .iter()
        .map(|input| (real(&folder.join(&input.relative)), input.path.clone()))
        .filter(|(output, source)| *output != real(source))
        .collect();
    // A shell's `**/*.glb` also lists the last run's outputs, and the rig.
    let named: HashSet<&PathBuf> = arguments.inputs.iter().collect();
    inputs.retain(|input| {
        let source = real(&input.path);
        let maker = made_from.get(&source).filter(|_| source == real(&folder.join(&input.relative)));
        let is_output =
            maker.is_some_and(|maker| is_stamped(folder, input) || is_made_from(verb, arguments, maker, &source));
        let is_only_a_rig = rigs.contains(&source) && (!named.contains(&input.path) || has_no_mesh(arguments, &source));
        if is_only_a_rig && arguments.verbose {
            output::message(&format!("skipped, as it only serves the others: {}\n", Plain(input.path.display())));
        }
        !is_output && !is_only_a_rig
    });

    let (real_folder, searched): (_, Vec<PathBuf>) =
        (real(folder), arguments.inputs.iter().filter(|path| path.is_dir()).map(|path| real(path)).collect());
    let sources: HashSet<PathBuf> = inputs.iter().map(|input| real(&input.path)).chain(rigs).collect();
    let mut claimed: HashMap<String, &Input> = HashMap::new();
    for input in &inputs {
        let output = folder.join(&input.relative);
        let lands = real(&output);
        if sources.contains(&lands)
            || searched.iter().any(|searched| lands.starts_with(searched) && searched.starts_with(&real_folder))
        {
            bail!(Failure::new(
                format!("{}: the output would lie among the inputs", output.display()),
                "name another folder in --out-dir, or leave that folder's files out of the inputs; with --incremental, earlier outputs are known and may be replaced"
            ));
        }
        // Some file systems ignore case, and a preview drops the extension.
        let key = if arguments.preview { sheet_path(&input.relative) } else { input.relative.clone() };
        if let Some(first) = claimed.insert(real(&folder.join(&key)).to_string_lossy().to_lowercase(), input) {
            bail!(Failure::new(
                format!(
                    "{} and {} would both be written to {}",
                    first.path.display(),
                    input.path.display(),
                    folder.join(key).display()
                ),
                "name a folder that holds both, or give each its own --out-dir"
            ));
        }
    }
    arguments.read.guard.note_read(sources);
    if arguments.preview && inputs.iter().any(|input| sheet_path(&folder.join(&input.relative)).exists()) {
        // That picture may be a texture of a model whose turn comes later.
        let models: BTreeSet<PathBuf> = inputs
            .iter()
            .flat_map(|input| verb.side_inputs(&input.path).into_iter().chain([input.path.clone()]))
            .collect();
        models.iter().for_each(|model| arguments.read.note_textures(model));
    }
    Ok(inputs)
}

/// Names the models in the output folder that no input gives. A run on single files says nothing about the others.
pub fn leftovers_warning(verb: &impl Verb, arguments: &FileFlags, inputs: &[Input], folder: &Path) -> Option<String> {
    const SHOWN: usize = 5;
    if !folder.is_dir() || !arguments.inputs.iter().all(|path| path.is_dir()) {
        return None;
    }
    let files = |input: &Input| {
        [input.path.clone(), folder.join(&input.relative)].into_iter().chain(verb.side_inputs(&input.path))
    };
    let known: HashSet<PathBuf> = inputs.iter().flat_map(files).map(|path| real(&path)).collect();
    let found = inputs::find(&[folder.to_owned()], &[], None).ok()?.inputs;
    let names: Vec<String> = found
        .iter()
        .filter(|file| !known.contains(&real(&file.path)))
        .map(|file| inputs::shown(&file.relative))
        .collect();
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    let listed = names[..names.len().min(SHOWN)].join(", ");
    (!names.is_empty()).then(|| format!("no input gives {listed}{more}; delete an output whose source is gone"))
}

/// Whether `output` holds just what `input` would give now, so that replacing it loses nothing.
fn is_made_from<V: Verb>(verb: &V, arguments: &FileFlags, input: &Path, output: &Path) -> bool {
    let fresh = || {
        let asset = arguments.read.open(input)?;
        let old_clips = asset.clip_names();
        let (asset, report) = verb.apply(input, asset, None)?;
        arguments.write.prepare(asset, output, &V::kept_clips(old_clips, &report))
    };
    let old = arguments.read.unguarded().read_silently(output);
    old.is_ok_and(|old| fresh().is_ok_and(|(new, _)| has_same_content(&old, &new)))
}

fn has_no_mesh(arguments: &FileFlags, path: &Path) -> bool {
    let report =
        arguments.read.unguarded().read_silently(path).and_then(|asset| crate::inspect(&asset, &Default::default()));
    report.is_ok_and(|report| report.meshes.is_empty())
}
