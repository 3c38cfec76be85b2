//! The other binding methods, and `transfer`.

use autorig::{Method, RigidMesh, TransferOptions};

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::v;
use crate::support::*;

#[test]
fn envelopes_blend_where_they_overlap_and_strays_go_to_the_nearest_bone() {
    let mut model = arm();
    model.mesh("Stray", &Shape::ball(v(3.0, 1.6, 0.0), 0.01, 4));
    let with = |radii: Vec<(String, f64)>| {
        bind_with(&model, |options| (options.method, options.envelope_radii) = (Method::Envelope, radii))
    };
    let upper_at = |glb: &Glb, y: f64| {
        glb.vertices("Arm").iter().find(|vertex| (vertex.position.y - y).abs() < 1e-4).unwrap().weight("upper")
    };
    let estimated = with(Vec::new());
    assert_eq!([0.5, 1.5].map(|y| upper_at(&estimated, y)), [1.0, 0.0]);
    assert!((upper_at(&estimated, 1.0) - 0.5).abs() < 0.01 && (0.05..0.45).contains(&upper_at(&estimated, 1.1)));
    assert!(estimated.vertices("Stray").iter().all(|vertex| vertex.weight("fore") == 1.0));
    assert!((upper_at(&with(vec![("upper".into(), 0.6)]), 1.5) - 0.5).abs() < 0.01);
}

#[test]
fn rigid_puts_each_island_on_one_joint_and_empty_puts_all_on_the_root() {
    let mut model = arm_rig();
    model.mesh(
        "Robot",
        &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 1.2, 0.0), 0.2, 8, 6).and(&Shape::tube(
            v(0.0, 0.9, 0.0),
            v(0.0, 2.0, 0.0),
            0.15,
            8,
            6,
        )),
    );
    let upper = |method| {
        bind_with(&model, |options| options.method = method)
            .vertices("Robot")
            .iter()
            .map(|vertex| vertex.weight("upper"))
            .collect::<Vec<_>>()
    };
    assert_eq!(upper(Method::Rigid), [[1.0; 56], [0.0; 56]].concat());
    assert_eq!(upper(Method::Empty), [1.0; 112]);
}

fn transferred(shape: &Shape, source: &Glb, set: impl FnOnce(&mut TransferOptions)) -> Vec<Vertex> {
    let (mut bare, mut options) = (Model::default(), TransferOptions::default());
    bare.mesh("Target", shape);
    set(&mut options);
    let glb = written(&autorig::transfer(asset(&bare.glb()), &asset(&source.bytes), &options).unwrap().0);
    glb.assert_valid_skins();
    glb.assert_looks_like(&Glb::parse(bare.glb()), "Target");
    glb.vertices("Target")
}

#[test]
fn transfer_onto_the_same_mesh_returns_its_weights_and_onto_a_finer_one_interpolates_them() {
    let source = bind(&figure(&[]));
    let mut expected = source.vertices("Body");
    assert!(mean_distance(&transferred(&BODY, &source, |_| {}), &expected) < 1e-6);

    let fine = BODY.subdivided();
    expected.resize(fine.positions.len(), expected[0].clone());
    for (&[a, b, c], split) in BODY.triangles.iter().zip(fine.triangles.chunks(4)) {
        for (middle, ends) in split[3].into_iter().zip([[a, b], [b, c], [c, a]]) {
            let mut weights = std::collections::BTreeMap::new();
            ends.iter()
                .flat_map(|&end| &expected[end as usize].weights)
                .for_each(|(name, weight)| *weights.entry(name.clone()).or_insert(0.0) += weight / 2.0);
            expected[middle as usize].weights = weights;
        }
    }
    let distance = mean_distance(&transferred(&fine, &source, |_| {}), &expected);
    assert!(distance < 0.02, "{distance}");
}

#[test]
fn a_loose_skirt_comes_out_smoother_than_by_closest_point() {
    let source = bind(&figure(&[]));
    let skirt = Shape::lathe(v(0.0, 1.0, 0.0), v(0.0, 0.45, 0.0), 64, 24, |t| (t, 0.165 + 0.12 * t))
        .map(|p| v(p.x, p.y, p.z * 0.7));
    let body = source.vertices("Body");
    let closest: Vec<Vertex> = skirt
        .positions
        .iter()
        .map(|p| {
            body.iter().min_by(|a, b| (a.position - p).norm().total_cmp(&(b.position - p).norm())).unwrap().clone()
        })
        .collect();
    let inpainted = transferred(&skirt, &source, |_| {});
    let (ours, plain) = (largest_step(&inpainted, &skirt.triangles), largest_step(&closest, &skirt.triangles));
    assert!(plain > 1.9 && ours < 0.4 * plain, "a step of {ours}, against {plain}");
    assert!(
        inpainted
            .iter()
            .filter(|vertex| vertex.position.x > 0.2 && vertex.position.y < 0.8)
            .all(|vertex| vertex.weight(".L") > 0.6)
    );
}

#[test]
fn transfer_matches_an_existing_skeleton_by_name() {
    let folder = Folder::with(
        "source.glb",
        painted(chain_rig(3), "Arm", &arm_shape(), |_, _| vec![(0, 0.5), (1, 0.3), (2, 0.2)]).glb(),
    );
    let mut shorter = chain_rig(2);
    shorter.mesh("Sleeve", &Shape::tube(v(0.0, 0.5, 0.0), v(0.0, 1.5, 0.0), 0.21, 12, 6));
    folder.write("in.glb", shorter.glb());
    assert!(folder.ok("transfer in.glb --from source.glb -o out.glb").stderr.contains("'j2'"));
    assert!(folder.glb("out.glb").vertices("Sleeve").iter().all(|vertex| (vertex.weight("j1") - 0.5).abs() < 1e-6));
    folder.write("stranger.glb", arm().glb());
    folder.fails("transfer stranger.glb --from source.glb -o out.glb", &["stranger.glb", "'j0'"]);
    folder.fails("transfer in.glb --from stranger.glb -o out.glb", &["stranger.glb", "no mesh with weights"]);
}

#[test]
fn transfer_gives_each_of_two_like_named_skeletons_its_own_weights() {
    let mut model = arm();
    model.joints.clear();
    model.chain(&["upper", "fore"], "", &[5.0, 5.5, 7.0].map(|x| v(x, 0.0, 0.0)));
    model.skin();
    model.mesh("Other", &Shape::capsule(v(5.0, 0.0, 0.0), v(7.0, 0.0, 0.0), 0.2));
    let source = bind(&model);
    let glb = written(&autorig::transfer(asset(&model.glb()), &asset(&source.bytes), &Default::default()).unwrap().0);
    assert!(["Arm", "Other"].iter().all(|name| mean_distance(&glb.vertices(name), &source.vertices(name)) < 1e-6));
}

#[test]
fn transfer_keeps_the_two_sides_of_a_hard_seam_apart() {
    let cut = arm_shape().regroup(|corners| Some(usize::from(corners.iter().any(|p| p.y > 1.01))));
    let is_upper = |vertex: usize| {
        let mut around = cut.triangles.iter().filter(|corners| corners.contains(&(vertex as u32))).flatten();
        around.all(|&corner| cut.positions[corner as usize].y < 1.01)
    };
    let source = painted(arm_rig(), "Arm", &cut, |vertex, _| vec![(u16::from(!is_upper(vertex)), 1.0)]);
    for vertex in transferred(&arm_shape().subdivided(), &Glb::parse(source.glb()), |_| {}) {
        if (vertex.position.y - 1.0).abs() > 0.01 {
            assert_eq!(vertex.weight("upper"), f64::from(vertex.position.y < 1.0), "{vertex:?}");
        }
    }
}

fn wide_skirt() -> Shape {
    Shape::lathe(v(0.0, 1.0, 0.0), v(0.0, 0.3, 0.0), 48, 28, |t| (t, 0.175 + 0.15 * t)).map(|p| v(p.x, p.y, p.z * 0.75))
}

#[test]
fn a_long_skirt_goes_with_the_knee_behind_it() {
    let cloth = transferred(&wide_skirt(), &bind(&figure(&[])), |_| {});
    let before_knee = |vertex: &&Vertex| (vertex.position - v(0.15, 0.5, 0.19)).norm() < 0.05;
    let least = cloth.iter().filter(before_knee).map(|vertex| vertex.weight(".L")).reduce(f64::min).unwrap();
    assert!(least > 0.8, "{least}");
}

#[test]
fn a_loose_button_takes_the_weights_of_the_cloth_under_it() {
    let skirt = wide_skirt();
    let spot = skirt.positions.iter().position(|p| (p - v(0.04, 0.5, 0.22)).norm() < 0.025).unwrap();
    let button = Shape::ball(skirt.positions[spot] + v(0.0, 0.0, 0.004), 0.003, 6);
    let vertices = transferred(&skirt.clone().and(&button), &bind(&figure(&[])), |_| {});
    for vertex in &vertices[skirt.positions.len()..] {
        assert!(vertex.distance(&vertices[spot]) < 0.06, "{vertex:?} on {:?}", vertices[spot]);
    }
}

#[test]
fn transfer_keeps_the_meshes_rigid_that_the_user_names() {
    let (source, cuff) = (bind(&arm()), Shape::tube(v(0.0, 0.9, 0.0), v(0.0, 1.5, 0.0), 0.21, 16, 8));
    assert!(transferred(&cuff, &source, |_| {}).iter().any(|vertex| vertex.weight("upper") > 0.5));
    for (joint, expected) in [(None, "fore"), (Some("upper"), "upper")] {
        let vertices = transferred(&cuff, &source, |options| options.rigid_meshes = vec![RigidMesh::new("T*", joint)]);
        assert!(vertices.iter().all(|vertex| vertex.weight(expected) == 1.0));
    }
}

#[test]
fn transfer_matches_joints_across_namespaces_and_takes_no_name_for_a_number() {
    for (theirs, ours, lower) in [
        (["rig:upper", "rig:fore"], ["rig1:upper", "rig1:fore"], "rig1:upper"),
        (["node_3", "node_4"], ["node_4", "node_3"], "node_3"),
    ] {
        let model = |names: [&str; 2]| {
            let mut model = Model::default();
            model.chain(&names, "", &[0.0, 1.0, 2.0].map(|y| v(0.0, y, 0.0)));
            model.skin();
            model.mesh("Arm", &arm_shape());
            model
        };
        let source = asset(&bind(&model(theirs)).bytes);
        let (result, report) = autorig::transfer(asset(&model(ours).glb()), &source, &Default::default()).unwrap();
        assert_eq!(report.warnings, []);
        let vertices = written(&result).vertices("Arm");
        assert!(vertices.iter().filter(|vertex| vertex.position.y < 0.4).all(|vertex| vertex.weight(lower) == 1.0));
    }
}

#[test]
fn the_summary_of_the_empty_method_counts_one_joint() {
    let folder = Folder::with("in.glb", arm().glb());
    assert!(folder.ok("bind in.glb -o out.glb --method empty").stdout.contains("to 1 of 2 joints"));
}
