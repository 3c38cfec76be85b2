//! Brush strokes, on the command line and in the config.

use crate::generator::v;
use crate::support::{BARE, Folder, Vertex, mean_distance};

const STROKES: &str = include_str!("../../../fixtures/formats/config-1-strokes.toml");

/// The body's vertex that is nearest to a place.
pub fn vertex_near(vertices: &[Vertex], [x, y, z]: [f64; 3]) -> usize {
    let distance = |vertex: usize| (vertices[vertex].position - v(x, y, z)).norm();
    (0..vertices.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()
}

fn rigged() -> (Folder, Vec<Vertex>) {
    let folder = Folder::with("bare.glb", BARE);
    folder.ok("rig bare.glb -o plain.glb");
    let vertices = folder.glb("plain.glb").vertices("Body");
    (folder, vertices)
}

#[test]
fn a_stored_stroke_stays_on_its_vertices_whatever_else_changes() {
    let (folder, plain) = rigged();
    folder.write("strokes.toml", STROKES);
    folder.write("pins.toml", "[joints]\nLeftLowerArm = [0.47, 1.4, 0.0]");
    let [left, right] = [0.3, -0.3].map(|x| vertex_near(&plain, [x, 1.44, 0.0]));
    let cases = [
        ("", ["LeftHand", "RightHand"]),
        ("--markers pins.toml", ["LeftHand", "RightHand"]),
        ("--target unreal --height 180", ["hand_l", "hand_r"]),
    ];
    for (flags, hands) in cases {
        assert_eq!(folder.ok(&format!("rig bare.glb -o out.glb --config strokes.toml {flags}")).stderr, "");
        let painted = folder.glb("out.glb").vertices("Body");
        for (vertex, hand) in [left, right].into_iter().zip(hands) {
            assert!((painted[vertex].weight(hand) - 0.8).abs() < 1e-3, "{flags}: {}", painted[vertex].weight(hand));
        }
        assert_eq!(painted[vertex_near(&plain, [0.1, 1.44, 0.0])].weight(hands[0]), 0.0);
    }
    folder.write("pins.toml", "remove = ['LeftHand']");
    let warning = folder.ok("rig bare.glb -o out.glb --config strokes.toml --markers pins.toml").stderr;
    assert!(warning.contains("strokes are skipped") && warning.contains("LeftHand"), "{warning}");
}

#[test]
fn flags_and_the_config_paint_alike() {
    let (folder, plain) = rigged();
    folder.write("strokes.toml", STROKES);
    folder.ok("weights apply plain.glb -o stored.glb --config strokes.toml");
    let brush = "--stroke 0.3,1.44,0 --stroke 0.33,1.44,0 --radius 0.08 --mirrored";
    folder.ok(&format!("weights set plain.glb -o typed.glb --joint LeftHand --value 0.8 {brush}"));
    folder.ok("weights smooth typed.glb -o typed.glb --iterations 4 --strength 0.5 --mesh Body --stroke 0.1,0.5,0.06 --radius 0.05");
    let [stored, typed] = ["stored.glb", "typed.glb"].map(|name| folder.glb(name).vertices("Body"));
    assert!(mean_distance(&stored, &typed) < 1e-6 && mean_distance(&stored, &plain) > 1e-3);

    folder.fails("weights apply plain.glb -o out.glb", &["no [[bind.edit]]", "--config"]);
    folder.fails("weights smooth plain.glb -o out.glb --stroke 0,1,0", &["radius"]);
    folder.fails("weights smooth plain.glb -o out.glb --stroke 0,1,0 --radius 0", &["--radius"]);
    folder.fails("weights smooth plain.glb -o out.glb --stroke 9,9,9 --radius 0.1", &["no vertex"]);
    folder.fails("weights prune plain.glb -o out.glb --stroke 0,1,0 --radius 1", &["--stroke", "--sphere"]);
}

#[test]
fn a_stroke_counts_once_keeps_locks_and_can_rub_off_a_whole_weight() {
    let (folder, plain) = rigged();
    let paint = |flags: &str| {
        folder.ok(&format!("weights {flags} plain.glb -o out.glb"));
        folder.glb("out.glb").assert_valid_skins();
        folder.glb("out.glb").vertices("Body")
    };
    let crown = vertex_near(&plain, [0.0, 2.0, 0.0]);
    let top = format!("--stroke 0,{0},0 --stroke 0.01,{0},0 --radius 0.1 --mirrored", plain[crown].position.y);
    assert_eq!(plain[crown].weight("Head"), 1.0);
    assert!((paint(&format!("add --joint Hips --value 0.25 {top}"))[crown].weight("Hips") - 0.25).abs() < 1e-6);
    let rubbed = paint(&format!("subtract --joint Head --value 0.25 {top}"));
    assert!((rubbed[crown].weight("Head") - 0.75).abs() < 1e-4 && rubbed[crown].weight("Neck") > 0.1);
    assert_eq!(paint(&format!("add --joint Hips --value 0.25 --lock Head {top}"))[crown].weight("Head"), 1.0);
}

#[test]
fn a_mirrored_stroke_finds_the_other_limb_of_a_posed_figure() {
    let folder = Folder::with("statue.glb", include_bytes!("../../../fixtures/statue.glb"));
    folder.ok("rig statue.glb -o plain.glb");
    let plain = folder.glb("plain.glb").vertices("Statue");
    let middle_of = |joint: &str| {
        let own: Vec<_> = plain.iter().filter(|vertex| vertex.weight(joint) > 0.8).collect();
        own.iter().map(|vertex| vertex.position).sum::<crate::generator::Vec3>() / own.len() as f64
    };
    let [left, right] = ["LeftLowerArm", "RightLowerArm"].map(middle_of);
    assert!((v(-left.x, left.y, left.z) - right).norm() > 0.15, "the arms must stand differently");
    let brush = format!("--stroke {},{},{} --radius 0.09 --mirrored", left.x, left.y, left.z);
    folder.ok(&format!("weights set plain.glb -o out.glb --joint LeftFoot --value 1 {brush}"));
    assert!(folder.glb("out.glb").vertices("Statue")[vertex_near(&plain, right.into())].weight("RightFoot") > 0.5);
}
