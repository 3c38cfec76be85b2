//! The flag for each option that the library names.

use crate::Setting;

/// The options whose flag is not their own name with dashes.
const FLAGS: &[(&str, &str)] = &[
    ("animations", "--animation"),
    ("authors", "--author"),
    ("deform_joints", "--deform-joint"),
    ("envelope_radii", "the envelope radius"),
    ("exclude_joints", "--exclude-joint"),
    ("exclude_meshes", "--exclude-mesh"),
    ("hidden_meshes", "--hide-mesh"),
    ("joints", "--joint"),
    ("locks", "--lock"),
    ("materials", "--material"),
    ("meshes", "--mesh"),
    ("on_joints", "--on-joint"),
    ("poles", "--pole"),
    ("reaches", "--reach"),
    ("morphs", "--morph"),
    ("motions", "--motion"),
    ("rigid_meshes", "--rigid-mesh"),
    ("rotations", "--rotate"),
    ("sculpts", "--sculpt"),
    ("separate_meshes", "--separate-mesh"),
    ("soft_meshes", "--soft-mesh"),
    ("source", "--from"),
    ("source_meshes", "--from-mesh"),
];

/// A text of the library's, with flags in place of the options that it mentions.
pub fn in_flags(text: &str) -> String {
    Setting::respell(text, |field| match FLAGS.iter().find(|(name, _)| *name == field) {
        Some((_, flag)) => (*flag).to_owned(),
        None => format!("--{}", field.replace('_', "-")),
    })
}
