//! The little that readers do to the pixels of a texture.

use std::io::Cursor;

use bytes::Bytes;
use image::imageops::FilterType;
use image::{DynamicImage, GrayImage, ImageFormat, ImageReader, ImageResult, Luma, Rgba, RgbaImage};

/// A PNG, JPEG, BMP or TGA file, within the library's limit of 512 MiB of pixels.
pub fn decode(file: &[u8]) -> ImageResult<DynamicImage> {
    // TGA alone has no signature.
    ImageReader::with_format(Cursor::new(file), ImageFormat::Tga).with_guessed_format()?.decode()
}

pub fn encode_png(picture: &DynamicImage) -> ImageResult<Bytes> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner().into())
}

/// A bump slot may hold heights, or the colour texture once more. A tangent-space normal map is told by its mean,
/// which lies near the flat normal: half red, half green and full blue.
pub fn is_normal_map(picture: &DynamicImage) -> bool {
    /// The most that the mean of red or green lies from a half, as a share of the channel's range.
    const MOST_TILT: f64 = 0.2;
    /// The least by which the mean of blue exceeds theirs, as a share of the range. In grey it is zero.
    const LEAST_BLUE_LEAD: f64 = 0.15;
    /// Bakers leave the unused parts of an atlas black. A pixel with no channel above this, of 255, is such a part.
    const BLACK: u8 = 16;
    let (mut sums, mut count) = ([0u64; 3], 0u64);
    for pixel in picture.to_rgb8().pixels().filter(|pixel| pixel.0.iter().any(|&channel| channel > BLACK)) {
        sums = std::array::from_fn(|channel| sums[channel] + u64::from(pixel[channel]));
        count += 1;
    }
    let [red, green, blue] = sums.map(|sum| sum as f64 / (255 * count.max(1)) as f64);
    (red - 0.5).abs().max((green - 0.5).abs()) < MOST_TILT && blue - red.max(green) > LEAST_BLUE_LEAD
}

/// The `colour` texture, or white, with an `opacity` map as its alpha, at the size of the one with more pixels.
/// Opacity is the map's alpha where that varies, and otherwise its brightness.
pub fn with_opacity(colour: Option<&DynamicImage>, opacity: &DynamicImage) -> DynamicImage {
    let map = opacity.to_luma_alpha8();
    let has_alpha = map.pixels().any(|pixel| pixel[1] < u8::MAX) && map.pixels().any(|pixel| pixel[1] > 0);
    let mut alpha = GrayImage::from_fn(map.width(), map.height(), |x, y| Luma([map[(x, y)][usize::from(has_alpha)]]));
    let white = || RgbaImage::from_pixel(alpha.width(), alpha.height(), Rgba([u8::MAX; 4]));
    let mut merged = colour.map_or_else(white, DynamicImage::to_rgba8);
    if merged.pixels().len() < alpha.pixels().len() {
        merged = DynamicImage::from(merged).resize_exact(alpha.width(), alpha.height(), FilterType::Triangle).into();
    } else if merged.dimensions() != alpha.dimensions() {
        alpha = DynamicImage::from(alpha).resize_exact(merged.width(), merged.height(), FilterType::Triangle).into();
    }
    merged.pixels_mut().zip(alpha.pixels()).for_each(|(pixel, alpha)| pixel[3] = alpha[0]);
    merged.into()
}
