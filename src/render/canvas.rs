//! A picture, and anti-aliased lines, dots and text on it.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::colours;
use super::colours::{BACKGROUND, Colour};

pub const LINE_HEIGHT: usize = 16;
pub const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

pub fn to_bytes(colour: Colour) -> [u8; 3] {
    colour.map(|channel| (channel * 255.0 + 0.5) as u8)
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        Self::filled(width, height, BACKGROUND)
    }

    pub fn filled(width: usize, height: usize, colour: Colour) -> Self {
        Self { width, height, pixels: vec![to_bytes(colour); width * height] }
    }

    /// Its top left.
    pub fn cropped(&self, [width, height]: [usize; 2]) -> Self {
        let rows = self.pixels.chunks(self.width).take(height);
        Self { width, height, pixels: rows.flat_map(|row| &row[..width]).copied().collect() }
    }

    pub fn blend(&mut self, x: usize, y: usize, colour: Colour, opacity: f32) {
        if x < self.width && y < self.height && opacity > 0.0 {
            let pixel = &mut self.pixels[y * self.width + x];
            *pixel = to_bytes(colours::mix(pixel.map(|byte| f32::from(byte) / 255.0), colour, opacity.min(1.0)));
        }
    }

    pub fn fill(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        opacity: f32,
        colour_at: impl Fn(usize) -> Colour,
    ) {
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            self.blend(left + x, top + y, colour_at(x), opacity);
        }
    }

    /// A line with round ends; a dot if both ends are the same.
    pub fn line(&mut self, from: [f32; 2], to: [f32; 2], radius: f32, colour: Colour, opacity: f32) {
        let along = [to[0] - from[0], to[1] - from[1]];
        let length_squared = (along[0] * along[0] + along[1] * along[1]).max(1e-9);
        let reach = radius + 1.0;
        for y in (from[1].min(to[1]) - reach) as usize
            ..((from[1].max(to[1]) + reach) as usize).saturating_add(1).min(self.height)
        {
            // Only the part of the line that is near this row.
            let ends = [-reach, reach].map(|offset| {
                if along[1].abs() < 1.0 {
                    f32::from(offset > 0.0)
                } else {
                    ((y as f32 + 0.5 + offset - from[1]) / along[1]).clamp(0.0, 1.0)
                }
            });
            let [a, b] = ends.map(|t| from[0] + along[0] * t);
            for x in (a.min(b) - reach) as usize..((a.max(b) + reach) as usize).saturating_add(1).min(self.width) {
                let offset = [x as f32 + 0.5 - from[0], y as f32 + 0.5 - from[1]];
                let t = ((offset[0] * along[0] + offset[1] * along[1]) / length_squared).clamp(0.0, 1.0);
                let distance = ((offset[0] - along[0] * t).powi(2) + (offset[1] - along[1] * t).powi(2)).sqrt();
                self.blend(x, y, colour, opacity * (radius + 0.5 - distance).clamp(0.0, 1.0));
            }
        }
    }

    /// Writes on a dark backing. Letters that the font lacks show as `?`. Returns where the text ends.
    pub fn text(&mut self, [left, top]: [usize; 2], text: &str, colour: Colour) -> usize {
        let room = self.width.saturating_sub(left) / LETTER_WIDTH;
        let glyph = |letter: char| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        let glyphs: Vec<_> =
            text.chars().take(room).filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).collect();
        self.fill([left, top], [glyphs.len() * LETTER_WIDTH, LINE_HEIGHT], 0.75, |_| BACKGROUND);
        for (place, glyph) in glyphs.iter().enumerate() {
            for (y, row) in glyph.rows().enumerate() {
                row.iter().enumerate().for_each(|(x, &ink)| {
                    self.blend(left + place * LETTER_WIDTH + x, top + y, colour, f32::from(ink) / 200.0)
                });
            }
        }
        left + glyphs.len() * LETTER_WIDTH
    }

    pub fn paste(&mut self, other: &Self, [left, top]: [usize; 2]) {
        for (y, row) in other.pixels.chunks(other.width).enumerate() {
            self.pixels[(top + y) * self.width + left..][..other.width].copy_from_slice(row);
        }
    }
}
