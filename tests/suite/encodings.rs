//! The ways that glTF can store the same mesh.

use autorig::WeightFormat;
use serde_json::{Value, json};

use crate::generator::model::{Model, VERTICES, floats};
use crate::generator::shape::Shape;
use crate::generator::v;
use crate::support::*;

#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    Plain,
    Interleaved,
    Sparse,
    Quantized,
    Normalized,
    Unindexed,
    Meshopt(&'static str),
    Draco,
}

pub const UNCOMPRESSED: [Encoding; 6] = [
    Encoding::Plain,
    Encoding::Interleaved,
    Encoding::Sparse,
    Encoding::Quantized,
    Encoding::Normalized,
    Encoding::Unindexed,
];

/// Adds a mesh, and returns its node.
pub fn encode(model: &mut Model, name: &str, shape: &Shape, encoding: Encoding) -> usize {
    let count = shape.positions.len();
    let bytes =
        |vectors: &[[f32; 3]]| -> Vec<u8> { vectors.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect() };
    let plain = floats::<3>(&shape.positions);
    let reach = shape.positions.iter().map(|p| p.amax()).fold(0.0, f64::max);
    let mut scale = 1.0;
    let mut primitive = match encoding {
        Encoding::Unindexed => {
            let corners: Vec<_> = shape.triangles.as_flattened().iter().map(|&corner| plain[corner as usize]).collect();
            json!({"attributes": {"POSITION": model.floats(&corners, VERTICES)}})
        }
        _ => model.primitive(&Shape { normals: Vec::new(), ..shape.clone() }),
    };
    let positions = primitive["attributes"]["POSITION"].as_u64().unwrap() as usize;
    let store = |model: &mut Model, data: &[u8], fields: Value| {
        let view = model.view(data, VERTICES);
        model.json["bufferViews"][view]["byteStride"] = (data.len() / count).into();
        model.json["accessors"][positions]["bufferView"] = view.into();
        model.json["accessors"][positions].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    };
    match encoding {
        Encoding::Plain | Encoding::Unindexed => {}
        Encoding::Interleaved => store(
            model,
            &bytes(&plain.iter().flat_map(|&p| [[7.0; 3], p]).collect::<Vec<_>>()),
            json!({"byteOffset": 12}),
        ),
        Encoding::Quantized | Encoding::Normalized => {
            let normalized = matches!(encoding, Encoding::Normalized);
            let data: Vec<u8> = shape
                .positions
                .iter()
                .flat_map(|p| [p.x, p.y, p.z, 0.0])
                .flat_map(|x| ((x / reach * 32767.0).round() as i16).to_le_bytes())
                .collect();
            store(
                model,
                &data,
                json!({"componentType": 5122, "normalized": normalized, "min": vec![-32767; 3], "max": vec![32767; 3]}),
            );
            scale = if normalized { reach } else { reach / 32767.0 };
        }
        Encoding::Sparse => {
            let rows = model.view(&(0..count as u32).flat_map(u32::to_le_bytes).collect::<Vec<_>>(), None);
            let accessor = model.json["accessors"][positions].as_object_mut().unwrap();
            let values = accessor.remove("bufferView");
            accessor.insert("sparse".into(), json!({"count": count, "indices": {"bufferView": rows, "componentType": 5125}, "values": {"bufferView": values}}));
        }
        Encoding::Meshopt(extension) => {
            let packed = meshopt::encode_vertex_buffer(&plain).unwrap();
            let view = model.view(&packed, None);
            let mut source = model.json["bufferViews"][view].take();
            source.as_object_mut().unwrap().extend(
                [("mode", json!("ATTRIBUTES")), ("byteStride", json!(12)), ("count", json!(count))]
                    .map(|(key, value)| (key.to_owned(), value)),
            );
            model.json["bufferViews"][view] =
                json!({"buffer": 1, "byteLength": 12 * count, "byteStride": 12, "extensions": {extension: source}});
            model.json["buffers"] =
                json!([{}, {"byteLength": 12 * count, "extensions": {extension: {"fallback": true}}}]);
            model.json["accessors"][positions]["bufferView"] = view.into();
            model.json["extensionsRequired"] = json!([extension]);
        }
        Encoding::Draco => {
            primitive["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": model.view(&draco(&bytes(&plain), shape), None), "attributes": {"POSITION": 0}}});
            for accessor in [positions, positions + 1] {
                model.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
            }
            model.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        }
    }
    let node = model.mesh_of(name, vec![primitive], None);
    model.json["nodes"][node]["scale"] = json!([scale, scale, scale]);
    node
}

/// Sequential encoding, which keeps the order of the vertices.
fn draco(positions: &[u8], shape: &Shape) -> Vec<u8> {
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute,
    };
    let mut attribute = PointAttribute::new();
    attribute.init(GeometryAttributeType::Position, 3, DataType::Float32, false, shape.positions.len());
    attribute.buffer_mut().write(0, positions);
    let mut mesh = Mesh::new();
    mesh.set_num_points(shape.positions.len());
    mesh.add_attribute(attribute);
    mesh.set_num_faces(shape.triangles.len());
    mesh.set_faces_from_flat_indices(shape.triangles.as_flattened());
    let (mut encoder, mut options, mut buffer) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_encoding_method(0);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut buffer).unwrap();
    buffer.data().to_vec()
}

pub fn encoded_arm(encoding: Encoding) -> Model {
    let mut model = arm_rig();
    encode(&mut model, "Arm", &arm_shape(), encoding);
    model
}

#[test]
fn every_encoding_gets_the_same_weights() {
    let expected = bind(&arm()).vertices("Arm");
    for encoding in UNCOMPRESSED {
        let model = encoded_arm(encoding);
        let glb = bind(&model);
        glb.assert_looks_like(&Glb::parse(model.glb()), "Arm");
        for vertex in glb.vertices("Arm") {
            let twin = expected.iter().find(|other| (other.position - vertex.position).norm() < 1e-3).unwrap();
            assert!(vertex.distance(twin) < 0.01, "{encoding:?}: {vertex:?} is not like {twin:?}");
        }
    }
}

#[test]
fn compressed_meshes_get_the_same_weights_and_meshopt_stays() {
    let weights = |glb: &Glb| glb.accessor(&glb.primitives("Arm")[0]["attributes"]["WEIGHTS_0"]);
    let expected = weights(&bind(&arm()));
    for encoding in
        [Encoding::Meshopt("EXT_meshopt_compression"), Encoding::Meshopt("KHR_meshopt_compression"), Encoding::Draco]
    {
        let model = encoded_arm(encoding);
        let glb = bind(&model);
        assert_eq!(weights(&glb), expected, "{encoding:?}");
        // Unity reads no weights beside Draco's data, so such a mesh is stored plainly.
        if matches!(encoding, Encoding::Draco) {
            assert!(!glb.json.to_string().contains("draco"));
            continue;
        }
        assert!(glb.bytes.windows(model.bin.len()).any(|window| window == model.bin));
        assert_eq!(glb.primitives("Arm")[0]["extensions"], model.json["meshes"][0]["primitives"][0]["extensions"]);
        assert_eq!(glb.json["buffers"][1], model.json["buffers"][1]);
    }
}

#[test]
fn a_mirrored_draco_mesh_is_stored_plainly() {
    let mut model = encoded_arm(Encoding::Draco);
    model.json["nodes"][2]["scale"] = json!([-1, 1, 1]);
    let glb = bind(&model);
    assert!(glb.primitives("Arm")[0]["extensions"].is_null());
    assert!((glb.volume("Arm") / bind(&arm()).volume("Arm") - 1.0).abs() < 1e-5);
}

#[test]
fn strips_and_fans_are_surfaces_and_points_and_lines_follow_them() {
    let mut model = arm_rig();
    let ribbon: Vec<_> = (0..42).map(|i| v(f64::from(i % 2) * 0.2 - 0.1, f64::from(i / 2) * 0.1, 0.01)).collect();
    let fan = [v(0.0, 2.0, 0.01), v(0.1, 2.0, 0.01), v(0.1, 2.1, 0.01), v(-0.1, 2.1, 0.01)];
    let specks = [v(0.1, 0.2, 0.1), v(0.1, 1.0, 0.1), v(0.1, 1.8, 0.1)];
    let primitives = [(ribbon.as_slice(), 5), (&fan, 6), (&specks, 0), (&specks, 3)].map(|(points, mode)| json!({"mode": mode, "attributes": {"POSITION": model.floats::<3>(&floats(points), VERTICES)}}));
    model.mesh_of("Mixed", primitives.to_vec(), None);
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    let (mesh, vertices) = (&report.meshes[0], glb.vertices("Mixed"));
    assert_eq!((mesh.triangles, mesh.off_surface_vertices), (42, 6));
    assert_eq!(mesh.topology.map(|found| (found.inconsistent_triangles, found.loose_vertices)), Some((0, 0)));
    for (speck, under) in vertices[46..].iter().zip([5, 21, 37].into_iter().cycle()) {
        assert!(speck.distance(&vertices[under]) < 1e-3, "{speck:?}");
    }
}

#[test]
fn every_weight_format_sums_exactly_and_is_kept_by_the_next_bind() {
    let model = figure(&[]);
    let exact = bind_with(&model, |options| options.max_influences = 8).vertices("Body");
    for (format, component, step) in [
        (WeightFormat::U8, 5121, 1.0 / 255.0),
        (WeightFormat::U16, 5123, 1.0 / 65535.0),
        (WeightFormat::F32, 5126, 1e-7),
    ] {
        let glb = bind_with(&model, |options| (options.weight_format, options.max_influences) = (Some(format), 8));
        assert!(glb.vertices("Body").iter().zip(&exact).all(|(a, b)| a.distance(b) <= 4.0 * step));
        let again = bind_bytes(&glb.bytes, &options(|_| {})).0;
        let attributes = &again.primitives("Body")[0]["attributes"];
        assert_eq!(
            again.json["accessors"][attributes["WEIGHTS_0"].as_u64().unwrap() as usize]["componentType"],
            component
        );
        assert!(attributes["WEIGHTS_1"].is_null() && again.bytes.len() < glb.bytes.len());
    }
}

#[test]
fn over_256_joints_get_wide_indices() {
    let mut model = Model::default();
    model.chain(
        &(0..300).map(|i| format!("j{i}")).collect::<Vec<_>>(),
        "",
        &(0..=300).map(|i| v(0.0, f64::from(i) * 0.1, 0.0)).collect::<Vec<_>>(),
    );
    model.mesh("Snake", &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 30.0, 0.0), 0.03, 6, 600));
    let vertices = bind(&model).vertices("Snake");
    assert!(
        vertices
            .iter()
            .filter(|vertex| (vertex.position.y - 28.05).abs() < 1e-3)
            .all(|vertex| vertex.weights["j280"] > 0.8)
    );
}

#[test]
fn primitives_that_share_vertices_share_their_weights() {
    let mut model = arm();
    let whole = model.json["meshes"][0]["primitives"][0].clone();
    let triangles = arm_shape().triangles;
    let halves: Vec<Value> = triangles
        .chunks(triangles.len() / 2)
        .map(|half| json!({"attributes": whole["attributes"], "indices": model.indices(half.as_flattened())}))
        .collect();
    model.json["meshes"][0]["primitives"] = halves.into();
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(glb.primitives("Arm")[0]["attributes"], glb.primitives("Arm")[1]["attributes"]);
    assert_eq!(report.meshes[0].topology, inspect(&arm()).meshes[0].topology);
}

#[test]
fn interleaved_weights_are_replaced_where_they_are() {
    let mut model = arm_rig();
    let shape = arm_shape();
    let data: Vec<u8> = floats::<3>(&shape.positions)
        .iter()
        .flat_map(|&[x, y, z]| [x, y, z, 0.0, 1.0, 0.0, 0.0, 0.0])
        .flat_map(f32::to_le_bytes)
        .collect();
    let view = model.view(&data, VERTICES);
    model.json["bufferViews"][view]["byteStride"] = 32.into();
    let [positions, joints, weights] = [(0, 5126, "VEC3"), (12, 5121, "VEC4"), (16, 5126, "VEC4")]
        .map(|(offset, component, kind)| model.push("accessors", json!({"bufferView": view, "byteOffset": offset, "componentType": component, "count": shape.positions.len(), "type": kind})));
    let indices = model.indices(shape.triangles.as_flattened());
    let node = model.mesh_of("Arm", vec![json!({"attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights}, "indices": indices})], None);
    model.json["nodes"][node]["skin"] = 0.into();
    let glb = bind(&model);
    assert_eq!(glb.json["buffers"][0]["byteLength"], model.bin.len());
    assert!(mean_distance(&glb.vertices("Arm"), &bind(&arm()).vertices("Arm")) < 1e-6);
}

#[test]
fn faults_in_what_a_bind_does_not_read_are_no_obstacle() {
    let mut model = arm();
    model.json["extensionsRequired"] = json!(["KHR_texture_basisu", "VENDOR_unknown"]);
    model.json["materials"] = json!([{"pbrMetallicRoughness": "wrong", "extensions": {"VENDOR_unknown": {}}}]);
    let broken = model.push("accessors", json!({"type": "VEC9", "count": -1}));
    model.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = broken.into();
    // Whole numbers may be written as decimals.
    model.json["accessors"][1]["count"] = json!(arm_shape().positions.len() as f64);
    model.json["nodes"][0]["children"] = json!([1.0]);
    assert_eq!(bind(&model).json["materials"], model.json["materials"]);
}
