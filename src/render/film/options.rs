//! What the user can ask of a film.

use crate::render::camera::View;

/// Options for [`film`](crate::film).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FilmOptions {
    /// Where to look from; each view gives a row. Without any, from the front left.
    pub views: Vec<View>,
    /// The most pixels that a row is high: 64 to 4096.
    pub size: usize,
    /// Draws a still picture, with this many moments of each clip in a row: 1 to 64.
    pub strip: Option<usize>,
    /// Patterns of the meshes to leave out.
    pub hidden_meshes: Vec<String>,
}

impl Default for FilmOptions {
    fn default() -> Self {
        Self { views: Vec::new(), size: 512, strip: None, hidden_meshes: Vec::new() }
    }
}
