//! A file held as its own JSON and bytes. It is changed by patching them, so whatever we do not understand survives.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use serde_json::Value;

use super::{container, json};
use crate::formats::gltf::codecs::draco;
use crate::formats::side_files::{Resolver, SideFile, is_data, is_remote};
use crate::support::error::Checked;

type ViewAndStream = (usize, Arc<draco::Decoded>);

/// A glTF 2.0 file in memory, with its side files. Cloning shares the bytes.
#[derive(Clone)]
pub struct Document {
    pub(in crate::formats::gltf) json: Value,
    /// The file's buffers, then one for each view added since. `None` is a placeholder that only
    /// compressed views refer to.
    pub(in crate::formats::gltf) buffers: Vec<Option<Bytes>>,
    /// Byte ranges of `buffers` that replaced views have left behind.
    pub(in crate::formats::gltf) released: Vec<(usize, Range<usize>)>,
    /// Views after meshopt decoding, which several accessors may share.
    pub(in crate::formats::gltf) decoded_views: Arc<Mutex<HashMap<usize, Bytes>>>,
    /// The Draco stream that was decoded last, with its view. A primitive's attributes are read one after the other.
    pub(in crate::formats::gltf) last_stream: Arc<Mutex<Option<ViewAndStream>>>,
    pub(in crate::formats::gltf) image_files: BTreeMap<usize, SideFile>,
    pub(in crate::formats::gltf) other_chunks: Vec<container::Chunk>,
    /// The real paths of its side files.
    pub(crate) sources: Vec<PathBuf>,
    /// Whether the buffers came as data URIs, and so go back as one in a .gltf.
    pub(in crate::formats::gltf) embedded: bool,
}

impl Document {
    /// A document that has no buffers yet.
    pub(in crate::formats::gltf) fn new(json: Value) -> Self {
        Self {
            json,
            buffers: Vec::new(),
            released: Vec::new(),
            decoded_views: Arc::default(),
            last_stream: Arc::default(),
            image_files: BTreeMap::new(),
            other_chunks: Vec::new(),
            sources: Vec::new(),
            embedded: false,
        }
    }

    pub(crate) fn parse(bytes: Bytes, resolver: &dyn Resolver, skip_images: bool) -> Checked<Self> {
        let container = container::parse(bytes)?;
        let mut document = Self { other_chunks: container.other_chunks, ..Self::new(container.json) };
        let mut side_files: HashMap<String, SideFile> = HashMap::new();
        let mut read_side_file = |place: &str, uri: &str| -> Checked<SideFile> {
            if !side_files.contains_key(uri) {
                side_files.insert(uri.to_owned(), resolver.read(place, uri)?);
            }
            Ok(side_files[uri].clone())
        };
        document.load_buffers(container.bin, &mut read_side_file)?;
        let mut unread = Vec::new();
        for (i, image) in json::list(&document.json, "images").iter().enumerate() {
            // We have no need of a remote image, so its address stays as it is.
            if let Some(uri) = image["uri"].as_str().filter(|uri| !is_data(uri) && !is_remote(uri)) {
                if skip_images {
                    unread.extend(resolver.real_path(uri));
                } else {
                    document.image_files.insert(i, read_side_file(&format!("images[{i}]"), uri)?);
                }
            }
        }
        document.sources = side_files.into_values().filter_map(|file| file.path).chain(unread).collect();
        document.sources.sort();
        Ok(document)
    }

    /// Roughly the bytes of memory that it takes.
    pub fn memory_estimate(&self) -> usize {
        const BYTES_PER_VALUE: usize = 250;
        let stored = self.buffers.iter().flatten().chain(self.image_files.values().map(|file| &file.data));
        stored.map(Bytes::len).fold(json::count(&self.json) * BYTES_PER_VALUE, usize::saturating_add)
    }

    /// The size of its binary data, as that is stored.
    pub fn stored_bytes(&self) -> usize {
        let length = |view: &Value| {
            let compressed = json::entries(&view["extensions"]).find_map(|entry| json::index(&entry.1["byteLength"]));
            compressed.or(json::index(&view["byteLength"])).unwrap_or(0)
        };
        json::list(&self.json, "bufferViews").iter().map(length).fold(0, usize::saturating_add)
    }

    pub fn required_extensions(&self) -> Vec<String> {
        json::list(&self.json, "extensionsRequired").iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// Relative URIs inside extensions. Only the extension knows whether they name files.
    pub fn extension_uris(&self) -> Vec<&str> {
        let mut found = Vec::new();
        let is_relative = |text: &&str| !is_data(text) && !is_remote(text);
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
