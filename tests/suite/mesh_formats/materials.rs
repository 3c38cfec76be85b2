//! MTL files, and the names in OBJ and PLY files.

use serde_json::{Value, json};

use super::{TRIANGLE, text_ply};
use crate::generator::viewer::png_of;
use crate::support::Folder;

/// Converts a model with one face for each of the `names`. Returns its materials and the warnings.
fn convert(names: &[&[u8]], library: impl AsRef<[u8]>) -> (Vec<Value>, String) {
    let faces = names.iter().flat_map(|name| [b"usemtl ", *name, b"\r\nf 1 2 3\r\n"].concat());
    let folder = Folder::with("a.obj", format!("mtllib a.mtl\n{TRIANGLE}").bytes().chain(faces).collect::<Vec<_>>());
    folder.write("a.mtl", library);
    folder.write("skin #1.png", png_of([1, 2, 3]));
    let warnings = folder.ok("convert a.obj -o out.glb").stderr;
    (folder.glb("out.glb").json["materials"].as_array().unwrap().clone(), warnings)
}

fn colours(materials: &[Value]) -> Value {
    materials.iter().map(|material| material["pbrMetallicRoughness"]["baseColorFactor"].clone()).collect()
}

fn red_and_blue() -> Value {
    json!([[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]])
}

#[test]
fn names_are_told_apart_as_exporters_spell_them() {
    let cases = [
        (["Material #25", "Material #26"], ["Material #25", "Material #26"]),
        (["#1", "#2"], ["#1", "#2"]),
        (["", "b"], ["", "b"]),
        (["a\\", "b\\"], ["a\\", "b\\"]),
        (["skin", "Skin"], ["skin", "Skin"]),
        (["my_skin # the body", "HAIR"], ["My Skin", "hair # long"]),
    ];
    for (used, [red, blue]) in cases {
        let library = format!("newmtl {red}\nKd 1 0 0\nnewmtl {blue}\nKd 0 0 1\n");
        let (materials, warnings) = convert(&used.map(str::as_bytes), library);
        assert_eq!((colours(&materials), warnings.as_str()), (red_and_blue(), ""), "{used:?}");
    }
}

#[test]
fn names_in_shift_jis_keep_their_materials_apart_and_get_a_warning() {
    // Both end in the byte of a backslash.
    let [red, blue] = ["表", "能"].map(|name| encoding_rs::SHIFT_JIS.encode(name).0);
    let library = encoding_rs::SHIFT_JIS.encode("# 表\r\nnewmtl 表\r\nKd 1 0 0\r\n\r\nnewmtl 能\r\nKd 0 0 1\r\n").0;
    let (materials, warnings) = convert(&[&red, &blue], library);
    assert_eq!(colours(&materials), red_and_blue());
    assert!(warnings.contains("and 1 more are not UTF-8") && warnings.contains("save them as UTF-8"), "{warnings}");
    assert!(convert(&[b"a"], b"newmtl a\nmap_Kd t\xeate.png").1.contains("its name is not UTF-8"));
}

#[test]
fn values_are_read_in_any_case_and_with_decimal_commas() {
    for library in ["newmtl a\nKd 0.5 0.25 1\nd 0.5\nNs 250\n", "NEWMTL a\r\tKD 0,5 ,25 1 # blue\r\tD 0,5\r\tns 250,0"]
    {
        let (materials, warnings) = convert(&[b"a"], library);
        assert_eq!((colours(&materials), warnings.as_str()), (json!([[0.5, 0.25, 1.0, 0.5]]), ""));
        assert_eq!(materials[0]["pbrMetallicRoughness"]["roughnessFactor"], 0.5);
    }
    for statement in ["map_kd skin #1.png", "Map_Kd -s 1 1 1 -mm 0 1 \"skin #1.png\"", r"MAP_KD D:\art\SKIN #1.PNG"] {
        let (materials, warnings) = convert(&[b"a"], format!("newmtl a\nmap_Ks\n{statement}\n"));
        assert!(materials[0]["pbrMetallicRoughness"]["baseColorTexture"].is_object(), "{statement}");
        assert_eq!(warnings, "");
    }
}

#[test]
fn an_undefined_material_and_an_unreadable_value_get_warnings() {
    let (materials, warnings) = convert(&[b"skin", b"b"], "newmtl b\nKd red\nKd 0.5\n");
    assert_eq!(colours(&materials), json!([[1.0, 1.0, 1.0, 1.0], [0.5, 0.5, 0.5, 1.0]]));
    for words in ["no material library defines 'skin'", "a.mtl: line 2: 'red' is not a number"] {
        assert!(warnings.contains(words), "{warnings}");
    }
    assert_eq!(convert(&[b"(null)"], "").1, "");
}

#[test]
fn a_library_that_was_renamed_with_its_model_is_found() {
    let folder = Folder::with("new.obj", format!("mtllib old.mtl\nusemtl a\n{TRIANGLE}f 1 2 3\n"));
    folder.write("new.mtl", "newmtl a\nPm 1\n");
    assert!(folder.ok("convert new.obj -o out.glb").stderr.contains("'new.mtl' is read in its place"));
    assert_eq!(folder.glb("out.glb").json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"], 1.0);
}

#[test]
fn the_authors_folders_stay_out_of_the_output() {
    let ply = text_ply("", &["0 0 0", "1 0 0", "0 1 0"], "", &["3 0 1 2"]);
    let files = [
        ("a.ply", ply.replace("1.0\n", "1.0\ncomment texturefile private\\scan.png\n")),
        ("a.obj", format!("o /home/private/a\nusemtl None_C:\\private\\scan.png\n{TRIANGLE}f 1 2 3\n")),
    ];
    for (name, content) in files {
        let folder = Folder::with(name, content);
        folder.write("scan.png", png_of([1, 2, 3]));
        folder.ok(&format!("convert {name} -o out.glb"));
        let json = folder.glb("out.glb").json;
        assert!(json["materials"][0]["name"] == "scan.png" && !json.to_string().contains("private"), "{json}");
    }
}
