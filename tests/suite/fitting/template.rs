//! `rig --template` on creatures.

use super::dog;
use crate::generator::model::Model;
use crate::generator::v;
use crate::support::*;

/// Its stance alone does not show which pair of legs is the front one.
fn kitten() -> Model {
    let mut model = Model::default();
    let trunk = [(0.31, -0.15), (0.31, -0.05), (0.32, 0.15), (0.37, 0.17), (0.42, 0.18), (0.45, 0.35)];
    model.chain(&["Hips", "Spine", "Chest", "Neck", "Head"], "", &trunk.map(|(y, z)| v(0.0, y, z)));
    model.chain(
        &["Tail1", "Tail2", "Tail3", "Tail4"],
        "Hips",
        &[0.2, 0.3, 0.4, 0.5, 0.6].map(|back| v(0.0, 0.31, -back)),
    );
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        for (end, parent, z) in [("Front", "Chest", 0.15), ("Hind", "Hips", -0.15)] {
            let names = ["UpperLeg", "LowerLeg", "Foot", "Toes"].map(|part| format!("{side}{end}{part}"));
            model.chain(&names, parent, &[0.23, 0.14, 0.06, 0.02, 0.0].map(|y| v(0.08 * x, y, z)));
        }
    }
    model.skin();
    model
}

#[test]
fn every_leg_gets_the_bones_that_the_template_names_for_it() {
    let mut model = Model::default();
    model.mesh("Body", &dog());
    let folder = Folder::with("dog.glb", model.glb());
    folder.write("kitten.glb", kitten().glb());
    folder.ok("rig dog.glb -o out.glb --template kitten.glb");
    for vertex in folder.glb("out.glb").vertices("Body").iter().filter(|vertex| vertex.position.y < 0.2) {
        let side = if vertex.position.x > 0.0 { "Left" } else { "Right" };
        let end = if vertex.position.z > 0.0 { "Front" } else { "Hind" };
        assert!(vertex.weight(&format!("{side}{end}")) > 0.99, "{vertex:?}");
    }
}
