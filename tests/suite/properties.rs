//! Invariants over seeded random meshes, skeletons and encodings. A failure prints its seed.

use autorig::WeightFormat;
use autorig::{Asset, Edit, Operation, PreviewOptions, Rule, TableFormat};
use fastrand::Rng;
use serde_json::json;

use crate::encodings::{UNCOMPRESSED, encode};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

fn point(rng: &mut Rng) -> Vec3 {
    v(rng.f64() - 0.5, rng.f64() - 0.5, rng.f64() - 0.5) * 2.0
}

fn random_shape(rng: &mut Rng, bones: &[(Vec3, Vec3)]) -> Shape {
    let (from, to) = bones[rng.usize(..bones.len())];
    let mut shape = match rng.u8(..4) {
        0 => Shape::capsule(from, to, 0.05 + 0.2 * rng.f64()),
        1 => Shape::ball(point(rng), 0.01 + 0.5 * rng.f64(), rng.usize(3..12)),
        2 => Shape::sheet(4, 6, |u, t| from.lerp(&to, t) + v(u, 0.0, 0.0)),
        _ => Shape { positions: (0..12).map(|_| point(rng)).collect(), triangles: vec![[0, 1, 2]], ..Shape::default() },
    };
    for _ in 0..rng.usize(..30) {
        let (count, picked) = (shape.positions.len() as u32, rng.usize(..shape.triangles.len()));
        match rng.u8(..5) {
            0 => shape.triangles[picked].swap(0, 1),
            1 => shape.triangles.push(shape.triangles[picked]),
            2 => shape.triangles.push([0; 3].map(|_| rng.u32(..count))),
            3 => shape.positions[rng.usize(..count as usize)] = shape.positions[rng.usize(..count as usize)],
            _ => shape.positions.push(point(rng)),
        }
    }
    shape
}

/// Returns the model, and its number of meshes.
pub fn random_model(rng: &mut Rng) -> (Model, usize) {
    let mut model = Model::default();
    let unit = 10f64.powi(rng.i32(-3..4));
    let mut bones: Vec<(Vec3, Vec3)> = Vec::new();
    for joint in 0..rng.usize(1..14) {
        let parent = (joint > 0).then(|| rng.usize(..joint));
        let head = parent.map_or(point(rng), |parent| [bones[parent].1, bones[parent].0, point(rng)][rng.usize(..3)]);
        bones.push((head, head + point(rng) * 0.6));
        model.joint(
            &format!("j{joint}"),
            &parent.map_or(String::new(), |parent| format!("j{parent}")),
            head * unit,
            bones[joint].1 * unit,
        );
    }
    model.skin();
    let meshes = rng.usize(1..5);
    for mesh in 0..meshes {
        let node = encode(
            &mut model,
            &format!("m{mesh}"),
            &random_shape(rng, &bones).map(|p| p * unit),
            UNCOMPRESSED[rng.usize(..UNCOMPRESSED.len())],
        );
        let node = &mut model.json["nodes"][node];
        node["extras"] = json!({"number": rng.f64()});
        if rng.bool() {
            node["rotation"] = point(rng).push(0.5).normalize().as_slice().into();
            node["scale"][0] = (node["scale"][0].as_f64().unwrap() * [1.0, -1.0, 1.7][rng.usize(..3)]).into();
        }
    }
    (model, meshes)
}

#[test]
fn any_valid_file_binds_looks_the_same_and_loses_nothing() {
    for seed in 0..250 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (model, meshes) = random_model(&mut rng);
        let options = options(|options| {
            options.max_influences = rng.usize(1..=8);
            options.falloff = rng.f64();
            options.weight_format = Some([WeightFormat::F32, WeightFormat::U16, WeightFormat::U8][rng.usize(..3)]);
        });
        let (before, (after, report)) = (Glb::parse(model.glb()), bind_bytes(&model.glb(), &options));
        for name in (0..meshes).map(|mesh| format!("m{mesh}")) {
            after.assert_looks_like(&before, &name);
            assert!(
                after.vertices(&name).iter().all(|vertex| (1..=options.max_influences).contains(&vertex.weights.len()))
            );
            assert_eq!(
                (after.find(&name), &after.node(&name)["extras"]),
                (before.find(&name), &before.node(&name)["extras"])
            );
        }
        // A mirrored or stretched mesh has its transform baked, and new data takes the place of what it replaces.
        let scales = (0..meshes).map(|mesh| &before.node(&format!("m{mesh}"))["scale"]);
        let is_baked = scales.into_iter().any(|scale| scale[0] != scale[1]);
        let is_kept = |index: &serde_json::Value| !is_baked && *index != before.json["skins"][0]["inverseBindMatrices"];
        for accessor in (0..before.count("accessors")).map(|index| json!(index)).filter(is_kept) {
            assert_eq!(after.accessor(&accessor), before.accessor(&accessor));
        }
        let has_surface = report.meshes.iter().any(|mesh| !mesh.parts.is_empty());
        assert!(
            !has_surface || report.warnings.iter().all(|warning| !warning.contains("could not be solved")),
            "{:?}",
            report.warnings
        );
        // Rounding may change how many sets of four a mesh needs.
        if options.max_influences <= 4 {
            assert!(bind_bytes(&after.bytes, &options).0.bytes.len() <= after.bytes.len() + 8);
        }
    }
}

/// Replaces one value of the JSON, anywhere, with a wrong one.
fn corrupt(value: &mut serde_json::Value, rng: &mut Rng) {
    let mut children: Vec<_> = match value {
        serde_json::Value::Array(items) => items.iter_mut().collect(),
        serde_json::Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.u8(..12) > 0 {
        return corrupt(children.swap_remove(rng.usize(..children.len())), rng);
    }
    *value = [
        json!(null),
        json!(rng.u8(..8)),
        json!(-1),
        json!(1e30),
        json!(0.5),
        json!("x"),
        json!([]),
        json!({}),
        json!([0, 0]),
        json!(u32::MAX),
    ][rng.usize(..10)]
    .clone();
}

#[test]
fn no_corruption_causes_a_panic() {
    let mut tallies = [(0, 0); VERBS.len()];
    for seed in 0..1500 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut model = random_model(&mut rng).0;
        if seed % 3 != 0 {
            model = crate::scenes::reopened(&bind(&model), &model);
        }
        let mut json = crate::outputs::gltf(&model, &crate::outputs::data_uri(&model.bin));
        (0..rng.usize(1..4)).for_each(|_| corrupt(&mut json, &mut rng));
        let Ok(asset) = Asset::from_reader("corrupt", json.to_string().as_bytes(), &Default::default()) else {
            continue;
        };
        // Every file meets `bind`, and one of the others.
        for verb in [0, 1 + seed as usize / 3 % (VERBS.len() - 1)] {
            let (done, refused) = &mut tallies[verb];
            *if VERBS[verb](asset.clone()).is_some() { done } else { refused } += 1;
        }
    }
    assert!(tallies.iter().all(|&(done, refused)| done > 10 && refused > 10), "{tallies:?}");
}

fn save(asset: Asset) -> Option<()> {
    asset.write_glb(std::io::sink()).ok()
}

/// Each gives `None` if it refuses the file.
const VERBS: [fn(Asset) -> Option<()>; 9] = [
    |asset| save(autorig::bind(asset, &Default::default()).ok()?.0),
    |asset| autorig::inspect(&asset, &Default::default()).ok().map(drop),
    |asset| {
        autorig::check(&asset, &Default::default()).iter().all(|found| found.rule != Rule::Unreadable).then_some(())
    },
    |asset| autorig::compare(&asset, &asset, &Default::default()).ok().map(drop),
    |asset| save(autorig::pose(asset, &Default::default()).ok()?.0),
    |asset| {
        let mut options = PreviewOptions::default();
        options.size = 64;
        autorig::preview(&asset, None, &options).ok().and(save(autorig::preview_model(&asset, &options).ok()?))
    },
    |asset| save(autorig::edit_weights(asset, &Edit::new(Operation::Smooth(1))).ok()?.0),
    |asset| {
        let table = autorig::export_weights(&asset, &Default::default(), TableFormat::Csv).ok()?;
        save(autorig::import_weights(asset, "table", table.as_bytes(), &Default::default(), &[]).ok()?.0)
    },
    |asset| save(autorig::transfer(asset.clone(), &asset, &Default::default()).ok()?.0),
];
