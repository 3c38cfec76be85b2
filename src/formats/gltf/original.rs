//! A glTF file beside the character that was read from it, so that changes to that can be patched in.

use std::sync::Arc;

use super::read::character::read_character;
use super::storage::document::Document;
use super::write::patch::patch;
use crate::model::Character;
use crate::support::error::Checked;

pub struct Original {
    pub document: Arc<Document>,
    pub character: Character,
}

impl Original {
    pub fn read(document: Document) -> Checked<Self> {
        let document = Arc::new(document);
        Ok(Self { character: read_character(&document)?, document })
    }

    /// The file with the changes that made `changed` of its character.
    pub fn patched(&self, changed: &Character) -> Checked<Document> {
        patch(&self.document, &self.character, changed)
    }
}
