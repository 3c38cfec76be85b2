//! The only code that knows glTF. A file is held as its own JSON and bytes and is changed by
//! patching them, so whatever we do not understand survives.

mod accessor;
mod animation;
mod bake;
mod bind_pose;
mod buffers;
mod codecs;
mod container;
mod deform;
mod empties;
mod freeze;
mod geometry;
mod json;
mod limits;
mod merge_rig;
mod paint;
mod placement;
mod primitive;
mod recycle;
mod rigs;
mod save;
mod scene;
mod skins;
mod uri;
mod visibility;
mod vrm;
mod weight_attributes;
mod write_skin;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use serde_json::Value;

pub(crate) use animation::{Clip, NodePose, RotationKeys};
pub(crate) use geometry::Geometry;
pub(crate) use rigs::{Instance, Layout, Rig};
pub(crate) use scene::Scene;
pub use weight_attributes::WeightFormat;
pub(crate) use write_skin::SkinUpdate;

use crate::error::{Checked, Error, Fault};
use uri::{Reach, SideFile};

/// How files are read.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A folder, besides the asset's own, from which side files may be read.
    pub allow_root: Option<PathBuf>,
    /// Leaves image files unread, for an asset that only gives its skeleton or weights. Their URIs stay as they are.
    pub skip_images: bool,
}

/// A glTF 2.0 file in memory, with its side files. Cloning shares the bytes.
#[derive(Clone)]
pub struct Asset {
    name: String,
    json: Value,
    /// The file's buffers, then one for each view added since. `None` is a placeholder that only
    /// compressed views refer to.
    buffers: Vec<Option<Bytes>>,
    /// Byte ranges of `buffers` that replaced views have left behind.
    released: Vec<(usize, Range<usize>)>,
    /// Views after meshopt decoding, which several accessors may share.
    decoded_views: Arc<Mutex<HashMap<usize, Bytes>>>,
    image_files: BTreeMap<usize, SideFile>,
    other_chunks: Vec<container::Chunk>,
    /// The real paths of the file and its side files.
    sources: Vec<PathBuf>,
    /// Whether the buffers came as data URIs, and so go back as one in a .gltf.
    embedded: bool,
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Asset").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Asset {
    /// Reads a .glb, .gltf or .vrm file, told by its content, and its side files. Very large files are
    /// mapped, so do not change them in place while the asset lives.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = uri::read_limited(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        let reach = Reach { folder: crate::files::folder_of(path), allowed_root: options.allow_root.as_deref() };
        let name = path.display().to_string();
        let mut asset = Self::parse(&name, bytes, Some(reach), options).map_err(|fault| fault.in_file(name))?;
        asset.sources.extend(path.canonicalize());
        Ok(asset)
    }

    /// Reads an asset from a stream; `name` stands for it in messages. It has no folder, so side
    /// files are looked for in [`ReadOptions::allow_root`] alone.
    pub fn from_reader(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        let bytes = uri::read_stream(reader, 0).map_err(|cause| Error::Read { path: name.into(), cause })?;
        let reach = options.allow_root.as_deref().map(|folder| Reach { folder, allowed_root: None });
        Self::parse(name, bytes, reach, options).map_err(|fault| fault.in_file(name))
    }

    fn parse(name: &str, bytes: Bytes, reach: Option<Reach>, options: &ReadOptions) -> Checked<Self> {
        let container = container::parse(bytes)?;
        let mut asset = Self {
            name: name.to_owned(),
            json: container.json,
            buffers: Vec::new(),
            released: Vec::new(),
            decoded_views: Arc::default(),
            image_files: BTreeMap::new(),
            other_chunks: container.other_chunks,
            sources: Vec::new(),
            embedded: false,
        };
        let mut side_files: HashMap<String, SideFile> = HashMap::new();
        let mut read_side_file = |place: &str, uri: &str| -> Checked<SideFile> {
            let homeless = || {
                Fault::new(
                    place,
                    format!("the side file '{uri}' cannot be found from a stream"),
                    "pass the file's path, or name its folder with --allow-root DIR",
                )
            };
            if !side_files.contains_key(uri) {
                side_files.insert(uri.to_owned(), reach.as_ref().ok_or_else(homeless)?.read(place, uri)?);
            }
            Ok(side_files[uri].clone())
        };
        asset.load_buffers(container.bin, &mut read_side_file)?;
        for (i, image) in json::list(&asset.json, "images").iter().enumerate().filter(|_| !options.skip_images) {
            // We have no need of a remote image, so its address stays as it is.
            if let Some(uri) = image["uri"].as_str().filter(|uri| !uri::is_data(uri) && !uri::is_remote(uri)) {
                asset.image_files.insert(i, read_side_file(&format!("images[{i}]"), uri)?);
            }
        }
        asset.sources = side_files.into_values().map(|file| file.path).collect();
        asset.sources.sort();
        Ok(asset)
    }

    /// The real paths of the file and of the side files that were read with it.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.sources
    }

    /// Roughly the most bytes of memory that binding or checking the asset takes.
    pub fn memory_estimate(&self) -> usize {
        const BYTES_PER_VERTEX: usize = 400;
        let meshes = json::list(&self.json, "nodes").iter().filter_map(|node| json::index(&node["mesh"]));
        let primitives = meshes.flat_map(|mesh| json::list(&self.json["meshes"][mesh], "primitives"));
        let counts = primitives.filter_map(|primitive| {
            json::index(&self.json["accessors"][json::index(&primitive["attributes"]["POSITION"])?]["count"])
        });
        let stored =
            self.buffers.iter().flatten().chain(self.image_files.values().map(|file| &file.data)).map(Bytes::len);
        counts.map(|count| count.saturating_mul(BYTES_PER_VERTEX)).chain(stored).fold(16 << 20, usize::saturating_add)
    }

    pub(crate) fn default_scene(&self) -> usize {
        json::index(&self.json["scene"]).unwrap_or(0)
    }

    /// Gives a fault this asset's name.
    pub(crate) fn blame(&self, fault: Fault) -> Error {
        fault.in_file(&self.name)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Relative URIs inside extensions. Only the extension knows whether they name files.
    pub(crate) fn extension_uris(&self) -> Vec<&str> {
        let mut found = Vec::new();
        let is_relative = |text: &&str| !uri::is_data(text) && !uri::is_remote(text);
        json::walk(&self.json, &mut |key, extensions| {
            if key == "extensions" {
                json::walk(extensions, &mut |key, value| {
                    found.extend(value.as_str().filter(|text| key == "uri" && is_relative(text)));
                });
            }
        });
        found.sort_unstable();
        found.dedup();
        found
    }
}
