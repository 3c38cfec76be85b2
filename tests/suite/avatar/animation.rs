//! VRM animations.

use super::springs::as_version_0;
use super::*;

#[test]
fn a_vrma_moves_its_bones_as_the_avatar_does() {
    let folder = Folder::with("plain.glb", &*BOUND);
    folder.write("old.vrm", as_version_0(&AVATAR));
    for input in ["plain.glb", "old.vrm"] {
        folder.ok(&format!("convert {input} -o out.vrma"));
        let (mut motion, mut avatar) = (folder.glb("out.vrma"), Glb::parse(AVATAR.clone()));
        let bones =
            motion.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"].as_object().unwrap().clone();
        assert!(motion.count("meshes") == 0 && bones.len() > 40 && !bones.contains_key("leftEye"));
        for target in motion.json["animations"][0]["channels"].as_array().unwrap().iter().map(|own| &own["target"]) {
            assert!(
                target["path"] == "rotation"
                    || target["path"] == "translation" && target["node"] == bones["hips"]["node"]
            );
        }
        motion.play(0.9);
        avatar.play(0.9);
        for (name, entry) in &bones {
            let apart = motion.worlds()[index(&entry["node"])].column(3).xyz() - place(&avatar, name);
            assert!(apart.norm() < 2e-3, "{input}: {name} is off by {apart:?}");
        }
    }
}

#[test]
fn a_vrma_holds_the_clips_that_the_run_added() {
    let folder = Folder::with("in.vrm", &*AVATAR);
    folder.write("walk.bvh", include_str!("../../../fixtures/walk.bvh"));
    let clips = |name: &str| asset(&folder.read(name)).clip_names();
    assert!(!folder.ok("retarget in.vrm --from walk.bvh -o walk.vrma").stderr.contains("first clip"));
    assert_eq!(clips("walk.vrma"), ["walk"]);
    assert!(
        folder
            .ok("animate in.vrm --motion run,idle -o two.vrma")
            .stderr
            .contains("first clip of a .vrma, which is 'run'")
    );
    assert_eq!(clips("two.vrma"), ["run", "idle"]);
    folder.ok("retarget in.vrm --from walk.vrma -o again.vrm");

    folder.fails("convert walk.vrma -o out.vrm", &["no mesh"]);

    let mut still = model_of(&AVATAR);
    still.json.as_object_mut().unwrap().remove("animations");
    folder.write("still.vrm", still.glb());
    folder.fails("convert still.vrm -o out.vrma", &["no animation"]);
}
