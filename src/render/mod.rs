//! Pictures of a character, drawn without a GPU.

pub mod axes;
pub mod backdrop;
pub mod camera;
pub mod canvas;
pub mod colours;
pub mod film;
pub mod options;
#[cfg(feature = "viewer")]
pub mod page;
pub mod panel;
pub mod pictures;
pub mod raster;
pub mod subject;
