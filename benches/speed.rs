//! Times whole `autorig bind` processes on generated models: `cargo bench`.
//!
//! With `BLENDER_PYTHON` naming a Python that has `bpy`, it times Blender too; `benches/run` sets that up.

#[path = "../fixtures/generator/mod.rs"]
mod generator;

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use generator::model::Model;
use generator::shape::Shape;
use generator::{dancer, mannequin, v};
use serde_json::{Value, json};

struct Bench {
    folder: tempfile::TempDir,
}

/// The median time of `once`. `output` is removed before each run: replacing a file costs time of its own.
fn median(runs: usize, output: &Path, mut once: impl FnMut()) -> f64 {
    let time = |_| {
        let _ = std::fs::remove_file(output);
        let start = Instant::now();
        once();
        start.elapsed().as_secs_f64()
    };
    let mut seconds: Vec<f64> = (0..runs).map(time).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[runs / 2]
}

impl Bench {
    fn store(&self, model: &Model) -> PathBuf {
        let path = self.folder.path().join("in.glb");
        std::fs::write(&path, model.glb()).expect("the temporary folder is writable");
        path
    }

    /// Seconds for `autorig COMMAND input -o output`.
    fn time(&self, command: &str, input: &Path, output: &str, runs: usize) -> f64 {
        let output = self.folder.path().join(output);
        median(runs, &output, || {
            let mut process = Command::new(env!("CARGO_BIN_EXE_autorig"));
            process
                .current_dir(self.folder.path())
                .args(command.split(' '))
                .arg(input)
                .arg("-o")
                .arg(&output)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            assert!(process.status().is_ok_and(|status| status.success()));
        })
    }

    fn bind(&self, model: &Model, runs: usize) -> f64 {
        self.time("bind", &self.store(model), "out.glb", runs)
    }

    /// Times a case at one size and at four times that.
    fn scaling(&self, what: &str, size: usize, make: impl Fn(usize) -> Model) {
        let (small, large) = (self.bind(&make(size), 9), self.bind(&make(4 * size), 9));
        println!(
            "{what}: {size} take {:.1} ms, {} take {:.1} ms: {:.2} times",
            small * 1e3,
            4 * size,
            large * 1e3,
            large / small
        );
    }

    /// The commands that search among many small islands, on 2,000 hair cards and on 20,000.
    fn hair_cards(&self) {
        let [few, many] = [2_000, 20_000].map(|count| {
            let mut model = character(&mannequin::body(0.83));
            let card = |index: usize| {
                let (around, down) = (index as f64 * 2.4, 1.5 * (index as f64 / count as f64).sqrt());
                let out = v(down.sin() * around.cos(), down.cos(), down.sin() * around.sin());
                let side = v(-around.sin(), 0.0, around.cos()) * 0.016;
                Shape::sheet(1, 4, |u, t| v(0.0, 1.68 - 0.15 * t * t, 0.0) + out * (0.105 + 0.03 * t) + side * u)
            };
            model.mesh("Cards", &(1..count).fold(card(0), |hair, index| hair.and(&card(index))));
            let (bare, bound) = (self.store(&model), self.folder.path().join("bound.glb"));
            let bind = self.time("bind", &bare, "bound.glb", 1);
            model.mesh("Bead", &Shape::ball(v(0.0, 1.0, 0.12), 0.01, 4));
            let transfer = self.time("transfer --from bound.glb", &self.store(&model), "out.glb", 3);
            [
                bind,
                self.time("weights mirror", &bound, "out.glb", 3),
                transfer,
                self.time("preview", &bound, "out.png", 3),
                self.time("convert --chains", &bound, "out.glb", 3),
            ]
        });
        let commands = ["bind", "weights mirror", "transfer", "preview", "convert --chains"];
        for (command, (few, many)) in commands.iter().zip(few.iter().zip(many)) {
            println!(
                "{command}: 2,000 hair cards take {:.0} ms, and 20,000 take {:.1} times as long",
                few * 1e3,
                many / few
            );
        }
    }

    /// Blender's seconds for its weighting step and for its whole process, on the last output.
    fn blender(&self) -> Option<(f64, f64)> {
        let mut command = Command::new(std::env::var_os("BLENDER_PYTHON")?);
        command
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/blender.py"))
            .args(["out.glb", "blender.glb"])
            .current_dir(self.folder.path());
        let mut weighting = Vec::new();
        let whole = median(3, &self.folder.path().join("blender.glb"), || {
            let printed = String::from_utf8(command.output().expect("BLENDER_PYTHON runs").stdout).expect("UTF-8");
            let result: Value = printed
                .lines()
                .find_map(|line| serde_json::from_str(line).ok())
                .expect("blender.py prints a line of JSON");
            assert_eq!(result["unweighted"], 0, "Blender gave up, so its time means nothing");
            weighting.extend(result["seconds"].as_f64());
        });
        weighting.sort_by(f64::total_cmp);
        Some((weighting[1], whole))
    }
}

fn character(body: &Shape) -> Model {
    let mut model = mannequin::skeleton();
    model.skin();
    model.mesh("Body", body);
    model
}

fn snake(joints: usize, shape: &Shape) -> Model {
    let mut model = Model::default();
    let names: Vec<String> = (0..joints).map(|joint| format!("j{joint}")).collect();
    model.chain(
        &names,
        "",
        &(0..=joints).map(|joint| v(0.0, 2.0 * joint as f64 / joints as f64, 0.0)).collect::<Vec<_>>(),
    );
    model.mesh("Body", shape);
    model
}

/// The mannequin with each of its bones cut into `pieces`.
fn character_with_cut_bones(pieces: usize, body: &Shape) -> Model {
    let (source, mut model) = (mannequin::skeleton(), Model::default());
    let mut parents = vec![String::new(); source.joints.len()];
    for &(node, place) in &source.joints {
        let children: Vec<usize> =
            serde_json::from_value(source.json["nodes"][node]["children"].clone()).unwrap_or_default();
        let length = children
            .iter()
            .filter_map(|&child| source.json["nodes"][child]["translation"][1].as_f64())
            .fold(0.02, f64::max);
        let names: Vec<String> = (0..pieces)
            .map(|piece| format!("{}_{piece}", source.json["nodes"][node]["name"].as_str().unwrap_or("")))
            .collect();
        let points: Vec<_> = (0..=pieces)
            .map(|piece| (place * nalgebra::Point3::new(0.0, length * piece as f64 / pieces as f64, 0.0)).coords)
            .collect();
        model.chain(&names, &parents[node], &points);
        children.iter().for_each(|&child| parents[child].clone_from(&names[pieces - 1]));
    }
    model.mesh("Body", body);
    model
}

fn main() {
    let bench = Bench { folder: tempfile::tempdir().expect("a temporary folder") };
    let small = mannequin::body(0.83);
    let medium = small.subdivided().subdivided();
    for (body, runs, with_blender) in
        [(&small, 31, true), (&medium, 11, true), (&medium.subdivided().subdivided(), 3, false)]
    {
        let seconds = bench.bind(&character(body), runs);
        print!("{} vertices: {:.1} ms", body.positions.len(), seconds * 1e3);
        if let Some((weighting, whole)) = with_blender.then(|| bench.blender()).flatten() {
            print!(
                "; Blender's weighting {weighting:.2} s ({:.0} times), its whole process {whole:.2} s ({:.2}%)",
                weighting / seconds,
                100.0 * seconds / whole
            );
        }
        if runs == 11 {
            let sheet = bench.time("preview", &bench.folder.path().join("out.glb"), "sheet.png", runs);
            print!("; its preview sheet {:.1} ms ({:.2} times the bind)", sheet * 1e3, sheet / seconds);
            print!(
                "; correcting it {:.2} s",
                bench.time("correct", &bench.folder.path().join("out.glb"), "fixed.glb", 5)
            );
        }
        println!();
    }

    let (capture, walking) = (bench.folder.path().join("minute.bvh"), bench.folder.path().join("walking.glb"));
    // A step short of a loop, as real capture is.
    let text = generator::walk::bvh(55, 132);
    std::fs::write(&capture, text.lines().take(text.lines().count() - 60).collect::<Vec<_>>().join("\n"))
        .expect("the temporary folder is writable");
    bench.bind(&character(&small), 1);
    let retarget =
        |runs| bench.time("retarget --from minute.bvh", &bench.folder.path().join("out.glb"), "walking.glb", runs);
    let seconds = retarget(9);
    println!("retargeting a minute of 120 Hz capture: {:.0} ms", seconds * 1e3);

    bench.bind(&character(&medium), 1);
    retarget(1);
    let seconds = bench.time("convert", &walking, "out.fbx", 9);
    println!("writing {} vertices and that minute as FBX: {:.0} ms", medium.positions.len(), seconds * 1e3);

    let mut bare = Model::default();
    bare.mesh("Body", &medium);
    let seconds = bench.time("rig", &bench.store(&bare), "out.glb", 11);
    println!("rigging {} bare vertices: {:.0} ms", medium.positions.len(), seconds * 1e3);
    let seconds = bench.time("rig --animate", &bench.store(&bare), "out.fbx", 11);
    println!("the same, with all its motions, as FBX: {:.0} ms", seconds * 1e3);
    bare.mesh("Skirt", &dancer::skirt(0.52));
    bare.mesh("Hair", &dancer::hair(1.14));
    let seconds = bench.time("rig", &bench.store(&bare), "out.vrm", 11);
    println!("the same in a skirt and long hair, as a VRM avatar: {:.0} ms", seconds * 1e3);

    let bones = mannequin::skeleton().joints.len();
    bench.scaling(&format!("joints, on {} vertices", medium.positions.len()), bones, |joints| {
        character_with_cut_bones(joints / bones, &medium)
    });
    bench.scaling("islands", 2_500, |count| {
        let mut beads = Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2);
        for (t, angle) in (0..count).map(|i| (i as f64 / count as f64, i as f64 * 2.4)) {
            beads = beads.and(&Shape::ball(v(0.203 * angle.cos(), 2.0 * t, 0.203 * angle.sin()), 0.004, 4));
        }
        snake(16, &beads)
    });
    bench.hair_cards();
    bench.scaling("neighbours of one vertex", 25_000, |count| {
        snake(16, &Shape::sheet(count, 1, |u, t| v(t * (TAU * u.fract()).cos(), 2.0 * t, t * (TAU * u.fract()).sin())))
    });
    bench.scaling("coincident vertices", 100_000, |count| {
        let mut heap = Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2);
        let first = heap.positions.len() as u32;
        heap.positions
            .extend((0..count).map(|i| heap.positions[heap.triangles[200][i % 3] as usize]).collect::<Vec<_>>());
        heap.triangles.extend((0..count as u32 / 3).map(|i| [0, 1, 2].map(|k| first + 3 * i + k)));
        snake(16, &heap)
    });

    let sculpt = Shape::sheet(1000, 500, |u, t| v((TAU * u).cos(), 2.0 * t, (TAU * u).sin()));
    let forms =
        [("obj", sculpt.obj().into()), ("stl", sculpt.binary_stl("")), ("ply", sculpt.ply("binary_little_endian"))];
    for (extension, bytes) in forms {
        let path = bench.folder.path().join("sculpt").with_extension(extension);
        std::fs::write(&path, bytes).expect("the temporary folder is writable");
        let seconds = bench.time("convert", &path, "out.glb", 5);
        println!("converting {} triangles from .{extension}: {:.0} ms", sculpt.triangles.len(), seconds * 1e3);
    }

    let mut textured = character(&small);
    let plain = bench.bind(&textured, 9);
    let view = textured.view(&vec![0x5A; 256 << 20], None);
    textured.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    let extra = bench.bind(&textured, 7) - plain;
    let (original, copied) = (bench.folder.path().join("in.glb"), bench.folder.path().join("copy.glb"));
    let copy = median(7, &copied, || assert!(std::fs::copy(&original, &copied).is_ok()));
    println!("a 256 MiB texture adds {:.0} ms; copying the file takes {:.0} ms", extra * 1e3, copy * 1e3);
}
