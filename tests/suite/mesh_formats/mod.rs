//! OBJ, STL and PLY, and how commands find files of these formats.

mod materials;
pub mod textures;

use serde_json::json;

use crate::generator::shape::Shape;
use crate::generator::v;
use crate::generator::viewer::png_of;
use crate::support::{Folder, Glb, arm, arm_shape, assert_survives_damage};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
/// An L of area 3, listed from a corner that does not see all of it.
const CONCAVE: [&str; 6] = ["2 1 0", "1 1 0", "1 2 0", "0 2 0", "0 0 0", "2 0 0"];

fn convert(name: &str, content: impl AsRef<[u8]>) -> Glb {
    let folder = Folder::with(name, content);
    assert_eq!(folder.ok(&format!("convert {name} -o out.glb")).stderr, "", "{name}");
    folder.glb("out.glb")
}

fn attribute(glb: &Glb, mesh: &str, name: &str) -> Vec<Vec<f64>> {
    glb.accessor(&glb.primitives(mesh)[0]["attributes"][name])
}

fn text_ply(vertex_properties: &str, vertices: &[&str], face_properties: &str, faces: &[&str]) -> String {
    let (vertex_count, face_count, rows) = (vertices.len(), faces.len(), [vertices, faces].concat().join("\n"));
    format!(
        "ply\nformat ascii 1.0\nelement vertex {vertex_count}\nproperty float x\nproperty float y\nproperty float z\n\
         {vertex_properties}element face {face_count}\nproperty list uchar int vertex_indices\n{face_properties}\
         end_header\n{rows}\n"
    )
}

/// A binary PLY with its header changed.
fn with_header(shape: &Shape, change: impl Fn(&str) -> String) -> Vec<u8> {
    let file = shape.ply("binary_little_endian");
    let (header, body) = file.split_at(file.windows(7).position(|window| window == b"header\n").unwrap() + 7);
    [change(str::from_utf8(header).unwrap()).as_bytes(), body].concat()
}

fn every_form(shape: &Shape) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let text_ply = String::from_utf8(shape.ply("ascii")).unwrap();
    vec![
        ("Arm.obj", shape.obj().into()),
        ("Arm.OBJ", [b"# mod\xe8le\r\n", shape.obj().replace('\n', "\r\n").as_bytes()].concat()),
        ("Arm.obj", shape.obj().replace('\n', "\r").replace(' ', "\t").into()),
        ("Arm.obj", utf16(shape.obj())),
        ("Arm.obj", shape.obj().to_uppercase().replace('.', ",").into()),
        ("Arm.obj", format!("# saved in C:\\models\\\n{}\0\0\x1a", shape.obj().replace('\n', " # in C:\\\n")).into()),
        ("Arm.obj", shape.obj().replace(' ', " \\\r\n ").into()),
        (
            "Arm.obj",
            (shape.obj().lines().rev().filter(|line| line.starts_with('f')))
                .chain(shape.obj().lines().filter(|line| line.starts_with('v')))
                .flat_map(|line| [line, "\n"])
                .collect::<String>()
                .into(),
        ),
        ("Arm.stl", [shape.binary_stl("solid Arm"), vec![0; 512]].concat()),
        ("Arm.stl", [&[0; 84], &shape.binary_stl("")[84..]].concat()),
        ("Arm.stl", (shape.text_stl("Arm").replace('\n', "\r").replace('.', ",") + "\0\0\0").into()),
        ("Arm.stl", shape.text_stl(r"C:\Users\me\Arm").replace("end", "end ").replace(" 0.", " .").into()),
        ("Arm.ply", with_header(shape, |header| header.replace('\n', "\r"))),
        ("Arm.ply", with_header(shape, |header| header.replace('\n', "\r\n").to_uppercase())),
        ("Arm.ply", with_header(shape, |header| header.replace("1.0\n", "1.0\ncomment up to end_header\n"))),
        ("Arm.ply", [shape.ply("binary_little_endian"), vec![0; 512]].concat()),
        ("Arm.ply", text_ply.replacen("1.0\n", "1.0\nCreated by Blender3D 247, source file: \n", 1).into()),
        ("Arm.ply", (text_ply.replace(" 0.", " .").replace("-0.", "-.").replace('\n', "\r") + "\0\0\0").into()),
        ("Arm.ply", text_ply.replace('.', ",").replacen("1,0", "1.0", 1).into()),
        ("Arm.stl", shape.binary_stl("")),
        ("Arm.stl", shape.binary_stl("solid Arm")),
        ("Arm.stl", shape.text_stl("Arm").into()),
        ("Arm.Stl", shape.text_stl("").to_uppercase().replace("NORMAL 0 0 0", "NORMAL NAN NAN NAN").into()),
        ("Arm.ply", shape.ply("binary_little_endian")),
        ("Arm.ply", shape.ply("binary_big_endian")),
        ("Arm.ply", format!("\u{feff}{}", text_ply.replace('\n', " \r\n\r\n")).into()),
        ("Arm.ply", utf16(text_ply.clone())),
        ("Arm.ply", text_ply.into()),
    ]
}

#[test]
fn every_form_gives_the_same_surface() {
    let (shape, reference) = (arm_shape(), Glb::parse(arm().glb()));
    for (name, content) in every_form(&shape) {
        let glb = convert(name, content);
        assert_eq!(glb.vertices("Arm").len(), shape.positions.len(), "{name}");
        assert!((glb.volume("Arm") - reference.volume("Arm")).abs() < 1e-6, "{name}");
    }
}

#[test]
fn damaged_bytes_give_an_error_or_a_file_that_opens() {
    let ball = Shape::ball(v(0.0, 0.0, 0.0), 1.0, 4);
    assert_survives_damage("in.obj", ball.obj().as_bytes());
    assert_survives_damage("in.obj", b"mtllib a\no a\nv 0 0 0 1 1 1\nv 1 0 0\nv 1 1 0\nv 0 2 0\nv 0 1 0\n#MRGB ff102030\nvt 0 1\nvn 0 0 1\ng b\nusemtl c\nf 1/1/1 2/-1/1 3//1 \\\n4 5\n");
    assert_survives_damage("in.stl", &ball.binary_stl(""));
    assert_survives_damage("in.stl", ball.text_stl("ball").as_bytes());
    assert_survives_damage("in.ply", &ball.ply("ascii"));
    assert_survives_damage("in.ply", &ball.ply("binary_big_endian"));
}

#[test]
fn a_concave_polygon_keeps_its_outline_and_its_side() {
    let obj = CONCAVE.map(|vertex| format!("v {vertex}\n")).concat() + "f -6 -5 -4 -3 -2 -1\n";
    for (name, content) in [("L.obj", obj), ("L.ply", text_ply("", &CONCAVE, "", &["6 0 1 2 3 4 5"]))] {
        let glb = convert(name, content);
        let (vertices, corners) = (glb.vertices("L"), glb.accessor(&glb.primitives("L")[0]["indices"]).concat());
        let area = |corners: &[f64]| {
            let [a, b, c] = [0, 1, 2].map(|k| vertices[corners[k] as usize].position);
            (b - a).cross(&(c - a)).z / 2.0
        };
        assert!(corners.chunks(3).all(|triangle| area(triangle) >= 0.0), "{name}");
        assert_eq!(corners.chunks(3).map(area).sum::<f64>(), 3.0, "{name}");
    }
}

#[test]
fn a_quad_is_split_along_the_diagonal_that_lies_inside_it() {
    let glb = convert("dart.obj", "v -1 0 0\nv 0 5 0\nv 1 0 0\nv 0 9 0\nf 1 2 3 4\n");
    let corners = glb.accessor(&glb.primitives("dart")[0]["indices"]).concat();
    let heights: Vec<f64> = corners.iter().map(|&at| glb.vertices("dart")[at as usize].position.y).collect();
    assert!(heights.chunks(3).all(|triangle| triangle.contains(&5.0) && triangle.contains(&9.0)), "{heights:?}");
}

#[test]
fn triangle_strips_keep_their_side_across_restarts() {
    let vertices = ["0 0 0", "1 0 0", "0 1 0", "1 1 0", "0 2 0", "1 2 0"];
    let glb = convert("a.ply", text_ply("", &vertices, "", &["10 0 1 2 3 -1 2 3 4 5 5"]).replace("face", "tristrips"));
    let (vertices, corners) = (glb.vertices("a"), glb.accessor(&glb.primitives("a")[0]["indices"]).concat());
    let area = |corners: &[f64]| {
        let [a, b, c] = [0, 1, 2].map(|k| vertices[corners[k] as usize].position);
        (b - a).cross(&(c - a)).z / 2.0
    };
    assert_eq!(corners.chunks(3).map(area).collect::<Vec<_>>(), [0.5; 4]);
}

#[test]
fn a_binary_ply_with_cr_alone_may_begin_with_a_line_feed() {
    let x = f32::from_le_bytes([b'\n', 0, 0x80, 0x3f]);
    let shape = Shape { positions: vec![v(x.into(), 0.0, 0.0), v(0.0, 1.0, 0.0), v(0.0, 0.0, 0.0)], ..arm_shape() };
    let shape = Shape { triangles: vec![[0, 1, 2]], ..shape };
    let glb = convert("a.ply", with_header(&shape, |header| header.replace('\n', "\r")));
    assert_eq!(attribute(&glb, "a", "POSITION")[0][0], f64::from(x));
}

#[test]
fn odd_uvs_and_normals_cost_no_face() {
    let glb = convert("a.obj", format!("{TRIANGLE}vt 0.25\nvn -1.#IND00 -nan(ind) 1.#QNAN\nf 1/1/1 2/1/1 3/1/1\n"));
    assert_eq!(attribute(&glb, "a", "TEXCOORD_0")[0], [0.25, 1.0]);
    assert_eq!(attribute(&glb, "a", "NORMAL")[0], [0.0, 0.0, 1.0]);
    let normals = "property float nx\nproperty float ny\nproperty float nz\n";
    let ply = text_ply(normals, &["0 0 0 nan -nan 0", "1. 0 0 0 0 1", "0 1 0 0 0 1"], "", &["3 0 1 2"]);
    assert_eq!(attribute(&convert("a.ply", ply), "a", "NORMAL")[0], [0.0, 0.0, 1.0]);
}

#[test]
fn groups_that_share_vertices_each_hold_only_their_own() {
    const GROUPS: usize = 400;
    let vertices: String = (0..=GROUPS).map(|row| format!("v 0 {row} 0\nv 1 {row} 0\n")).collect();
    let face = |row: usize| format!("g Part #{row}\nf {} {} {}\n", 2 * row + 1, 2 * row + 2, 2 * row + 3);
    let glb = convert("a.obj", vertices + &(0..GROUPS).map(face).collect::<String>() + "g Part #0\nf 2 4 3\n");
    assert_eq!((glb.count("meshes"), glb.vertices("Part #0").len()), (GROUPS, 4));
    assert_eq!(attribute(&glb, "Part #7", "POSITION"), [[0.0, 7.0, 0.0], [1.0, 7.0, 0.0], [0.0, 8.0, 0.0]]);
}

#[test]
fn vertex_colours_become_linear() {
    let rows = |full: &str, half: &str| ["0 0 0", "1 0 0", "0 1 0"].map(|at| format!("{at} {full} {half} 0"));
    let obj = |rows: [String; 3]| format!("v {}\nf 1 2 3\n", rows.join("\nv "));
    let bytes = rows("255", "188");
    let channels = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let ply = text_ply(channels, &bytes.each_ref().map(String::as_str), "", &["3 0 1 2"]);
    let by_face = text_ply("", &["0 0 0", "1 0 0", "0 1 0"], channels, &["3 0 1 2 255 188 0"]);
    for (name, content) in [
        ("a.obj", obj(rows("1", "0.737"))),
        ("a.obj", obj(bytes)),
        ("a.obj", format!("{TRIANGLE}#MRGB ff000000ff000000\n#MRGB 00ffbc00\nf 1 2 3\n")),
        ("a.ply", ply),
        ("a.ply", by_face),
    ] {
        let colour = &attribute(&convert(name, &content), "a", "COLOR_0")[2];
        assert!(colour.iter().zip([1.0, 0.5, 0.0, 1.0]).all(|(a, b)| (a - b).abs() < 0.005), "{content}: {colour:?}");
    }
}

#[test]
fn an_obj_keeps_its_groups_materials_textures_and_seams() {
    let obj = format!(
        "mtllib my skin.mtl\n{TRIANGLE}vt 0 0\nvt 1 0.25\nvn 0 0 2\ng Head\nusemtl skin\nf 1/1/1 2/2/1 3/1/1\n\
         f 1/2/1 2/2/1 3/1/1\nusemtl glass\nf 1 2 3\ng Hat\nf 1 3 2\nl 1 2\ncurv 0 1 1 2\n"
    );
    let folder = Folder::with("hero.obj", obj);
    folder.write(
        "my skin.mtl",
        "newmtl skin\nKd 0.5 0.5 0.5\nmap_Kd -clamp on maps\\skin 100%.png\nnewmtl glass\nKd 0 0.5 1\nTr 0.75\n",
    );
    folder.write("maps/skin 100%.png", png_of([1, 2, 3]));
    let warnings = folder.ok("convert hero.obj -o out.glb").stderr;
    assert!(warnings.contains("1 loose edge or point, 1 line of curves, NURBS or unknown statements"), "{warnings}");
    let glb = folder.glb("out.glb");
    assert_eq!((glb.primitives("Head").len(), glb.primitives("Hat").len()), (2, 1));
    assert_eq!(attribute(&glb, "Head", "TEXCOORD_0"), [[0.0, 1.0], [1.0, 0.75], [0.0, 1.0], [1.0, 0.75]]);
    // One normal is too long, and the other is missing.
    for primitive in glb.primitives("Head") {
        assert_eq!(glb.accessor(&primitive["attributes"]["NORMAL"])[0], [0.0, 0.0, 1.0]);
    }
    let colour = |material: usize| &glb.json["materials"][material]["pbrMetallicRoughness"]["baseColorFactor"];
    assert_eq!((colour(0), colour(1)), (&json!([1.0, 1.0, 1.0, 1.0]), &json!([0.0, 0.5, 1.0, 0.25])));
    assert_eq!(
        (&glb.json["materials"][1]["alphaMode"], &glb.json["samplers"][0]["wrapS"]),
        (&json!("BLEND"), &json!(33071))
    );
    assert_eq!(glb.span(&glb.json["bufferViews"][0]), png_of([1, 2, 3]));
}

#[test]
fn a_normal_map_gets_tangents_that_split_where_its_uvs_are_mirrored() {
    let obj =
        format!("mtllib a.mtl\nusemtl m\n{TRIANGLE}v -1 0 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/2\n");
    let folder = Folder::with("a.obj", obj);
    folder.write("a.mtl", "newmtl m\nmap_Bump -bm 1 n.png\n");
    folder.write("n.png", png_of([128, 128, 255]));
    folder.ok("convert a.obj -o out.glb");
    let (plain, mirrored) = ([1.0, 0.0, 0.0, 1.0], [-1.0, 0.0, 0.0, -1.0]);
    assert_eq!(attribute(&folder.glb("out.glb"), "a", "TANGENT"), [[plain; 3], [mirrored; 3]].concat());
}

#[test]
fn a_scan_keeps_its_texture_and_names_its_other_properties() {
    let (vertices, face) = (["0 0 0 9", "1 0 0 9", "0 1 0 9"], "3 0 1 2 6 0 0 1 0 0 0.25");
    let ply = text_ply("property float quality\n", &vertices, "property list uchar float texcoord\n", &[face]);
    let folder = Folder::with("scan.ply", ply.replace("1.0\n", "1.0\ncomment TextureFile photo.png\n"));
    folder.write("photo.png", png_of([1, 2, 3]));
    assert!(folder.ok("convert scan.ply -o out.glb").stderr.contains("3 values of the vertex property 'quality'"));
    let glb = folder.glb("out.glb");
    assert_eq!(attribute(&glb, "scan", "TEXCOORD_0"), [[0.0, 1.0], [1.0, 1.0], [0.0, 0.75]]);
    assert_eq!(glb.count("images"), 1);
}

#[test]
fn a_texture_outside_the_folder_needs_permission_and_a_missing_or_foreign_one_is_a_warning() {
    let folder = Folder::with("model/a.obj", format!("mtllib a.mtl\nusemtl m\n{TRIANGLE}f 1 2 3\n"));
    assert!(folder.ok("convert model/a.obj -o out.glb").stderr.contains("'a.mtl' is missing"));
    folder.write("model/a.mtl", "newmtl m\nmap_Kd ../shared.png\n");
    assert!(folder.ok("convert model/a.obj -o out.glb").stderr.contains("'../shared.png' is missing"));
    folder.write("shared.png", png_of([1, 2, 3]));
    folder.fails("convert model/a.obj -o out.glb", &["a.obj", "outside", "--allow-root"]);
    assert_eq!(folder.ok("convert model/a.obj -o out.glb --allow-root .").stderr, "");
    assert_eq!(folder.glb("out.glb").count("images"), 1);
    folder.write("shared.png", "BM, a bitmap");
    assert!(folder.ok("convert model/a.obj -o out.glb --allow-root .").stderr.contains("cannot be decoded"));
    assert_eq!(folder.glb("out.glb").count("images"), 0);
}

#[test]
fn a_text_stl_may_hold_several_solids() {
    let glb = convert("two.stl", arm_shape().text_stl("Left") + &arm_shape().text_stl("Right arm"));
    assert!(glb.volume("Left") > 0.0 && glb.volume("Right arm") == glb.volume("Left"));
}

#[test]
fn scale_and_up_place_a_file_that_states_neither() {
    let folder = Folder::with("a.obj", "v 100 200 300\nv 0 0 0\nv 1 0 0\nf 1 2 3\n");
    let turned = [
        ("y", [1, 2, 3]),
        ("Z", [1, 3, -2]),
        ("-z", [1, -3, 2]),
        ("x", [-2, 1, 3]),
        ("-x", [2, -1, 3]),
        ("-y", [-1, -2, 3]),
    ];
    for (up, expected) in turned {
        folder.ok(&format!("convert a.obj -o a.glb --scale 0.01 --up {up}"));
        assert_eq!(attribute(&folder.glb("a.glb"), "a", "POSITION")[0], expected.map(f64::from), "{up}");
    }
    folder.fails("convert a.obj -o b.glb --scale 0", &["--scale", "above 0"]);
    assert!(folder.ok("convert a.glb -o b.glb --scale 2").stderr.contains("--scale and --up do not apply"));
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let shape = arm_shape();
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    let ply = |vertices: &[&str], faces: &[&str]| text_ply("", vertices, "", faces);
    let cases: [(&str, Vec<u8>, &str); 21] = [
        ("a.obj", TRIANGLE.into(), "no faces"),
        ("a.obj", format!("{TRIANGLE}f 1 2 4\n").into(), "line 4: a face uses vertex 4"),
        ("a.obj", format!("{TRIANGLE}f 0 1 2\n").into(), "line 4: a face uses vertex 0"),
        ("a.obj", format!("{TRIANGLE}v 1,000.5 1 1\nf 1 2 3\n").into(), "line 4: '1,000.5' is not a number"),
        ("a.obj", format!("{TRIANGLE}v nan 1 1\nf 1 2 4\n").into(), "NaN"),
        ("a.obj", format!("{TRIANGLE}f 1 2 -4\n").replace('\n', "\r").into(), "line 4: a face uses vertex -4"),
        ("a.obj", "v 0 0 0\r\n\r\nv 1 0\r\n".into(), "line 3: it has 2 of 3 numbers"),
        ("a.stl", "solid a\nfacet\nvertex 1 2\nendsolid".into(), "line 3: 'vertex 1 2' does not hold three"),
        ("a.ply", text_ply("propery float w\n", &CONCAVE, "", &["3 0 1 2"]).into(), "propery"),
        ("a.obj", Vec::new(), "empty"),
        ("a.obj", "version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS"),
        ("a.fbx", "<!DOCTYPE html><html>".into(), "web page"),
        ("a.stl", half(shape.binary_stl("solid Arm")), "truncated"),
        ("a.stl", half(shape.text_stl("Arm").into()), "truncated"),
        ("a.stl", [&[0; 80][..], &[255; 4], &[0; 500]].concat(), "claims 4294967295 triangles and holds 10"),
        ("a.ply", half(shape.ply("binary_big_endian")), "truncated"),
        ("a.ply", ply(&CONCAVE, &[]).into(), "no faces"),
        ("a.ply", ply(&CONCAVE, &[]).replace("vertex 6", "vertex 6000000000").into(), "claims 6000000000"),
        ("a.ply", ply(&CONCAVE, &["3 0 1 -1"]).into(), "face 0: it uses vertex -1"),
        ("a.ply", ply(&["0;5 1 1"], &[]).into(), "line 10"),
        ("a.ply", (ply(&CONCAVE, &["3 0 1 2"]) + "3 0 2 3\n").into(), "more rows"),
    ];
    for (name, content, cause) in cases {
        let folder = Folder::with(name, content);
        folder.fails(&format!("convert {name} -o out.glb"), &[name, cause]);
        assert_eq!(folder.list(""), [name]);
    }
}

#[test]
fn gltf_is_told_by_its_content_under_any_name() {
    assert_eq!(convert("arm.obj", arm().glb()).count("skins"), 1);
}

#[test]
fn a_folder_means_its_gltf_files_until_formats_widens_it() {
    let folder = Folder::with("in/hero.glb", arm().glb());
    folder.write("in/hero.obj", arm_shape().obj());
    folder.write("in/sub/toy.STL", arm_shape().binary_stl(""));
    folder.ok("convert in --out-dir plain");
    assert_eq!(folder.list("plain"), ["hero.glb"]);
    folder.ok("convert in --out-dir wide --formats obj,STL");
    assert_eq!(folder.list("wide"), ["hero.glb", "hero.obj.glb", "sub/toy.glb"]);
    assert_eq!((folder.glb("wide/hero.glb").count("skins"), folder.glb("wide/hero.obj.glb").count("skins")), (1, 0));
    assert_eq!(folder.run("check in --formats all --format json").json()["files"].as_array().unwrap().len(), 3);
    folder.fails("convert in/sub --out-dir none", &["--formats"]);
}

#[test]
fn an_incremental_run_notices_a_new_scale_or_material() {
    let folder = Folder::with("a.obj", format!("mtllib a.mtl\nusemtl m\n{TRIANGLE}f 1 2 3\n"));
    let status = |flags: &str| {
        let report = folder.ok(&format!("convert a.obj --out-dir out --incremental --format json {flags}")).json();
        report["files"][0]["status"].as_str().unwrap().to_owned()
    };
    assert_eq!([status(""), status(""), status("--scale 2")], ["converted", "up-to-date", "converted"]);
    folder.write("a.mtl", "newmtl m\nKd 1 0 0\n");
    assert_eq!([status("--scale 2"), status("--scale 2")], ["converted", "up-to-date"]);
}
