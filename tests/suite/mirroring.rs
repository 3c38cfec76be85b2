//! `weights mirror`.

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{mannequin, v};
use crate::support::*;

#[test]
fn mirror_pairs_joints_by_any_convention_or_by_position_on_an_uneven_mesh() {
    let uneven = BODY.clone().map(|p| p + v((40.0 * p.y).sin(), 0.0, (30.0 * p.x + 1.0).sin()) * 0.001);
    let good = bind(&figure(&[])).vertices("Body");
    type Rename = fn(&str, &str, usize) -> String;
    let renames: [Rename; 4] = [
        |stem, side, _| format!("{stem}.{side}"),
        |stem, side, _| format!("{}_{stem}", if side == "L" { "Left" } else { "Right" }),
        |stem, side, _| format!("{stem}_{}", side.to_lowercase()),
        |_, _, node| format!("b{node}"),
    ];
    for rename in renames {
        let mut rig = mannequin::skeleton();
        rig.skin();
        let slots = |vertex: usize| {
            good[vertex].weights.iter().map(|(name, &weight)| (rig.find(name) as u16, weight as f32)).collect()
        };
        let [mut expected, mut spoiled] = [false, true].map(|spoil| {
            painted(
                rig.clone(),
                "Body",
                &uneven,
                |vertex, p| if spoil && p.x < -0.02 { vec![(1, 1.0)] } else { slots(vertex) },
            )
        });
        for (node, name) in
            rig.joints.iter().map(|joint| (joint.0, rig.json["nodes"][joint.0]["name"].as_str().unwrap()))
        {
            let name = name.split_once('.').map_or(name.to_owned(), |(stem, side)| rename(stem, side, node));
            (expected.json["nodes"][node]["name"], spoiled.json["nodes"][node]["name"]) =
                (name.clone().into(), name.into());
        }
        let folder = Folder::with("in.glb", spoiled.glb());
        folder.ok("weights mirror in.glb -o out.glb");
        let (mirrored, expected) =
            (folder.glb("out.glb").vertices("Body"), Glb::parse(expected.glb()).vertices("Body"));
        assert!(mean_distance(&mirrored, &expected) < 0.02, "{}", mean_distance(&mirrored, &expected));
        assert!(
            mirrored
                .iter()
                .zip(&expected)
                .filter(|(vertex, _)| vertex.position.x > 0.01)
                .all(|(a, b)| a.weights == b.weights)
        );
    }
}

/// A trunk, and a joint with a ball on each side of it, as far out as given. Slot 1 is at +X.
fn balls(names: [&str; 2], out: [f64; 2]) -> Model {
    let mut model = Model::default();
    let places = [v(out[0], 1.8, 0.3), v(-out[1], 1.8, 0.3)];
    model.joint("trunk", "", v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0));
    names.into_iter().zip(places).for_each(|(name, place)| _ = model.joint(name, "trunk", place, place * 1.1));
    model.skin();
    let model = painted(model, "Trunk", &arm_shape(), |_, _| vec![(0, 1.0)]);
    let model = painted(model, "Plus", &Shape::ball(places[0], 0.012, 8), |_, _| vec![(1, 1.0)]);
    painted(model, "Minus", &Shape::ball(places[1], 0.013, 7), |_, _| vec![(0, 0.5), (2, 0.5)])
}

fn mirrored(model: &Model) -> (Glb, String) {
    let run = Folder::with("in.glb", model.glb()).ok("weights mirror in.glb -o - --from left");
    (Glb::parse(run.bytes), run.stderr)
}

#[test]
fn a_small_mesh_close_to_the_middle_copies_from_its_counterpart() {
    let (glb, _) = mirrored(&balls(["eye.L", "eye.R"], [0.02, 0.02]));
    assert!(glb.vertices("Minus").iter().all(|vertex| vertex.weight("eye.R") == 1.0));
}

#[test]
fn serial_numbers_do_not_hide_which_side_is_left() {
    let (glb, _) = mirrored(&balls(["Right_Wing_068", "Left_Wing_069"], [0.5, 0.5]));
    assert!(glb.vertices("Plus").iter().all(|vertex| vertex.weight("Right_Wing_068") == 0.5));
}

#[test]
fn a_joint_without_a_counterpart_is_never_copied_across() {
    let mut model = balls(["a.L", "a.R"], [0.5, 0.5]);
    model.joint("holster", "trunk", v(0.5, 1.0, 0.0), v(0.5, 0.9, 0.0));
    model.json["skins"] = serde_json::json!([]);
    model.skin();
    let model = painted(model, "Holster", &Shape::ball(v(0.5, 1.0, 0.0), 0.05, 8), |_, _| vec![(3, 1.0)]);
    let model = painted(model, "Pouch", &Shape::ball(v(-0.5, 1.0, 0.0), 0.05, 8), |_, _| vec![(0, 1.0)]);
    let (glb, messages) = mirrored(&model);
    assert!(glb.vertices("Pouch").iter().all(|vertex| vertex.weight("trunk") == 1.0));
    assert!(messages.contains("without a counterpart"), "{messages}");
}

/// A sheet across the middle, whose halves have a vertex each on the centre line. Slots 3 and 4 are the thighs.
fn mirrored_centre_line(left: &[(u16, f32)], right: &[(u16, f32)]) -> Vec<Vertex> {
    let mut model = Model::default();
    model.chain(&["hips", "spine", "chest"], "", &[1.0, 1.2, 1.4, 1.6].map(|y| v(0.0, y, 0.0)));
    for (name, x) in [("thigh.L", 0.1), ("thigh.R", -0.1)] {
        model.joint(name, "hips", v(x, 1.0, 0.0), v(x, 0.5, 0.0));
    }
    model.skin();
    for (name, side, row) in [("Left", 0.2, left), ("Right", -0.2, right)] {
        let half = Shape::sheet(4, 4, |across, up| v(side * across, 0.9 + 0.2 * up, 0.1));
        model = painted(model, name, &half, |_, _| row.to_vec());
    }
    let (glb, _) = mirrored(&model);
    let vertices = glb.vertices("Left").into_iter().chain(glb.vertices("Right"));
    let centre: Vec<Vertex> = vertices.filter(|vertex| vertex.position.x == 0.0).collect();
    assert!(!centre.is_empty());
    centre
}

#[test]
fn the_centre_line_follows_both_thighs_alike_where_one_had_all_its_weight() {
    for right in [3, 4, 0] {
        for vertex in mirrored_centre_line(&[(3, 1.0)], &[(right, 1.0)]) {
            assert_eq!([vertex.weight("thigh.L"), vertex.weight("thigh.R")], [0.5, 0.5]);
        }
    }
}

#[test]
fn the_limit_on_influences_drops_no_half_of_a_pair_on_the_centre_line() {
    let row = [(0, 0.3), (1, 0.25), (2, 0.2), (3, 0.25)];
    for vertex in mirrored_centre_line(&row, &row) {
        assert!(vertex.weight("thigh.L") > 0.1 && vertex.weight("thigh.L") == vertex.weight("thigh.R"));
    }
}
