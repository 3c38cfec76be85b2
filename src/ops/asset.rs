//! A character beside the file that it came from, and how it is saved.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::flatten::{flattened, lost_in_fbx};
use crate::formats::fbx_writer;
use crate::formats::gltf::original::Original;
use crate::formats::gltf::read::vrm_flaws::find_flaws;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::save::{glb_pieces, save_gltf};
use crate::formats::gltf::write::decompress::{store_plainly, weights_outside_draco};
use crate::formats::gltf::write::patch::build;
use crate::model::{Character, VrmFlaw, VrmKind};
use crate::support::error::{Checked, Error, Fault};
use crate::support::files::write_atomically;
use crate::support::warning::{Warning, WarningKind};

/// A character in memory: what the verbs take and give back. They chain without any file in between.
///
/// One that came from glTF is saved as a patch on that file, so all that autorig does not understand survives. Cloning
/// shares the bulk data.
#[derive(Clone)]
pub struct Asset {
    pub(crate) character: Character,
    pub(super) original: Option<Arc<Original>>,
    /// The real paths of the file and its side files.
    pub(super) sources: Vec<PathBuf>,
    pub(super) warnings: Vec<Warning>,
    /// Whether it is to be saved without compression.
    is_plain: bool,
}

/// How a file is stored, as far as engines care.
#[derive(Default)]
pub struct Storage {
    pub required_extensions: Vec<String>,
    pub has_weights_outside_draco: bool,
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Asset").field("name", &self.character.name).finish_non_exhaustive()
    }
}

impl Asset {
    pub(super) fn new(name: &str, character: Character) -> Self {
        Self {
            character: Character { name: name.to_owned(), ..character },
            original: None,
            sources: Vec::new(),
            warnings: Vec::new(),
            is_plain: false,
        }
    }

    /// The real paths of the file and of its side files.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.sources
    }

    /// What was missing from a file of another format, or did not carry over from it. Empty for glTF.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Roughly the most bytes of memory that binding or checking the asset takes.
    pub fn memory_estimate(&self) -> usize {
        const BYTES_PER_VERTEX: usize = 400;
        const BYTES_FOR_ANY_JOB: usize = 16 << 20;
        let meshes = self.character.nodes.iter().filter_map(|node| node.mesh).map(|mesh| &self.character.meshes[mesh]);
        let vertices =
            meshes.flat_map(|mesh| &mesh.primitives).map(|own| own.vertex_count.saturating_mul(BYTES_PER_VERTEX));
        let file = self.original.iter().map(|original| original.document.memory_estimate());
        vertices.chain(file).fold(BYTES_FOR_ANY_JOB, usize::saturating_add)
    }

    /// Whether it is a VRM avatar, of version 0.x or 1.0.
    pub fn is_vrm(&self) -> bool {
        self.character.avatar.is_some() && !self.is_vrm_animation()
    }

    /// Whether it is a VRM animation, as a .vrma holds.
    pub fn is_vrm_animation(&self) -> bool {
        self.character.avatar.as_ref().is_some_and(|avatar| avatar.kind == VrmKind::Animation)
    }

    /// The names of its animations. One without a name goes by its number.
    pub fn clip_names(&self) -> Vec<String> {
        self.character.clip_names()
    }

    /// Another character that is made from this one's files, and is written from nothing.
    pub(super) fn with_character(self, character: Character) -> Self {
        Self { sources: self.sources, ..Self::new(&self.character.name, character) }
    }

    /// In the container that the extension of `path` names, whether or not the content suits that name.
    pub(super) fn save_as_it_is(&self, path: &Path) -> Result<(), Error> {
        let replaces_source = path.canonicalize().is_ok_and(|real| self.sources.contains(&real));
        let is_device = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gltf") => save_gltf(self.document().map_err(|fault| self.error(fault))?, path, replaces_source),
            Some("fbx") => write_atomically(path, &[self.to_fbx()?], replaces_source),
            extension if is_device || matches!(extension, Some("glb" | "vrm" | "vrma")) => {
                let pieces = self.document().and_then(glb_pieces).map_err(|fault| self.error(fault))?;
                write_atomically(path, &pieces, replaces_source)
            }
            _ => {
                let cause = "the output's extension names no format that can be written";
                Err(Fault::new("", cause, "end it in .glb, .gltf, .vrm, .vrma or .fbx").in_file(path.display()))
            }
        }
    }

    /// Writes a self-contained GLB to a stream.
    pub fn write_glb(&self, mut writer: impl Write) -> Result<(), Error> {
        let pieces = self.document().and_then(glb_pieces).map_err(|fault| self.error(fault))?;
        let written = pieces.iter().try_for_each(|piece| writer.write_all(piece)).and_then(|()| writer.flush());
        written.map_err(|cause| Error::Write { path: "-".into(), cause })
    }

    /// A binary FBX 7.4 with its textures embedded. [`Asset::fbx_warning`] names what it cannot hold.
    ///
    /// ```
    /// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
    /// assert!(asset.to_fbx()?.starts_with(b"Kaydara FBX Binary"));
    /// # Ok::<(), autorig::Error>(())
    /// ```
    pub fn to_fbx(&self) -> Result<Vec<u8>, Error> {
        self.ask(|character| flattened(character).and_then(|(view, hidden)| fbx_writer::write(&view, &hidden)))
    }

    /// What an FBX of the asset leaves out, if anything.
    pub fn fbx_warning(&self) -> Result<Option<Warning>, Error> {
        self.ask(lost_in_fbx)
    }

    fn document(&self) -> Checked<Document> {
        let mut document = match &self.original {
            Some(original) => original.patched(&self.character)?,
            None => build(&self.character)?,
        };
        if self.is_plain {
            store_plainly(&mut document)?;
        }
        Ok(document)
    }

    /// That of the file that was read, unless its meshes have changed since.
    pub(crate) fn storage(&self) -> Checked<Storage> {
        let Some(original) = &self.original else { return Ok(Storage::default()) };
        let of = |document: &Document| Storage {
            required_extensions: document.required_extensions(),
            has_weights_outside_draco: !weights_outside_draco(document).is_empty(),
        };
        let mut primitives = self.character.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let is_changed = self.is_plain || primitives.any(|primitive| primitive.influences.is_new());
        Ok(if is_changed { of(&self.document()?) } else { of(&original.document) })
    }

    /// Where the text that saving it would write breaks VRM's specification.
    pub(crate) fn vrm_flaws(&self) -> Checked<Vec<VrmFlaw>> {
        Ok(find_flaws(&self.document()?))
    }

    /// The size of the binary data that saving it would write.
    pub(crate) fn stored_bytes(&self) -> Checked<usize> {
        Ok(self.document()?.stored_bytes())
    }

    /// What a saved copy will lack of the file that was read.
    pub(crate) fn losses(&self) -> Vec<Warning> {
        let uncopied = |uri| format!("an extension refers to '{uri}', which is not copied; keep it beside the output");
        let uris = self.original.iter().flat_map(|original| original.document.extension_uris());
        self.warnings.iter().cloned().chain(WarningKind::IncompleteInput.each(uris.map(uncopied))).collect()
    }

    pub(crate) fn name(&self) -> &str {
        &self.character.name
    }

    /// Gives a fault this asset's name.
    pub(crate) fn error(&self, fault: Fault) -> Error {
        fault.in_file(&self.character.name)
    }

    /// Asks something of the character.
    pub(crate) fn ask<R>(&self, question: impl FnOnce(&Character) -> Checked<R>) -> Result<R, Error> {
        question(&self.character).map_err(|fault| self.error(fault))
    }

    /// Applies a verb to the character. After an error that may be half changed, so it is not given back.
    pub(crate) fn change<R>(mut self, verb: impl FnOnce(&mut Character) -> Checked<R>) -> Result<(Self, R), Error> {
        let report = verb(&mut self.character).map_err(|fault| self.error(fault))?;
        Ok((self, report))
    }
}

/// Has Draco, meshopt and quantized geometry saved as plain glTF 2.0, which every engine reads. A file that has none
/// stays as it is.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// autorig::decompress(asset)?.write_glb(std::io::sink())?;
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn decompress(mut asset: Asset) -> Result<Asset, Error> {
    asset.is_plain = true;
    asset.character.meshes.iter_mut().for_each(|mesh| mesh.header.is_quantized = false);
    Ok(asset)
}
