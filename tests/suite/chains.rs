//! Chains for what hangs, their springs, and the keys that those are baked into.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use autorig::{Action, AnimateOptions, Asset, ChainKind, ChainOptions, ChainReport, Markers};

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, dancer, mannequin, v};
use crate::support::{Folder, Glb, asset, figure, largest_step, written};

static DRESSED: LazyLock<Asset> =
    LazyLock::new(|| bound(&figure(&[("Cloth", &dancer::skirt(0.52)), ("Locks", &dancer::hair(1.14))])));

fn bound(model: &Model) -> Asset {
    autorig::bind(asset(&model.glb()), &Default::default()).unwrap().0
}

fn chained(asset: Asset) -> (Asset, ChainReport) {
    autorig::add_chains(asset, &Default::default()).unwrap()
}

fn marked(markers: Markers) -> Result<(Asset, ChainReport), autorig::Error> {
    let mut options = ChainOptions::default();
    options.markers = Some(markers);
    autorig::add_chains(DRESSED.clone(), &options)
}

fn kinds(report: &ChainReport) -> Vec<ChainKind> {
    Vec::from_iter(BTreeSet::from_iter(report.chains.iter().map(|chain| chain.kind)))
}

fn moving(asset: Asset, action: Action) -> (Glb, f64) {
    let mut options = AnimateOptions::default();
    options.motions = vec![action];
    let (asset, report) = autorig::animate(asset, &options).unwrap();
    (written(&asset), report.animations[0].seconds)
}

#[test]
fn each_kind_of_thing_that_hangs_gets_chains_and_the_body_none() {
    let things = [
        (ChainKind::Skirt, dancer::skirt(0.52)),
        (ChainKind::Skirt, dancer::skirt(0.12)),
        (ChainKind::Hair, dancer::hair(1.14)),
        (ChainKind::Cape, dancer::cape()),
        (ChainKind::Tail, dancer::tail()),
        (ChainKind::Ear, dancer::ears(0.25)),
    ];
    for (kind, shape) in things {
        let before = bound(&figure(&[("Thing", &shape)]));
        let (after, report) = chained(before.clone());
        assert_eq!(kinds(&report), [kind]);
        let (before, after, name) = (written(&before), written(&after), kind.name());
        after.assert_valid_skins();
        after.assert_looks_like(&before, "Thing");
        assert!(after.vertices("Thing").iter().any(|vertex| vertex.weight(name) > 0.99), "{name}");
        let mut body = before.vertices("Body").into_iter().zip(after.vertices("Body"));
        assert!(body.all(|(old, new)| old.distance(&new) < 1e-4), "the body follows the {name}");
    }
}

#[test]
fn short_hair_horns_trousers_and_gear_get_no_chains() {
    let [left, right] =
        [1.0, -1.0].map(|side| Shape::tube(v(0.1 * side, 0.8, 0.0), v(0.12 * side, 0.15, 0.0), 0.095, 16, 12));
    let sword = Shape::capsule(v(0.16, 1.0, 0.05), v(0.24, 0.3, -0.3), 0.02);
    let pack = Shape::ball(v(0.0, 0.0, 0.0), 1.0, 16).map(|p| v(0.15 * p.x, 1.2 + 0.25 * p.y, -0.2 + 0.11 * p.z));
    let things = [dancer::hair(1.57), dancer::ears(1.0), left.and(&right), sword, pack, dancer::skirt(0.85)];
    for (place, shape) in things.iter().enumerate() {
        let before = bound(&figure(&[("Thing", shape)]));
        let (after, report) = chained(before.clone());
        assert_eq!(kinds(&report), [], "thing {place}");
        assert!(written(&after).bytes == written(&before).bytes);
    }
}

#[test]
fn a_skirt_gets_a_ring_that_blends_and_gets_it_once() {
    let (once, report) = chained(DRESSED.clone());
    assert_eq!(report.chains.iter().filter(|chain| chain.kind == ChainKind::Skirt).count(), 12);
    let cloth = written(&once).vertices("Cloth");
    let mut hem = dancer::skirt(0.52).triangles;
    hem.retain(|corners| corners.iter().all(|&corner| cloth[corner as usize].position.y < 0.56));
    // From one chain to the next is a step of 2, and there are six columns of triangles between them.
    assert!((0.1..0.7).contains(&largest_step(&cloth, &hem)));
    assert!(cloth.iter().all(|vertex| vertex.position.y > 0.75 || vertex.weight("Skirt") > 0.99));
    assert!(once.springs().iter().all(|spring| !spring.colliders.is_empty()));
    let (twice, report) = chained(asset(&written(&once).bytes));
    assert!(report.chains.is_empty());
    assert_eq!(twice.springs(), once.springs());
}

#[test]
fn an_artists_own_chain_gets_a_spring_and_keeps_its_weights() {
    let mut model = mannequin::skeleton();
    let points = [0.0, 0.33, 0.66, 1.0].map(|share| v(0.0, 0.93, -0.1).lerp(&v(0.0, 0.72, -0.5), share));
    model.chain(&["tail.1", "tail.2", "tail.3"], "hips", &points);
    model.skin();
    model.mesh("Body", &mannequin::body(0.6));
    model.mesh("Thing", &dancer::tail());
    let before = bound(&model);
    let (after, report) = chained(before.clone());
    assert_eq!(report.chains.len(), 1);
    assert_eq!(report.chains[0].joints, ["tail.1", "tail.2", "tail.3", "tail.1_End"]);
    let (before, after) = (written(&before), written(&after));
    assert!((after.position("tail.1_End") - points[3]).norm() < 0.06);
    assert!(before.vertices("Thing").iter().zip(after.vertices("Thing")).all(|(old, new)| old.distance(&new) < 1e-6));
}

#[test]
fn markers_move_remove_and_add_chains() {
    let markers = Markers::open("fixtures/formats/markers-1-chains.toml").unwrap();
    let folder = Folder::with("again.toml", markers.to_string());
    assert_eq!(Markers::open(folder.path("again.toml")).unwrap(), markers);
    let (asset, report) = marked(markers).unwrap();
    let glb = written(&asset);
    glb.assert_valid_skins();
    assert!((glb.position("Hair2_2") - v(0.0, 1.4, -0.17)).norm() < 1e-5);
    assert!(report.chains.iter().all(|chain| !chain.name.starts_with("Skirt")));
    let cloth = glb.vertices("Cloth");
    assert!(cloth.iter().any(|vertex| vertex.weight("Apron") > 0.9));
    assert!(cloth.iter().all(|vertex| vertex.position.z > 0.05 || vertex.weight("Apron") == 0.0));
    assert!(glb.vertices("Body").iter().all(|vertex| vertex.weight("Apron") == 0.0));
}

#[test]
fn bad_chain_markers_are_refused_with_the_cause() {
    let cases = [
        ("Skrit1 = []", "did you mean 'Skirt1"),
        ("Sash = [[0, 95, 17], [0, 50, 25]]", "far outside the mesh"),
        ("Sash = [[0.7, 0.5, 0], [0.7, 0.2, 0]]", "no part of the mesh"),
        ("Sash = [[0, 1, 0]]", "2 to 64 different points"),
        ("Sash = [[0, 1, 0], [0, 0,5, 0]]", "decimal marks"),
    ];
    for (line, words) in cases {
        let folder = Folder::with("markers.toml", format!("version = 1\n[chains]\n{line}\n"));
        let error = Markers::open(folder.path("markers.toml")).and_then(marked).unwrap_err();
        assert!(format!("{error} {}", error.fix()).contains(words), "{line}: {error}");
    }
}

#[test]
fn baked_springs_swing_and_still_loop() {
    let asset = chained(DRESSED.clone()).0;
    for action in [Action::Walk, Action::Run, Action::TurnLeft] {
        let (mut glb, seconds) = moving(asset.clone(), action);
        let mut hair_at = |share: f64| {
            glb.play(share * seconds);
            glb.worlds()[glb.find("head")].try_inverse().unwrap().transform_point(&glb.position("Hair2_End").into())
        };
        let start = hair_at(0.0);
        assert!((hair_at(1.0) - start).norm() < 1e-3, "{action:?}");
        assert!((1..8).any(|eighth| (hair_at(f64::from(eighth) / 8.0) - start).norm() > 0.01), "{action:?}");
    }
}

#[test]
fn no_knee_goes_through_the_skirt_in_a_walk() {
    let (mut glb, seconds) = moving(chained(DRESSED.clone()).0, Action::Walk);
    let triangles = dancer::skirt(0.52).triangles;
    let is_thigh: Vec<bool> =
        glb.vertices("Body").iter().map(|vertex| (0.56..0.8).contains(&vertex.position.y)).collect();
    for step in 0..12 {
        glb.play(seconds * f64::from(step) / 12.0);
        let (cloth, hips) = (glb.vertices("Cloth"), glb.position("hips"));
        // A place on a leg shows if the cloth lies between it and the hips.
        let crosses = |to: Vec3, corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| cloth[corner as usize].position);
            let found = nalgebra::Matrix3::from_columns(&[b - a, c - a, hips - to]).lu().solve(&(hips - a));
            found.is_some_and(|at| at.min() >= 0.0 && at.x + at.y <= 1.0 && at.z < 1.0)
        };
        let body = glb.vertices("Body");
        let thighs = body.iter().zip(&is_thigh).filter(|(_, is_thigh)| **is_thigh).step_by(7);
        let through = thighs.filter(|(vertex, _)| triangles.iter().any(|corners| crosses(vertex.position, corners)));
        assert_eq!(through.count(), 0, "at step {step}");
    }
}
