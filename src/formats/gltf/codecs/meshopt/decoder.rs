//! Decodes a buffer view through meshoptimizer.

use ::meshopt::ffi;
use serde::Deserialize;
use serde_json::Value;

use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::json::damaged;
use crate::support::error::Checked;
use crate::support::limits;

#[derive(Deserialize, Clone, Copy, Debug)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Deserialize, Clone, Copy, Debug, Default)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Encoding {
    byte_stride: u32,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

/// Decodes a view. `decoded_so_far` counts toward the limit on the whole file.
pub fn decode(extension: &Value, source: &[u8], decoded_so_far: usize, place: &str) -> Checked<Vec<u8>> {
    let Encoding { byte_stride, count, mode, filter } =
        json::typed(extension, &["byteStride", "count", "mode", "filter"], place)?;
    let (stride, count) = (byte_stride as usize, count as usize);
    // The decoder asserts these, and would abort.
    let valid = match (mode, filter) {
        (Mode::Attributes, Filter::None | Filter::Exponential) => {
            stride.is_multiple_of(4) && (4..=256).contains(&stride)
        }
        (Mode::Attributes, Filter::Octahedral | Filter::Color) => stride == 4 || stride == 8,
        (Mode::Attributes, Filter::Quaternion) => stride == 8,
        (Mode::Triangles, Filter::None) => (stride == 2 || stride == 4) && count.is_multiple_of(3),
        (Mode::Indices, Filter::None) => stride == 2 || stride == 4,
        _ => false,
    };
    if !valid {
        return Err(damaged(
            place,
            format!("meshopt cannot hold {count} elements of {stride} bytes as {mode:?} with filter {filter:?}"),
        ));
    }
    let total = limits::check(
        place,
        "decoded bytes",
        count as u64 * stride as u64 + decoded_so_far as u64,
        limits::DECODED_BYTES,
    )?;
    let length = total - decoded_so_far;

    // Words, because the decoder stores aligned 16- and 32-bit values.
    let mut words = vec![0u32; length.div_ceil(4)];
    let target = words.as_mut_ptr().cast();
    let decoder = match mode {
        Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
        Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
        Mode::Indices => ffi::meshopt_decodeIndexSequence,
    };
    // SAFETY: `words` holds `count * stride` bytes, the stride is one that the decoder takes, and the
    // decoder checks its reads against the source's length.
    let status = unsafe { decoder(target, count, stride, source.as_ptr(), source.len()) };
    if status != 0 {
        return Err(damaged(place, format!("its meshopt data is corrupt (decoder status {status})")));
    }
    let unfilter = match filter {
        Filter::None => None,
        Filter::Octahedral => Some(ffi::meshopt_decodeFilterOct as unsafe extern "C" fn(_, _, _)),
        Filter::Quaternion => Some(ffi::meshopt_decodeFilterQuat as _),
        Filter::Exponential => Some(ffi::meshopt_decodeFilterExp as _),
        Filter::Color => Some(ffi::meshopt_decodeFilterColor as _),
    };
    if let Some(unfilter) = unfilter {
        // SAFETY: as above; each filter's stride was checked.
        unsafe { unfilter(target, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..length].to_vec())
}
