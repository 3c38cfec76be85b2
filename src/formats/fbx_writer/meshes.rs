//! Geometry: control points, polygons, and the layers of normals, UVs, colours and materials.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::container::Record;
use super::objects::{Id, Objects, UNITS};
use crate::math::{Vec3, direction, normal_matrix, to_f64};
use crate::model::{CharacterView, PrimitiveAppearance};

/// A submesh's vertices with its seams closed, since modellers expect one point where GPUs have several.
pub struct ControlPoints {
    /// The first vertex at each point.
    pub vertices: Vec<usize>,
    /// For each of the submesh's vertices.
    pub point_of: Vec<i32>,
}

impl ControlPoints {
    /// Vertices are one if they stay together in every pose.
    pub fn new(character: &CharacterView, submesh: usize) -> Self {
        let own = character.geometry.mesh.submeshes[submesh].vertices.clone();
        let mut morphs = vec![0; own.len()];
        for (target, morph) in character.morphs[submesh].iter().enumerate() {
            for (vertex, offset) in &morph.offsets {
                let (slot, mut hasher) = (&mut morphs[vertex.index() - own.start], DefaultHasher::new());
                (*slot, target, bits(offset)).hash(&mut hasher);
                *slot = hasher.finish();
            }
        }
        let (mut first_at, mut vertices) = (HashMap::with_capacity(own.len()), Vec::new());
        let point_of = own.zip(morphs).map(|(vertex, morphs)| {
            let first = *first_at.entry((bits(&character.positions()[vertex]), morphs)).or_insert(vertices.len());
            let is_same =
                vertices.get(first).is_some_and(|&other| character.weights.row(other) == character.weights.row(vertex));
            vertices.extend((!is_same).then_some(vertex));
            (if is_same { first } else { vertices.len() - 1 }) as i32
        });
        Self { point_of: point_of.collect(), vertices }
    }
}

fn bits(vector: &Vec3) -> [u64; 3] {
    vector.map(|x| (x + 0.0).to_bits()).into()
}

/// Adds a submesh's geometry to its model. Returns it, and its materials in the order that its polygons count them.
pub fn add_geometry(
    objects: &mut Objects,
    model: Id,
    character: &CharacterView,
    submesh: usize,
    points: &ControlPoints,
) -> (Id, Vec<Option<usize>>) {
    let (geometry, looks) = (&character.geometry, &character.appearance.submeshes[submesh].primitives);
    let first = geometry.mesh.submeshes[submesh].vertices.start;
    let (mut corners, mut polygons, mut materials, mut material_of) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for look in looks.iter().filter(|look| !look.triangles.is_empty()) {
        materials.extend((!materials.contains(&look.material)).then_some(look.material));
        let slot = materials.iter().position(|&known| known == look.material).unwrap_or(0) as i32;
        for triangle in &geometry.mesh.triangles[look.triangles.clone()] {
            let own = triangle.map(|vertex| (vertex as usize - first) as i32);
            let [a, b, c] = own.map(|vertex| points.point_of[vertex as usize]);
            // Importers drop a polygon that repeats a point, and some then drop all the normals too.
            if a != b && b != c && a != c {
                corners.extend(own);
                // A polygon's last point is written as its complement.
                polygons.extend([a, b, !c]);
                material_of.push(slot);
            }
        }
    }
    let positions = points.vertices.iter().flat_map(|&vertex| <[f64; 3]>::from(character.positions()[vertex] * UNITS));
    let mut content = vec![
        Record::leaf("GeometryVersion", 124),
        Record::leaf("Vertices", positions.collect::<Vec<f64>>()),
        Record::leaf("PolygonVertexIndex", polygons),
    ];
    let mut layers = Layers { character, submesh, corners, elements: Vec::new() };
    layers.add_shading();
    layers.add("LayerElementMaterial", "", "ByPolygon", vec![Record::leaf("Materials", material_of)]);
    content.extend(layers.into_records());
    let name = geometry.instances[submesh].mesh_name.as_ref().unwrap_or(&geometry.instances[submesh].name);
    (objects.add_to(model, ["Geometry", "Geometry", "Mesh"], name, content), materials)
}

/// What the layers of UVs are called, as in Maya.
pub fn uv_set_name(set: usize) -> String {
    format!("map{}", set + 1)
}

struct Layers<'a> {
    character: &'a CharacterView,
    submesh: usize,
    /// The submesh's vertex at each corner of each polygon.
    corners: Vec<i32>,
    /// Each with its number among those of its kind.
    elements: Vec<(i32, Record)>,
}

impl Layers<'_> {
    fn add_shading(&mut self) {
        let CharacterView { geometry, appearance, .. } = self.character;
        let to_world = normal_matrix(&geometry.instances[self.submesh].to_world);
        let normal = |normal: &[f32; 3]| direction(to_world * to_f64(*normal)).into();
        if let Some(normals) =
            self.gather(None, |look| look.shading.normals.iter().map(normal).collect::<Vec<[f64; 3]>>())
        {
            self.add_by_corner("LayerElementNormal", "", ["Normals", "NormalsIndex"], normals);
        }
        let in_srgb = |&[r, g, b, a]: &[f32; 4]| [srgb(r), srgb(g), srgb(b), a.into()];
        if let Some(colours) = self.gather(Some([1.0; 4]), |look| look.shading.colours.iter().map(in_srgb).collect()) {
            self.add_by_corner("LayerElementColor", "colorSet1", ["Colors", "ColorIndex"], colours);
        }
        let sets = appearance.submeshes[self.submesh].primitives.iter().map(|look| look.shading.uv_sets.len()).max();
        for set in 0..sets.unwrap_or(0) {
            let uvs = |look: &PrimitiveAppearance| {
                // Importers disagree on a texture's own transform, so it goes into the UVs.
                let material = look.material.map(|material| &appearance.materials.materials[material]);
                let transform =
                    material.and_then(|own| own.textures().find(|texture| texture.uv_set == set)?.transform);
                let placed = look
                    .shading
                    .uv_sets
                    .get(set)
                    .into_iter()
                    .flatten()
                    .map(|&uv| transform.map_or(uv, |own| own.apply(uv)));
                // V runs up from an image's bottom.
                placed.map(|[u, v]| [f64::from(u), 1.0 - f64::from(v)]).collect()
            };
            if let Some(uvs) = self.gather(Some([0.0; 2]), uvs) {
                self.add_by_corner("LayerElementUV", &uv_set_name(set), ["UV", "UVIndex"], uvs);
            }
        }
    }

    /// A value for each of the submesh's vertices. A primitive without any gets the `filler`; without one, or if no
    /// primitive has any, there is no layer.
    fn gather<const N: usize>(
        &self,
        filler: Option<[f64; N]>,
        of: impl Fn(&PrimitiveAppearance) -> Vec<[f64; N]>,
    ) -> Option<Vec<f64>> {
        let (mut all, mut has_any) = (Vec::new(), false);
        for (primitive, vertices) in self.character.geometry.blocks(self.submesh) {
            let mut own = of(&self.character.appearance.submeshes[self.submesh].primitives[primitive]);
            has_any |= !own.is_empty();
            if own.is_empty() {
                own.resize(vertices.len(), filler?);
            }
            all.extend(own.into_flattened());
        }
        has_any.then_some(all)
    }

    fn add_by_corner(
        &mut self,
        kind: &'static str,
        name: &str,
        [values_key, index_key]: [&'static str; 2],
        values: Vec<f64>,
    ) {
        let arrays = vec![Record::leaf(values_key, values), Record::leaf(index_key, self.corners.clone())];
        self.add(kind, name, "ByPolygonVertex", arrays);
    }

    fn add(&mut self, kind: &'static str, name: &str, mapping: &str, arrays: Vec<Record>) {
        let number = self.elements.iter().filter(|element| element.1.name == kind).count() as i32;
        let head = vec![
            Record::leaf("Version", 101),
            Record::leaf("Name", name),
            Record::leaf("MappingInformationType", mapping),
            Record::leaf("ReferenceInformationType", "IndexToDirect"),
        ];
        self.elements
            .push((number, Record::leaf(kind, number).holding([head, arrays].into_iter().flatten().collect())));
    }

    /// The elements, and then the layers that list them.
    fn into_records(self) -> Vec<Record> {
        let layer = |number: i32| {
            let listed = self.elements.iter().filter(|element| element.0 == number).map(|(_, element)| {
                Record::group(
                    "LayerElement",
                    vec![Record::leaf("Type", element.name), Record::leaf("TypedIndex", number)],
                )
            });
            Record::leaf("Layer", number).holding([Record::leaf("Version", 100)].into_iter().chain(listed).collect())
        };
        let layers: Vec<Record> =
            (0..=self.elements.iter().map(|element| element.0).max().unwrap_or(0)).map(layer).collect();
        self.elements.into_iter().map(|element| element.1).chain(layers).collect()
    }
}

/// IEC 61966-2-1.
fn srgb(linear: f32) -> f64 {
    let linear = f64::from(linear);
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
