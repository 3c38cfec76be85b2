//! The viewer: one HTML file that holds a character, and the script that shows it. Its sources are in `viewer/`, and
//! `viewer/src/data.ts` describes the data.

mod difference;
mod document;
mod findings;
mod joints;
mod markers;
mod mesh;
mod packed;
mod poses;
mod springs;
mod weights;

pub use document::{Page, html_of};
pub use findings::Figure;
pub use markers::EarlierFit;
pub use weights::weight_data;
