//! Coverage-guided fuzzing of the readers, through the public API. `tests/fuzz/run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use autorig::{Asset, BindOptions, CheckOptions, Rule};
use serde_json::{Value, json};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names what to fuzz"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| match READER.as_str() {
    "container" => bind(data),
    "accessor" => accessor(data).into_iter().for_each(|file| bind(&file)),
    "codec" => codec(data).into_iter().for_each(|file| read(&file)),
    extension @ ("fbx" | "obj" | "stl" | "ply") => convert(extension, data),
    "bvh" => bvh(data),
    other => panic!("no reader is named {other}"),
});

fn open(file: &[u8]) -> Option<Asset> {
    Asset::from_reader("fuzz", file, &Default::default()).ok()
}

/// Whatever binds must be written as a file that opens and binds again.
fn bind(file: &[u8]) {
    let mut written = Vec::new();
    if let Some((bound, _)) = open(file).and_then(|asset| autorig::bind(asset, &BindOptions::default()).ok())
        && bound.write_glb(&mut written).is_ok()
    {
        let _ = autorig::bind(open(&written).expect("our own output opens"), &BindOptions::default());
    }
}

/// Whatever converts must be written as a file that reads again.
fn convert(extension: &str, file: &[u8]) {
    let path = format!("target/fuzz/input-{}.{extension}", std::process::id());
    std::fs::write(&path, file).expect("the fuzzer's folder is writable");
    if let Ok((asset, _)) = Asset::open(&path, &Default::default()).and_then(autorig::convert) {
        let mut written = Vec::new();
        asset.write_glb(&mut written).expect("a converted asset can be written");
        autorig::convert(open(&written).expect("our own output opens")).expect("our own output reads");
    }
}

/// Whatever parses is retargeted or refused.
fn bvh(text: &[u8]) {
    static TARGET: LazyLock<Asset> = LazyLock::new(|| {
        let asset = open(include_bytes!("../../fixtures/mannequin.glb")).expect("the fixture opens");
        autorig::bind(asset, &BindOptions::default()).expect("the fixture binds").0
    });
    if let Ok(motion) = autorig::Motion::from_bvh("fuzz", text) {
        let _ = autorig::retarget(TARGET.clone(), &[motion], &Default::default());
    }
}

/// With every rule off, `check` only decodes the meshes, and reads a VRM's extensions.
fn read(file: &[u8]) {
    let mut options = CheckOptions::default();
    options.target = Some(autorig::Target::Vrm);
    options.levels = Rule::ALL.iter().map(|&rule| (rule, None)).collect();
    open(file).map(|asset| autorig::check(&asset, &options));
}

fn glb(mut document: Value, bin: &[u8]) -> Vec<u8> {
    document["asset"] = json!({"version": "2.0"});
    document["buffers"] = json!([{"byteLength": bin.len()}, {"byteLength": 1 << 20}]);
    let text = document.to_string().into_bytes();
    let word = |number: usize| (number as u32).to_le_bytes();
    [
        b"glTF".as_slice(),
        &word(2),
        &word(28 + text.len() + bin.len()),
        &word(text.len()),
        b"JSON",
        &text,
        &word(bin.len()),
        b"BIN\0",
        bin,
    ]
    .concat()
}

/// The first bytes describe five accessors and their views, and the rest is the buffer.
fn accessor(data: &[u8]) -> Option<Vec<u8>> {
    let (head, bin) = data.split_at_checked(64)?;
    let (mut views, mut accessors) = (Vec::new(), Vec::new());
    for (b, usual) in head.chunks_exact(12).zip([2, 0, 3, 3, 4]) {
        let component = |byte: u8| [5126, 5121, 5123, 5125, 5120, 5122][usize::from(byte) % 6];
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "MAT3"][(usual + usize::from(b[4] / 32)) % 6];
        let offset = usize::from(b[0]).min(bin.len());
        views.push(json!({"buffer": 0, "byteOffset": offset, "byteLength": (bin.len() - offset).saturating_sub(b[1].into()), "byteStride": b[2] / 2}));
        let mut accessor = json!({"componentType": component(b[3]), "type": kind, "count": b[5], "byteOffset": b[6], "normalized": b[7] & 1 == 1});
        if b[7] & 2 == 0 {
            accessor["bufferView"] = ((accessors.len() + usize::from(b[7] >> 5)) % 5).into();
        }
        if b[7] & 4 != 0 {
            accessor["sparse"] = json!({"count": b[8], "indices": {"bufferView": b[9] % 6, "componentType": component(b[10])}, "values": {"bufferView": b[11] % 6}});
        }
        accessors.push(accessor);
    }
    let mut primitive =
        json!({"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "mode": (4 + head[60] % 7) % 7});
    let mut node = json!({"mesh": 0, "scale": [1 - i32::from(head[62] % 3), 1, 1]});
    let mut skin = json!({"joints": [0, 1]});
    for (bit, slot, value) in
        [(1, &mut primitive["indices"], 1), (2, &mut node["skin"], 0), (4, &mut skin["inverseBindMatrices"], 4)]
    {
        *slot = if head[61] & bit == 0 { Value::Null } else { value.into() };
    }
    let nodes = json!([{"children": [1]}, {"translation": [0, 1, 0]}, node]);
    Some(glb(
        json!({"bufferViews": views, "accessors": accessors, "meshes": [{"primitives": [primitive]}], "skins": [skin], "nodes": nodes}),
        bin,
    ))
}

/// A Draco stream as it is; anything else is six bytes of meshopt settings and then its stream.
fn codec(data: &[u8]) -> Option<Vec<u8>> {
    let (b, stream) = data.split_at_checked(6)?;
    let mut document =
        json!({"accessors": [{"componentType": 5122, "type": "VEC3", "count": 1}], "nodes": [{"mesh": 0}]});
    let mut primitive = json!({"attributes": {"POSITION": 0}});
    if data.starts_with(b"DRACO") {
        primitive["extensions"] =
            json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": data.len() % 4}}});
        document["bufferViews"] = json!([{"buffer": 0, "byteLength": data.len()}]);
    } else {
        let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(b[0]) % 3];
        let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(b[1]) % 5];
        let source = json!({"buffer": 0, "byteOffset": 6, "byteLength": stream.len(), "mode": mode, "filter": filter, "byteStride": u16::from_le_bytes([b[2], b[3] & 1]), "count": u16::from_le_bytes([b[4], b[5]])});
        document["bufferViews"] =
            json!([{"buffer": 1, "byteLength": 1 << 20, "extensions": {"KHR_meshopt_compression": source}}]);
        document["accessors"][0]["bufferView"] = 0.into();
    }
    document["meshes"] = json!([{"primitives": [primitive]}]);
    Some(glb(document, data))
}
