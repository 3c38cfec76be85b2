//! Nodes and skins, with nothing in them that follows from other nodes.

use nalgebra::{Quaternion, UnitQuaternion};
use serde_json::Value;

use super::data::{Data, as_stored};
use crate::math::{Mat4, Transform, Vec3};
use crate::model::ids::NodeId;
use crate::support::error::Checked;

/// A node's place relative to its parent, with only the parts that its file spells out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Placement {
    /// By columns. It overrules the other three, and no animated node may have one.
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    /// X, Y, Z, W.
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

impl Placement {
    pub fn of(transform: &Transform) -> Self {
        Self {
            matrix: None,
            translation: Some(transform.translation.into()),
            rotation: Some(transform.rotation.coords.into()),
            scale: Some(transform.scale.into()),
        }
    }

    /// Loses any shear.
    pub fn of_matrix(matrix: &Mat4) -> Self {
        Self::of(&Transform::from_matrix(matrix))
    }

    /// In parts, and as a matrix with any shear.
    pub fn resolve(&self) -> (Transform, Mat4) {
        // Adding zero makes a negative zero positive, as reading a file does.
        let stored = |number: f64| as_stored(number) + 0.0;
        if let Some(numbers) = self.matrix {
            let matrix = Mat4::from_column_slice(&numbers.map(stored));
            return (Transform::from_matrix(&matrix), matrix);
        }
        let [x, y, z, w] = self.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]).map(stored);
        let transform = Transform {
            translation: Vec3::from(self.translation.unwrap_or([0.0; 3]).map(stored)),
            rotation: UnitQuaternion::try_new(Quaternion::new(w, x, y, z), 0.0).unwrap_or_default(),
            scale: Vec3::from(self.scale.unwrap_or([1.0; 3]).map(stored)),
        };
        (transform, transform.matrix())
    }
}

/// The default is a vacant node: one that was removed, and keeps its number so that the others keep theirs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StoredNode {
    /// Whether the source file has it, under this number.
    pub is_original: bool,
    pub name: Option<String>,
    pub placement: Placement,
    pub children: Vec<NodeId>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// Unless they are empty, they replace its mesh's.
    pub morph_weights: Vec<f64>,
    /// The artist's custom properties.
    pub properties: Value,
    /// A switch that hides it and all below it.
    pub is_visible: Option<bool>,
    /// The nodes that are shown in its place from farther away, if it is the finest level of detail.
    pub coarser_levels: Option<Vec<NodeId>>,
    /// Its bone in a humanoid map, by VRM's names, such as `leftEye`.
    pub humanoid: Option<String>,
    /// Whether a constraint turns it at run time.
    pub is_constrained: bool,
    pub has_camera_or_light: bool,
    pub gpu_instanced: bool,
}

impl StoredNode {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }

    /// Gives it a translation, a rotation and a scale in place of a matrix, so that tracks can replace them.
    pub fn make_animatable(&mut self) {
        if self.placement.matrix.is_some() {
            self.placement = Placement::of(&self.placement.resolve().0);
        }
    }
}

/// The joints that a mesh's weights refer to.
#[derive(Clone, Default)]
pub struct StoredSkin {
    /// Its number in the source file, if it is from there.
    pub origin: Option<usize>,
    pub name: Option<String>,
    /// The artist's custom properties.
    pub properties: Value,
    pub joints: Vec<NodeId>,
    /// A node at or above all the joints, if the file names one.
    pub top: Option<NodeId>,
    /// From the mesh's space to each joint's. Without them, each is the identity.
    pub matrices: Option<Data<Vec<Mat4>>>,
}

impl StoredSkin {
    pub fn of_joints(joints: Vec<NodeId>) -> Self {
        Self { joints, ..Self::default() }
    }

    pub fn inverse_binds(&self) -> Checked<Vec<Mat4>> {
        self.matrices.as_ref().map_or_else(|| Ok(vec![Mat4::identity(); self.joints.len()]), Data::owned)
    }

    pub fn set_inverse_binds(&mut self, matrices: &[Mat4]) {
        let stored = |matrix: &Mat4| affine(matrix.map(as_stored));
        self.matrices = Some(Data::new(matrices.iter().map(stored).collect()));
    }
}

/// With a last row of exactly 0 0 0 1, as files must have it.
pub fn affine(mut matrix: Mat4) -> Mat4 {
    matrix.set_row(3, &Mat4::identity().row(3));
    matrix
}
