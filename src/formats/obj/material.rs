//! One material of an MTL file, and the metallic-roughness material that is most like it.

use super::statements::Statement;
use crate::formats::import::{Context, ImageFile, Textures, number, unit};
use crate::model::{Material, Texture, Wrap};
use crate::support::error::Checked;

/// The top of the range of `Ns`, which Blender writes for a roughness of zero.
const MOST_SHININESS: f64 = 1000.0;

#[derive(Default)]
pub struct Definition<'a> {
    diffuse: Option<[f64; 3]>,
    emissive: Option<[f64; 3]>,
    shininess: Option<f64>,
    roughness: Option<f64>,
    metallic: Option<f64>,
    opacity: Option<f64>,
    transparency: Option<f64>,
    /// Each with its keyword, in lower case.
    maps: Vec<(String, Map<'a>)>,
}

impl<'a> Definition<'a> {
    pub fn set(&mut self, statement: &Statement<'a>) -> Checked<()> {
        let scalar = || Ok(Some(statement.numbers::<1>(1)?[0]));
        // One number stands for a grey.
        let colour = || {
            let numbers = statement.numbers::<3>(1)?;
            Ok(Some([0, 1, 2].map(|channel| unit(*numbers.get(channel).unwrap_or(&numbers[0])))))
        };
        match &*statement.keyword {
            "kd" => self.diffuse = colour()?,
            "ke" => self.emissive = colour()?,
            "ns" => self.shininess = scalar()?,
            "pr" => self.roughness = scalar()?,
            "pm" => self.metallic = scalar()?,
            "d" => self.opacity = scalar()?,
            "tr" => self.transparency = scalar()?,
            keyword if keyword.starts_with("map_") || ["bump", "norm", "disp", "decal", "refl"].contains(&keyword) => {
                let map = Map::parse(statement.name());
                self.maps.extend((!map.path.is_empty()).then(|| (keyword.to_owned(), map)));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn image_paths(&self) -> impl Iterator<Item = &'a str> {
        self.maps.iter().map(|(_, map)| map.path)
    }

    pub fn to_material(&self, name: &str, textures: &mut Textures<'a>, context: &mut Context) -> Checked<Material> {
        let [colour, alpha, glow, normal, bump, occlusion] = [
            &["map_kd"][..],
            &["map_d", "map_opacity"],
            &["map_ke", "map_emissive"],
            &["norm", "map_kn", "map_normal"],
            &["map_bump", "bump"],
            &["map_ao"],
        ]
        .map(|keywords| self.maps.iter().rfind(|(own, _)| keywords.contains(&own.as_str())).map(|(_, map)| map));
        let bump = bump.filter(|_| normal.is_none());
        self.tally_losses(&[colour, alpha, glow, normal, bump, occlusion], context);

        let (image, has_alpha) = textures.base_colour(colour.map(Map::file), alpha.map(Map::file), context)?;
        let base_colour_texture = colour.or(alpha).and_then(|map| map.texture(image));
        let bump_texture = bump.map(|map| Ok(map.texture(textures.bump(map.file(), context)?))).transpose()?;
        let mut texture = |map: Option<&Map<'a>>| match map {
            Some(map) => Ok(map.texture(textures.image(map.file(), context)?)),
            None => Ok(None),
        };
        let (emissive_texture, normal_texture) = (texture(glow)?, texture(normal)?.or(bump_texture.flatten()));
        let occlusion_texture = texture(occlusion)?;

        // In MTL a texture replaces its colour, where in glTF it multiplies it.
        let is_textured = colour.is_some_and(|map| textures.has(map.file()));
        let [red, green, blue] = self.diffuse.filter(|_| !is_textured).unwrap_or([1.0; 3]);
        // Exporters disagree on which way round transparency goes, so a material that would be invisible is opaque.
        let opacity = self.opacity.or(self.transparency.map(|clear| 1.0 - clear));
        let opacity = opacity.filter(|&opacity| opacity > 0.0).map_or(1.0, unit);
        // Blender writes the square of smoothness, and the format gives no other rule.
        let from_shininess = self.shininess.map(|shininess| 1.0 - (shininess.max(0.0) / MOST_SHININESS).sqrt());
        let plain = Material::plain(if name.is_empty() { "Material" } else { name });
        Ok(Material {
            base_colour: [red, green, blue, opacity],
            emissive: if emissive_texture.is_some() { [1.0; 3] } else { self.emissive.unwrap_or_default() },
            metallic: self.metallic.map_or(plain.metallic, unit),
            roughness: self.roughness.or(from_shininess).map_or(plain.roughness, unit),
            is_translucent: opacity < 1.0 || has_alpha,
            base_colour_texture,
            emissive_texture,
            normal_texture,
            occlusion_texture,
            ..plain
        })
    }

    /// An image is not lost if another slot carries it: 3ds Max repeats the colour texture as the ambient one.
    fn tally_losses(&self, carried: &[Option<&Map>], context: &mut Context) {
        let carried = || carried.iter().flatten();
        context.losses.add("texture offset(s) or tiling(s)", carried().filter(|map| map.is_placed).count());
        for (keyword, _) in self.maps.iter().filter(|(_, map)| carried().all(|kept| kept.path != map.path)) {
            context.losses.add(&format!("'{keyword:.20}' texture(s)"), 1);
        }
    }
}

/// A statement such as `map_Kd -clamp on my skin.png`.
struct Map<'a> {
    path: &'a str,
    is_clamped: bool,
    /// Whether it is scaled or moved.
    is_placed: bool,
}

impl<'a> Map<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let split = |text: &'a str| text.split_once([' ', '\t']).map(|(word, after)| (word, after.trim_start()));
        let (mut is_clamped, mut is_placed) = (false, false);
        while let Some((option, after)) = split(rest).filter(|(word, _)| word.starts_with('-')) {
            let option = option.to_ascii_lowercase();
            let most_values = match option.as_str() {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                _ => 1,
            };
            rest = after;
            // Every option has one value, and some go on with more numbers.
            for index in 0..most_values {
                let is_value = |(word, _): &(&str, _)| index == 0 || number(word).is_some();
                let Some((value, after)) = split(rest).filter(is_value) else { break };
                is_clamped |= option == "-clamp" && value.eq_ignore_ascii_case("on");
                is_placed |= index < 2 && option == "-s" && number(value) != Some(1.0);
                is_placed |= index < 2 && option == "-o" && number(value) != Some(0.0);
                rest = after;
            }
        }
        // Some exporters put the strength of a bump map after the file.
        let path = rest.rsplit_once(" -bm ").map_or(rest, |(path, _)| path.trim_end());
        Self { path: path.trim_matches('"'), is_clamped, is_placed }
    }

    fn file(&self) -> ImageFile<'a> {
        ImageFile::at(self.path)
    }

    fn texture(&self, image: Option<usize>) -> Option<Texture> {
        image.map(|image| Texture {
            image,
            wraps: [if self.is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..Texture::default()
        })
    }
}
