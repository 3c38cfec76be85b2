//! The flags that pick vertices, for edits and for previews of them.

use std::ops::RangeInclusive;

use clap::Args;

use crate::Selection;
use crate::cli::values;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Selection")]
pub struct SelectionFlags {
    /// Only these meshes, by node or mesh name
    #[arg(long, value_name = "GLOB")]
    pub mesh: Vec<String>,
    /// Only these vertices of one mesh, such as 3,7-9, counted from 0 through its primitives
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_range)]
    vertices: Vec<RangeInclusive<usize>>,
    /// Only this island of one mesh, as `autorig inspect` numbers them
    #[arg(long, value_name = "N")]
    island: Option<usize>,
    /// Only within this sphere of the bind pose; the effect fades over the outer half of the radius
    #[arg(long, value_name = "X,Y,Z,R", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    pub sphere: Option<[f64; 4]>,
    /// Only within the box between two corners of the bind pose
    #[arg(long = "box", value_name = "X,Y,Z,X,Y,Z", value_parser = values::numbers::<6>, allow_hyphen_values = true)]
    pub bounds: Option<[f64; 6]>,
    /// Only what these joints move; the effect fades where they hold less than half the weight
    #[arg(long, value_name = "GLOB")]
    pub on_joint: Vec<String>,
    /// Only what has these materials
    #[arg(long, value_name = "GLOB")]
    pub material: Vec<String>,
}

impl SelectionFlags {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        (selection.meshes, selection.vertices, selection.island) =
            (self.mesh.clone(), self.vertices.clone(), self.island);
        (selection.on_joints, selection.materials) = (self.on_joint.clone(), self.material.clone());
        selection.sphere = self.sphere.map(|[x, y, z, radius]| ([x, y, z], radius));
        selection.bounds = self.bounds.map(|[a, b, c, x, y, z]| [[a, b, c], [x, y, z]]);
        selection
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or_else(|| "give numbers and rising ranges, such as 3,7-9".to_owned())
}
