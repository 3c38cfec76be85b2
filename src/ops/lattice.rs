//! Deforms meshes through a lattice, into a morph target.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::load;
use crate::animation::lattice::lattice_offset;
use crate::editing::morphs::add_morphs;
use crate::formats::lattice::{MOST_BYTES, read_lattice};
use crate::math::{Aabb, Vec3};
use crate::model::{Character, gather_geometry};
use crate::model::{Instance, LatticeGrid, MorphMaker};
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;

/// A grid of offsets that bends the space around a mesh. docs/correct.md describes its file.
#[derive(Debug, Clone)]
pub struct Lattice {
    name: String,
    grid: LatticeGrid,
}

impl Lattice {
    /// Reads a lattice file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        Self::from_reader(&path.display().to_string(), file)
    }

    /// Reads a lattice's JSON. Messages call it `name`.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = reader.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Error::Read { path: PathBuf::from(name), cause })?;
        Ok(Self { name: name.to_owned(), grid: read_lattice(&bytes).map_err(|fault| fault.in_file(name))? })
    }
}

/// Adds what a lattice does to the bind pose as a morph target with a weight of zero. A name that is taken is refused.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let lattice = autorig::Lattice::open("fixtures/formats/lattice-1.json")?;
/// let mut options = autorig::PoseOptions::default();
/// options.morphs.push(("stout".to_owned(), 1.0));
/// autorig::pose(autorig::add_lattice_morph(asset, &lattice, "stout")?, &options)?.0.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn add_lattice_morph(asset: Asset, lattice: &Lattice, name: &str) -> Result<Asset, Error> {
    Ok(asset.change(|character| add_morph(character, lattice, name))?.0)
}

fn add_morph(character: &mut Character, Lattice { name: file, grid }: &Lattice, name: &str) -> Checked<()> {
    let layout = load::layout(character)?;
    let shown: Vec<&Instance> = layout.instances().filter(|instance| !instance.is_flattened()).collect();
    let named = Named::new("mesh", shown.iter().map(|instance| instance.names()));
    let mut chosen = vec![grid.meshes.is_empty(); shown.len()];
    for pattern in &grid.meshes {
        let unknown = |_| named.unknown(format!("in {file}, the mesh"), pattern);
        let matches = named.matching(Setting("meshes"), pattern).map_err(unknown)?;
        matches.into_iter().for_each(|instance| chosen[instance] = true);
    }
    let instances = shown.iter().zip(chosen).filter(|entry| entry.1).map(|entry| (*entry.0).clone());
    let geometry = gather_geometry(character, instances.collect())?;
    let positions = &geometry.mesh.positions;
    let bounds = grid.bounds.unwrap_or_else(|| Aabb::around(positions));
    let offsets: Vec<Vec3> = positions.par_iter().map(|position| lattice_offset(grid, &bounds, position)).collect();
    if positions.is_empty() {
        return Err(Fault::new("", "it has no mesh to deform", "give a file with a mesh"));
    }
    let has_namesake =
        |instance: &&Instance| character.meshes[instance.mesh].morph_names().iter().any(|own| own == name);
    if let Some(instance) = geometry.instances.iter().find(has_namesake) {
        let cause = format!("'{}' has a morph target '{name}' already", instance.name);
        return Err(Fault::new("", cause, "choose another name, or start from the file without it"));
    }
    let mut morph = MorphMaker::new(&geometry.mesh).morph(name.to_owned(), &offsets);
    geometry.mesh.submeshes.iter().for_each(|submesh| morph.extend_to(&submesh.vertices));
    add_morphs(character, &geometry, &[morph])
}
