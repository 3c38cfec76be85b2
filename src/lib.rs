//! Rigs, skins, corrects and animates 3D characters.
//!
//! Open an [`Asset`] from a file, from bytes or from arrays. Each verb takes it and gives it back changed, with a report,
//! so verbs chain in memory. Then save it, or read its joints, weights and tracks.
//!
//! ```
//! use autorig::{Asset, Motion};
//!
//! let bare = Asset::open("fixtures/bare.glb", &Default::default())?;
//! let (rigged, report) = autorig::rig(bare, &Default::default())?;
//! assert!(report.bind.warnings.is_empty());
//! let walk = Motion::open("fixtures/walk.bvh", &Default::default())?;
//! let (walking, _) = autorig::retarget(rigged, &[walk], &Default::default())?;
//! assert_eq!(walking.clips()?[0].name, "walk");
//! walking.write_glb(std::io::sink())?;
//! # Ok::<(), autorig::Error>(())
//! ```
//!
//! | Feature | Adds | Needs |
//! |---|---|---|
//! | `cli` | The program, and the four below | |
//! | `fbx` | Reading FBX | A C compiler |
//! | `meshopt` | Reading glTF that meshopt has compressed | A C++ compiler |
//! | `studio` | The server of `autorig studio`, which needs `cli` | |
//! | `viewer` | The page that shows a character in a browser | |
//!
//! All are on by default. Without them, the library is pure Rust.
//!
//! The library never exits or panics on input, and only `run_command_line` prints.

#![warn(missing_docs)]
// Some shared code has only the FBX reader or the viewer as its user.
#![cfg_attr(not(all(feature = "fbx", feature = "viewer")), allow(dead_code, unused_imports))]

mod anatomy;
mod animation;
mod checks;
#[cfg(feature = "cli")]
mod cli;
mod editing;
mod formats;
#[cfg(test)]
#[path = "../fixtures/generator/mod.rs"]
mod generator;
mod math;
mod model;
mod ops;
mod render;
mod rigging;
mod skinning;
mod support;

pub use anatomy::body::BodyPlan;
pub use anatomy::naming::NameScheme;
pub use anatomy::parts::PartKind;
pub use anatomy::roles::Role;
pub use animation::deformer::Skinning;
pub use animation::poser::PoseOptions;
pub use checks::compare::{Comparison, JointDifference};
pub use checks::finding::Finding;
pub use checks::options::CheckOptions;
pub use checks::reference::JointTree;
pub use checks::rules::{Rule, Severity};
pub use checks::target::Target;
#[cfg(feature = "cli")]
pub use cli::{embedded, run_command_line};
pub use formats::foreign::{ModelFormat, UpAxis};
pub use formats::side_files::SideFiles;
pub use model::Permission;
pub use model::{Clip, Collider, Interpolation, NodeId, Property, Spring, SpringJoint, Topology, Track, WeightFormat};
pub use ops::animate::options::{AnimateOptions, AnimateReport, GeneratedClip};
pub use ops::animate::run::animate;
pub use ops::arrays::anatomy::{Anatomy, JointLabel, Limb};
pub use ops::arrays::building::{NewJoint, NewMesh};
pub use ops::arrays::reading::{SkinArrays, SkinJoint};
pub use ops::asset::{Asset, decompress};
pub use ops::avatar::animation::make_vrm_animation;
pub use ops::avatar::options::{AvatarOptions, AvatarReport};
pub use ops::avatar::run::make_avatar;
pub use ops::bind::options::{BindOptions, RigidMesh};
pub use ops::bind::report::{JointReport, MeshReport, MeshStatus, PartReport, Report, SkeletonReport};
pub use ops::bind::run::{bind, inspect};
pub use ops::chains::options::{AddedChain, ChainOptions, ChainReport};
pub use ops::chains::run::add_chains;
pub use ops::check::{check, joint_tree};
pub use ops::clips::{ClipSummary, list_clips};
pub use ops::compare::{CompareOptions, compare};
pub use ops::convert::{ConvertOptions, ConvertReport, convert, convert_with};
pub use ops::correct::options::{CorrectOptions, CorrectReport, Sculpt};
pub use ops::correct::run::correct;
pub use ops::edit::edit_weights;
pub use ops::exchange::{TableFormat, export_weights, import_weights};
pub use ops::lattice::{Lattice, add_lattice_morph};
pub use ops::open::ReadOptions;
pub use ops::pose::{PoseReport, pose};
pub use ops::preview::{film, preview, preview_model};
pub use ops::retarget::map::JointMap;
pub use ops::retarget::motion::Motion;
pub use ops::retarget::options::RetargetOptions;
pub use ops::retarget::report::{AnimationReport, JointMatch, RetargetReport, SourceReport};
pub use ops::retarget::run::retarget;
pub use ops::rig::markers::Markers;
pub use ops::rig::options::RigOptions;
pub use ops::rig::report::{PlacedJoint, RigReport};
pub use ops::rig::run::rig;
pub use ops::transfer::{TransferOptions, TransferReport, transfer};
#[cfg(feature = "viewer")]
pub use ops::viewer::{PageOptions, ViewerOptions, page_data, page_weights, viewer};
pub use render::camera::View;
pub use render::film::options::FilmOptions;
pub use render::options::PreviewOptions;
pub use rigging::chains::ChainKind;
pub use rigging::gaits::action::Action;
pub use rigging::gaits::style::Style;
pub use rigging::retarget::edits::ClipEdits;
pub use rigging::stance::Stance;
pub use skinning::edit::options::{Edit, EditSource, Operation, Selection, Side, Stroke};
pub use skinning::edit::report::EditReport;
pub use skinning::request::{Method, Progress, Stage};
pub use support::error::Error;
pub use support::setting::Setting;
pub use support::warning::{Warning, WarningKind};
