//! Which reader a file goes to, if it is not glTF, and how its units become ours.

use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;

use crate::formats::import::{Context, Draft};
use crate::formats::{obj, ply, signature, stl};
use crate::math::{Mat4, Vec3};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;
use crate::support::text;

/// A format that [`Asset::open`](crate::Asset::open) reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelFormat {
    /// `.glb`, `.gltf` and `.vrm`.
    Gltf,
    /// `.fbx`, binary or text.
    Fbx,
    /// `.obj`, with its `.mtl`.
    Obj,
    /// `.stl`, binary or text.
    Stl,
    /// `.ply`, binary or text.
    Ply,
}

impl ModelFormat {
    /// The format that a file's extension names, in any letter case.
    ///
    /// ```
    /// assert_eq!(autorig::ModelFormat::of_path("HERO.FBX"), Some(autorig::ModelFormat::Fbx));
    /// ```
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "glb" | "gltf" | "vrm" => Some(Self::Gltf),
            "fbx" => Some(Self::Fbx),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            _ => None,
        }
    }

    /// Whether its files say what their unit is and which way is up.
    pub fn states_units(self) -> bool {
        matches!(self, Self::Gltf | Self::Fbx)
    }
}

/// The axis that points up in a file that does not say. It is turned to +Y by the shortest way; -Y turns about Z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// +X.
    X,
    /// +Y, as in glTF.
    #[default]
    Y,
    /// +Z, as in Blender, 3ds Max and 3D printing.
    Z,
    /// -X.
    MinusX,
    /// -Y.
    MinusY,
    /// -Z.
    MinusZ,
}

/// From a file's own unit and up axis to glTF's.
pub fn placement(scale: Option<f64>, up: UpAxis) -> Checked<Mat4> {
    let scale = scale.unwrap_or(1.0);
    if !(scale > 0.0 && scale.is_finite()) {
        return Err(Fault::of(Setting("scale"), format!("is {scale}"), "give a number above 0, such as 0.01"));
    }
    let turn = match up {
        UpAxis::X => Vec3::z() * FRAC_PI_2,
        UpAxis::Y => Vec3::zeros(),
        UpAxis::Z => Vec3::x() * -FRAC_PI_2,
        UpAxis::MinusX => Vec3::z() * -FRAC_PI_2,
        UpAxis::MinusY => Vec3::z() * PI,
        UpAxis::MinusZ => Vec3::x() * FRAC_PI_2,
    };
    Ok(Mat4::new_rotation(turn).map(f64::round).prepend_scaling(scale))
}

/// `None` for glTF, which is told by its content whatever its name.
pub fn read(format: ModelFormat, bytes: &[u8], context: &mut Context) -> Option<Checked<Draft>> {
    type Reader = fn(&[u8], &mut Context) -> Checked<Draft>;
    let (name, reader): (_, Reader) = match format {
        #[cfg(feature = "fbx")]
        ModelFormat::Fbx => ("FBX", crate::formats::fbx::read),
        #[cfg(not(feature = "fbx"))]
        ModelFormat::Fbx => ("FBX", |_, _| {
            Err(Fault::new("", "this build of autorig reads no FBX", "build it with the cargo feature `fbx`"))
        }),
        ModelFormat::Obj => ("OBJ", obj::read),
        ModelFormat::Stl => ("STL", stl::read),
        ModelFormat::Ply => ("PLY", ply::read),
        ModelFormat::Gltf => return None,
    };
    let read = || -> Checked<Draft> {
        let draft = reader(bytes, context).and_then(Draft::refuse_if_empty);
        let mut draft = draft.map_err(|fault| signature::other_than(name, bytes).unwrap_or(fault))?;
        draft.remove_folders_from_names();
        let fix = match format {
            ModelFormat::Fbx => "export the file again as FBX 2011 or later, which stores names as UTF-8",
            ModelFormat::Obj => "open the OBJ and its MTL in a text editor and save them as UTF-8",
            _ => text::SAVE_AS_UTF8,
        };
        text::garbled_names_warning(draft.names(), fix).into_iter().for_each(|warning| context.warn(warning));
        Ok(draft)
    };
    (!signature::is_gltf(bytes)).then(read)
}
