//! The MTL files that a model names, and the materials that it takes from them.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;

use super::geometry::Geometry;
use super::material::Definition;
use super::names::{MaterialName, MaterialNames};
use super::statements::statements;
use crate::formats::import::{Context, Textures};
use crate::model::Material;
use crate::support::error::Checked;
use crate::support::text;

/// What exporters write after `usemtl` for faces without a material, in lower case.
const NO_MATERIAL: [&str; 6] = ["", "(null)", "none", "default", "defaultmat", "initialshadinggroup"];

/// The materials that faces use, and the place among them of each of the geometry's material names.
pub fn materials(geometry: &Geometry, context: &mut Context) -> Checked<(Vec<Material>, Vec<Option<usize>>)> {
    let (files, is_complete) = read_files(geometry, context)?;
    let texts: Vec<_> = files.iter().map(|(_, bytes)| text::decode(bytes)).collect();
    let mut library = Library::default();
    for ((path, bytes), text) in files.iter().zip(&texts) {
        library.add_file(path, text, bytes, context);
    }
    let mut is_used = vec![false; geometry.materials.list.len()];
    for face in &geometry.faces {
        is_used.get_mut(face.material as usize).into_iter().for_each(|is_used| *is_used = true);
    }
    let (mut materials, mut places, mut undefined) = (Vec::new(), Vec::new(), Vec::new());
    let mut textures = Textures::default();
    for (name, is_used) in geometry.materials.list.iter().zip(is_used) {
        let material = match library.find(name) {
            _ if !is_used => None,
            Some(definition) => Some(definition.to_material(name.text, &mut textures, context)?),
            None if NO_MATERIAL.contains(&name.text.to_lowercase().as_str()) => None,
            None => {
                undefined.push(name.text);
                Some(Material::plain(name.text))
            }
        };
        places.push(material.is_some().then_some(materials.len()));
        materials.extend(material);
    }
    if let Some((first, others)) = undefined.split_first().filter(|_| is_complete) {
        let others = if others.is_empty() { String::new() } else { format!(" or {} more", others.len()) };
        context.warn(format!(
            "no material library defines '{first}'{others}, so those faces are white; make `usemtl` agree with a \
             `newmtl` in the MTL file"
        ));
    }
    let images: HashSet<&str> = library.definitions.iter().flat_map(Definition::image_paths).collect();
    images.into_iter().for_each(|path| context.note_side_file(path));
    Ok((materials, places))
}

/// Each library with its path, and whether none is missing.
fn read_files(geometry: &Geometry, context: &mut Context) -> Checked<(Vec<(String, Bytes)>, bool)> {
    let (mut files, mut missing, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for &line in &geometry.libraries.list {
        // The format separates names with spaces, and exporters write names that hold spaces.
        let is_list = line.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let paths = if is_list { line.split_whitespace().collect() } else { vec![line] };
        for path in paths.into_iter().filter(|&path| seen.insert(path)) {
            match context.side_file("mtllib", path)? {
                Some(bytes) => files.push((path.to_owned(), bytes)),
                None => missing.push(path),
            }
        }
    }
    // People rename a model and its library together, which leaves `mtllib` behind.
    let namesake = format!("{}.mtl", context.stem);
    if files.is_empty()
        && !geometry.materials.list.is_empty()
        && let Some(bytes) = context.side_file("mtllib", &namesake)?
    {
        if let Some(path) = missing.first() {
            context.warn(format!("the material library '{path}' is missing, so '{namesake}' is read in its place"));
        }
        return Ok((vec![(namesake, bytes)], true));
    }
    missing.iter().for_each(|path| context.warn_missing("material library", path));
    Ok((files, missing.is_empty()))
}

#[derive(Default)]
struct Library<'a> {
    definitions: Vec<Definition<'a>>,
    by_stored_name: HashMap<&'a [u8], usize>,
    /// `None` where several names are alike.
    by_loose_name: HashMap<String, Option<usize>>,
}

impl<'a> Library<'a> {
    /// A line that cannot be read costs only its own value, so it gets a warning.
    fn add_file(&mut self, path: &str, text: &'a str, bytes: &'a [u8], context: &mut Context) {
        let (mut names, first) = (MaterialNames::in_file(bytes), self.definitions.len());
        let mut first_fault = None;
        for statement in statements(text) {
            if statement.keyword == "newmtl" {
                let (name, place) = (names.of(&statement), self.definitions.len());
                self.by_stored_name.insert(name.stored, place);
                self.by_loose_name.entry(loose(name.text)).and_modify(|known| *known = None).or_insert(Some(place));
                self.definitions.push(Definition::default());
            } else if let Some(definition) = self.definitions[first..].last_mut() {
                first_fault = first_fault.or(definition.set(&statement).err());
            }
        }
        if let Some(fault) = first_fault {
            context.warn(format!("{}, so it is passed over; correct that line", fault.in_file(path).problem()));
        }
    }

    fn find(&self, name: &MaterialName) -> Option<&Definition<'a>> {
        let loosely = || *self.by_loose_name.get(&loose(name.text)).filter(|_| !text::is_garbled(name.text))?;
        Some(&self.definitions[self.by_stored_name.get(name.stored).copied().or_else(loosely)?])
    }
}

/// Some exporters spell a name in one way in the model and in another in the library.
fn loose(name: &str) -> String {
    name.to_lowercase().replace([' ', '\t'], "_")
}
