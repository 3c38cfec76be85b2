//! How `ufbx` is asked to load a file, and its errors and numbers in our terms.

use nalgebra::{Quaternion, UnitQuaternion};
use ufbx::{ErrorType, LoadOpts, SpaceConversion};

use crate::formats::import::EXPORT_AGAIN;
use crate::math::{Mat4, Transform, Vec3};
use crate::support::error::{Checked, Fault};
use crate::support::limits;

/// A compressed array may claim any size, so the library's memory is capped.
pub fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: limits::DECODED_BYTES.saturating_mul(2), ..Default::default() }
}

/// The library opens no file by itself.
fn load_options<'a>() -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        // A corner may lack a UV or a normal, but not a position; `read_mesh` tells them apart.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        skip_mesh_parts: true,
        file_format: ufbx::FileFormat::Fbx,
        ..Default::default()
    }
}

pub fn load(bytes: &[u8]) -> Checked<ufbx::SceneRoot> {
    if !bytes.starts_with(b"Kaydara") && has_open_brace(bytes) {
        return Err(Fault::new("", "the file is truncated: a brace is never closed", EXPORT_AGAIN));
    }
    let load = |options| ufbx::load_memory(bytes, options).map_err(|error| fault_of(&error));
    let outline = load(LoadOpts { ignore_all_content: true, ..load_options() })?;
    load(LoadOpts {
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: space_conversion(&outline),
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        // These three leave plain translations, rotations and scales, with each node at its pivot.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..load_options()
    })
}

/// The library takes the end of a text file for the end of every list in it.
fn has_open_brace(text: &[u8]) -> bool {
    let mut depth = 0i64;
    for line in text.split(|&byte| byte == b'\n') {
        let unquoted = line.split(|&byte| byte == b'"').step_by(2).flatten();
        let code = unquoted.take_while(|&&byte| byte != b';');
        depth += code.map(|&byte| i64::from(byte == b'{') - i64::from(byte == b'}')).sum::<i64>();
    }
    depth > 0
}

/// The way to metres that leaves nodes unscaled. Blender keeps its vertices in metres, declares centimetres, and
/// scales the top nodes by 100; other programs scale the vertices.
fn space_conversion(scene: &ufbx::Scene) -> SpaceConversion {
    let undoes_unit =
        |node: &ufbx::Node| (node.local_transform.scale.x * scene.settings.unit_meters - 1.0).abs() < 1e-3;
    let mut models =
        (&scene.root_node.children).into_iter().filter(|node| node.mesh.is_some() || !node.children.is_empty());
    if models.any(undoes_unit) { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry }
}

pub fn fault_of(error: &ufbx::Error) -> Fault {
    let cause = match error.type_ {
        ErrorType::TruncatedFile => "the file is truncated".to_owned(),
        ErrorType::UnrecognizedFileFormat => "this is not an FBX file".to_owned(),
        ErrorType::UnsupportedVersion => "this version of FBX is not supported".to_owned(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => "its contents are over the memory limit of 4 GiB".to_owned(),
        ErrorType::Unknown => "the file is truncated or damaged, or is not FBX".to_owned(),
        _ => format!("the file is damaged: {} {}", error.description.to_lowercase(), error.info()),
    };
    Fault::new("", cause.trim_end(), EXPORT_AGAIN)
}

/// A node's place in the scene's list, in which parents come first.
pub fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    Vec3::new(value.x, value.y, value.z)
}

pub fn rotation(value: ufbx::Quat) -> UnitQuaternion<f64> {
    UnitQuaternion::try_new(Quaternion::new(value.w, value.x, value.y, value.z), 0.0).unwrap_or_default()
}

pub fn transform(value: &ufbx::Transform) -> Transform {
    Transform { translation: vector(value.translation), rotation: rotation(value.rotation), scale: vector(value.scale) }
}

pub fn matrix(m: &ufbx::Matrix) -> Mat4 {
    Mat4::new(m.m00, m.m01, m.m02, m.m03, m.m10, m.m11, m.m12, m.m13, m.m20, m.m21, m.m22, m.m23, 0.0, 0.0, 0.0, 1.0)
}
