//! The images that a model's materials name, as the PNG and JPEG files that glTF holds.

use std::collections::HashMap;

use bytes::Bytes;

use super::context::Context;
use super::pixels;
use crate::formats::side_files::file_name;
use crate::model::Image;
use crate::support::error::Checked;

/// An image as a model names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageFile<'a> {
    pub path: &'a str,
    /// The whole file if the model holds it, and otherwise empty.
    pub embedded: &'a [u8],
}

impl<'a> ImageFile<'a> {
    pub fn at(path: &'a str) -> Self {
        Self { path, embedded: &[] }
    }

    /// Embedded images need not have a name, and one may be embedded under several.
    fn key(self) -> Self {
        if self.embedded.is_empty() { self } else { Self { path: "", ..self } }
    }
}

/// What an image of the output is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe<'a> {
    Whole(ImageFile<'a>),
    WithOpacity { colour: Option<ImageFile<'a>>, opacity: ImageFile<'a> },
}

/// Reads each image once. The methods give places in `Context::images`; an image that is missing or unusable gets a
/// warning instead.
#[derive(Default)]
pub struct Textures<'a> {
    files: HashMap<ImageFile<'a>, Option<Image>>,
    is_normal_map: HashMap<ImageFile<'a>, bool>,
    places: HashMap<Recipe<'a>, Option<usize>>,
}

impl<'a> Textures<'a> {
    pub fn image(&mut self, file: ImageFile<'a>, context: &mut Context) -> Checked<Option<usize>> {
        let image = self.load(file, context)?;
        Ok(*self.places.entry(Recipe::Whole(file.key())).or_insert_with(|| image.map(|image| add(image, context))))
    }

    /// The image in a bump slot, if it is a normal map. glTF has no place for heights.
    pub fn bump(&mut self, file: ImageFile<'a>, context: &mut Context) -> Checked<Option<usize>> {
        let Some(image) = self.load(file, context)? else { return Ok(None) };
        let is_normal_map = *self.is_normal_map.entry(file.key()).or_insert_with(|| {
            let is_normal_map = pixels::decode(&image.data).is_ok_and(|picture| pixels::is_normal_map(&picture));
            context.losses.add("height map(s)", usize::from(!is_normal_map));
            is_normal_map
        });
        if is_normal_map { self.image(file, context) } else { Ok(None) }
    }

    /// The colour texture, and whether its alpha is the material's opacity. glTF has no other place for an opacity
    /// map, so a separate one is merged in.
    pub fn base_colour(
        &mut self,
        colour: Option<ImageFile<'a>>,
        opacity: Option<ImageFile<'a>>,
        context: &mut Context,
    ) -> Checked<(Option<usize>, bool)> {
        // A model may embed an image for one slot, and only name it for the other.
        let is_shared = colour.zip(opacity).is_some_and(|(colour, opacity)| {
            colour.key() == opacity.key() || (!colour.path.is_empty() && colour.path == opacity.path)
        });
        if let Some(opacity) = opacity.filter(|_| !is_shared)
            && let Some(merged) = self.merged(colour, opacity, context)?
        {
            return Ok((Some(merged), true));
        }
        let image = colour.map(|colour| self.image(colour, context)).transpose()?.flatten();
        Ok((image, is_shared && image.is_some()))
    }

    /// Whether the image has been read and can be used.
    pub fn has(&self, file: ImageFile<'a>) -> bool {
        self.files.get(&file.key()).is_some_and(Option::is_some)
    }

    fn merged(
        &mut self,
        colour: Option<ImageFile<'a>>,
        opacity: ImageFile<'a>,
        context: &mut Context,
    ) -> Checked<Option<usize>> {
        let recipe = Recipe::WithOpacity { colour: colour.map(ImageFile::key), opacity: opacity.key() };
        let colour = colour.map(|colour| self.load(colour, context)).transpose()?.flatten();
        let Some(opacity) = self.load(opacity, context)? else { return Ok(None) };
        let merge = || {
            let colour = colour.as_ref().map(|colour| pixels::decode(&colour.data)).transpose()?;
            pixels::encode_png(&pixels::with_opacity(colour.as_ref(), &pixels::decode(&opacity.data)?))
        };
        Ok(*self.places.entry(recipe).or_insert_with(|| match merge() {
            Ok(data) => Some(add(Image { data, ..colour.as_ref().unwrap_or(&opacity).clone() }, context)),
            Err(error) => {
                context.warn(format!("the opacity map '{}' is left out ({error}); {SAVE_AGAIN}", opacity.name));
                None
            }
        }))
    }

    fn load(&mut self, file: ImageFile<'a>, context: &mut Context) -> Checked<Option<Image>> {
        if let Some(known) = self.files.get(&file.key()) {
            return Ok(known.clone());
        }
        let image = read(file, context)?;
        self.files.insert(file.key(), image.clone());
        Ok(image)
    }
}

const SAVE_AGAIN: &str = "save it again as PNG, JPEG, TGA or BMP";

fn read(ImageFile { path, embedded }: ImageFile, context: &mut Context) -> Checked<Option<Image>> {
    if context.skip_images {
        context.note_side_file(path);
        return Ok(None);
    }
    let data =
        if embedded.is_empty() { context.side_file("texture", path)? } else { Some(Bytes::copy_from_slice(embedded)) };
    let Some(data) = data else {
        context.warn_missing("texture", path);
        return Ok(None);
    };
    let image = Image { name: file_name(path).to_owned(), data };
    if image.media_type().is_some() {
        return Ok(Some(image));
    }
    let png = pixels::decode(&image.data).and_then(|picture| pixels::encode_png(&picture));
    if png.is_err() {
        context.warn(format!("the texture '{path}' is left out, as it cannot be decoded; {SAVE_AGAIN}"));
    }
    Ok(png.ok().map(|data| Image { data, ..image }))
}

fn add(image: Image, context: &mut Context) -> usize {
    context.images.push(image);
    context.images.len() - 1
}
