//! Opens a file or a stream as an [`Asset`].

use std::io::Read;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::asset::Asset;
use crate::formats::foreign::{self, ModelFormat, UpAxis};
use crate::formats::gltf::original::Original;
use crate::formats::gltf::storage::document::Document;
use crate::formats::import::{Context, character_of};
use crate::formats::side_files::{Folder, Given, Nowhere, Resolver, SideFiles, read_limited, read_stream};
use crate::formats::signature;
use crate::formats::tables::read::parse_table;
use crate::math::Mat4;
use crate::model::MeshTable;
use crate::support::error::{Checked, Error};
use crate::support::files::folder_of;
use crate::support::warning::WarningKind;

/// How files are read.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A folder, besides the asset's own, from which side files may be read.
    pub allow_root: Option<PathBuf>,
    /// Leaves image files unread, for an asset that only gives its skeleton or weights. Their URIs stay as they are.
    pub skip_images: bool,
    /// Metres in one unit of an OBJ, STL or PLY file; 1 by default. Other formats state their own.
    pub scale: Option<f64>,
    /// The axis that points up in an OBJ, STL or PLY file.
    pub up: UpAxis,
}

impl Asset {
    /// Reads a model and its side files. glTF is told by its content. The other [`ModelFormat`]s are told by their
    /// extension and converted, and [`Asset::warnings`] then names what did not carry over.
    ///
    /// ```
    /// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
    /// assert_eq!(asset.source_files().len(), 1);
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = read_limited(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        let name = path.display().to_string();
        let folder = Folder { folder: folder_of(path), allowed_root: options.allow_root.as_deref() };
        let mut asset = read(&name, bytes, &folder, options).map_err(|fault| fault.in_file(name))?;
        asset.sources.extend(path.canonicalize());
        Ok(asset)
    }

    /// Reads a model of any format from memory, as [`Asset::open`] does from a file called `name`. No disk is touched.
    ///
    /// ```
    /// let files = std::collections::BTreeMap::from([("card.mtl".to_owned(), b"newmtl red\nKd 1 0 0".to_vec())]);
    /// let text = "mtllib card.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3";
    /// let card = autorig::Asset::from_bytes("card.obj", text.into(), &files, &Default::default())?;
    /// assert!(card.warnings().is_empty());
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn from_bytes(
        name: &str,
        bytes: Vec<u8>,
        side_files: &dyn SideFiles,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        read(name, bytes.into(), &Given::new(side_files), options).map_err(|fault| fault.in_file(name))
    }

    /// Reads a model from a stream, as [`Asset::from_bytes`] does. It has no folder, so side files are looked for in
    /// [`ReadOptions::allow_root`] alone.
    pub fn from_reader(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        let bytes = read_stream(reader, 0).map_err(|cause| Error::Read { path: name.into(), cause })?;
        let asset = match options.allow_root.as_deref() {
            Some(folder) => read(name, bytes, &Folder { folder, allowed_root: None }, options),
            None => read(name, bytes, &Nowhere, options),
        };
        asset.map_err(|fault| fault.in_file(name))
    }

    /// A self-contained glTF that only gives its weights.
    pub(super) fn read_donor(name: &str, bytes: Bytes) -> Checked<Self> {
        read_gltf(name, bytes, &Nowhere, &ReadOptions { skip_images: true, ..ReadOptions::default() })
    }
}

fn read(name: &str, bytes: Bytes, side_files: &dyn Resolver, options: &ReadOptions) -> Checked<Asset> {
    let format = ModelFormat::of_path(name).unwrap_or(ModelFormat::Gltf);
    let placement = foreign::placement(options.scale, options.up)?;
    let mut context = Context::new(Path::new(name), side_files, options.skip_images);
    let Some(draft) = foreign::read(format, &bytes, &mut context) else {
        return read_gltf(name, bytes, side_files, options);
    };
    let mut draft = draft?;
    if !format.states_units() && placement != Mat4::identity() {
        draft.meshes.iter_mut().for_each(|mesh| mesh.transform(&placement));
    }
    let mut asset = Asset::new(name, character_of(draft.completed()?, std::mem::take(&mut context.images)));
    (asset.warnings, asset.sources) =
        (WarningKind::IncompleteInput.each(context.warnings()).collect(), context.sources);
    asset.sources.sort();
    asset.sources.dedup();
    Ok(asset)
}

fn read_gltf(name: &str, bytes: Bytes, side_files: &dyn Resolver, options: &ReadOptions) -> Checked<Asset> {
    let explain =
        |fault| (!signature::is_gltf(&bytes)).then(|| signature::other_than("glTF", &bytes)).flatten().unwrap_or(fault);
    let original = Original::read(Document::parse(bytes.clone(), side_files, options.skip_images).map_err(explain)?)?;
    let mut asset = Asset::new(name, original.character.clone());
    (asset.sources, asset.original) = (original.document.sources.clone(), Some(original.into()));
    Ok(asset)
}

/// Reads exported weights, as JSON or CSV.
pub fn read_weight_tables(bytes: &[u8]) -> Checked<Vec<MeshTable>> {
    parse_table(bytes)
}
