//! Copies a file's morph targets onto the meshes of another.

use std::collections::HashMap;

use rayon::prelude::*;

use super::load;
use crate::editing::morphs::add_morphs;
use crate::math::Vec3;
use crate::model::{Character, Geometry, Instance, Layout, NewMorph, VertexId, gather_geometry, gather_morphs};
use crate::rigging::morph_transfer::MorphCarrier;
use crate::support::error::{Checked, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// The meshes that have morph targets. Targets with one name are one, whichever meshes have them.
pub struct MorphSource {
    geometry: Geometry,
    morphs: Vec<(String, Vec<(VertexId, Vec3)>)>,
}

/// For each of the layout's meshes, whether one of the patterns matches it.
fn matched(layout: &Layout, setting: &'static str, patterns: &[String]) -> Checked<Vec<bool>> {
    Named::new("mesh", layout.instances().map(Instance::names)).select(Setting(setting), patterns)
}

impl MorphSource {
    /// Corrective shapes are left out: they mean nothing without their drivers.
    pub fn read(source: &Character, meshes: &[String]) -> Checked<Self> {
        let layout = load::layout(source)?;
        let chosen = layout.instances().zip(matched(&layout, "source_meshes", meshes)?);
        let chosen = chosen.filter(|(_, is_matched)| *is_matched || meshes.is_empty()).map(|entry| entry.0);
        let morphed =
            chosen.filter(|instance| !source.meshes[instance.mesh].morphs.is_empty() && !instance.is_flattened());
        let (geometry, drivers) = (gather_geometry(source, morphed.cloned().collect())?, source.drivers()?);
        let (mut morphs, mut place_of) = (Vec::<(String, Vec<_>)>::new(), HashMap::new());
        for target in
            gather_morphs(source, &geometry)?.into_iter().flatten().filter(|own| !drivers.has_shape(&own.name))
        {
            let place = *place_of.entry(target.name.clone()).or_insert(morphs.len());
            morphs.extend((place == morphs.len()).then_some((target.name, Vec::new())));
            morphs[place].1.extend(target.offsets);
        }
        if morphs.is_empty() || geometry.mesh.triangles.is_empty() {
            let fix = format!("name a file with blend shapes in {}", Setting("source"));
            return Err(Fault::new("", "it has no surface with morph targets to copy", fix));
        }
        Ok(Self { geometry, morphs })
    }

    pub fn has_weights(&self) -> bool {
        self.geometry.instances.iter().any(Instance::has_weights)
    }

    /// Each mesh that any of the morphs moves gets them all, in the source's order, and `names` gets theirs. A target
    /// of the same name is replaced, with a warning.
    pub fn give(
        &self,
        character: &mut Character,
        meshes: &[String],
        exclude_meshes: &[String],
        names: &mut Vec<String>,
        warnings: &mut Vec<Warning>,
    ) -> Checked<()> {
        let layout = load::layout(character)?;
        let choice =
            matched(&layout, "meshes", meshes)?.into_iter().zip(matched(&layout, "exclude_meshes", exclude_meshes)?);
        let is_chosen = |instance: &Instance, (is_named, is_excluded): (bool, bool)| {
            (is_named || meshes.is_empty()) && !is_excluded && !instance.is_flattened()
        };
        let chosen = layout.instances().zip(choice).filter(|(instance, choice)| is_chosen(instance, *choice));
        let geometry = gather_geometry(character, chosen.map(|entry| entry.0.clone()).collect())?;
        let mut morphs: Vec<NewMorph> = Vec::new();
        if !geometry.mesh.positions.is_empty() {
            let carrier = MorphCarrier::new(&self.geometry.mesh, &geometry.mesh);
            morphs = self.morphs.par_iter().map(|(name, offsets)| carrier.carry(name, offsets)).collect();
        }
        if morphs.iter().all(|morph| morph.displacements.is_empty()) {
            let fix = "put both in the same place, in the same units";
            return Err(Fault::new("", "no mesh is near enough to what the source's morph targets move", fix));
        }
        let moves = |morph: &NewMorph, vertices| !morph.within(vertices).is_empty();
        let submeshes = geometry.mesh.submeshes.iter().map(|submesh| &submesh.vertices);
        let reached: Vec<_> = submeshes.filter(|&vertices| morphs.iter().any(|morph| moves(morph, vertices))).collect();
        morphs.iter_mut().for_each(|morph| reached.iter().for_each(|vertices| morph.extend_to(vertices)));
        for (instance, submesh) in geometry.instances.iter().zip(&geometry.mesh.submeshes) {
            let mut replaced = character.meshes[instance.mesh].morph_names();
            replaced.retain(|name| morphs.iter().any(|morph| morph.name == *name && moves(morph, &submesh.vertices)));
            let what = format!("'{}' had these morph targets, which are replaced", instance.name);
            warnings.extend(WarningKind::Replaced.listing(&what, &replaced));
        }
        add_morphs(character, &geometry, &morphs)?;
        names.extend(morphs.into_iter().map(|morph| morph.name));
        Ok(())
    }
}
