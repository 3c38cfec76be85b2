//! Encodes a film as a small PNG: with one palette, and with only what changes in each frame.

use color_quant::NeuQuant;
use rayon::prelude::*;

use crate::render::canvas::Canvas;

/// The palette's last two entries are the backdrop, and a clear one through which the frame before shows.
const LEARNED: u8 = 254;
const BACKDROP: u8 = LEARNED;
const CLEAR: u8 = LEARNED + 1;
/// The palette is learned from about this many pixels.
const SAMPLES: usize = 100_000;

/// The frames are of one size, and there is at least one.
pub fn encode(frames: &[Canvas], seconds: f64, backdrop: [u8; 3]) -> Result<Vec<u8>, png::EncodingError> {
    let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, 255];
    let drawn = || frames.iter().flat_map(|frame| &frame.pixels).filter(|&&pixel| pixel != backdrop);
    let samples: Vec<u8> = drawn().step_by(drawn().count() / SAMPLES + 1).chain([&backdrop]).flat_map(opaque).collect();
    let palette = NeuQuant::new(1, LEARNED.into(), &samples);
    let index = |pixel: &[u8; 3]| if *pixel == backdrop { BACKDROP } else { palette.index_of(&opaque(pixel)) as u8 };
    let indexed: Vec<Vec<u8>> = frames.par_iter().map(|frame| frame.pixels.iter().map(index).collect()).collect();

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frames[0].width as u32, frames[0].height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette([&palette.color_map_rgb()[..], &backdrop, &backdrop].concat());
    encoder.set_trns((0..=CLEAR).map(|entry| if entry == CLEAR { 0 } else { 255 }).collect::<Vec<u8>>());
    encoder.set_compression(png::Compression::High);
    encoder.set_filter(png::Filter::NoFilter);
    if frames.len() > 1 {
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_frame_delay((1000.0 * seconds / frames.len() as f64).round() as u16, 1000)?;
        encoder.set_blend_op(png::BlendOp::Over)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indexed[0])?;
    for pair in indexed.windows(2) {
        writer.write_image_data(&changes(&pair[0], &pair[1]))?;
    }
    writer.finish()?;
    Ok(bytes)
}

/// A frame with its unchanged pixels clear, except where that would break a run of one colour.
fn changes(before: &[u8], now: &[u8]) -> Vec<u8> {
    let mut last = CLEAR;
    let mut next = |(&before, &now): (&u8, &u8)| {
        last = if now == before && now != last { CLEAR } else { now };
        last
    };
    before.iter().zip(now).map(&mut next).collect()
}
