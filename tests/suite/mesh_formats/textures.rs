//! Images that glTF cannot hold as they are.

use std::io::Cursor;

use autorig::{Asset, ReadOptions};
use image::{DynamicImage, ImageFormat, RgbaImage};
use serde_json::Value;

use super::TRIANGLE;
use crate::support::{Folder, Glb};

/// A model with one material, and images of one row, each in the format that its name says.
fn model(statements: &str, images: &[(&str, &[[u8; 4]])]) -> Folder {
    let folder = Folder::with("a.obj", format!("mtllib a.mtl\nusemtl m\n{TRIANGLE}f 1 2 3\n"));
    folder.write("a.mtl", format!("newmtl m\n{statements}\n"));
    for (name, pixels) in images {
        let picture = DynamicImage::from(RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap());
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, ImageFormat::from_path(name).unwrap()).unwrap();
        folder.write(name, file.into_inner());
    }
    folder
}

/// The material, the pixels of the only image, and the warnings.
fn convert(statements: &str, images: &[(&str, &[[u8; 4]])]) -> (Value, Vec<[u8; 4]>, String) {
    let folder = model(statements, images);
    let warnings = folder.ok("convert a.obj -o out.glb").stderr;
    let glb = folder.glb("out.glb");
    (glb.json["materials"][0].clone(), only_image(&glb), warnings)
}

pub fn only_image(glb: &Glb) -> Vec<[u8; 4]> {
    assert!(glb.count("images") <= 1);
    let Some(view) = glb.json["images"][0]["bufferView"].as_u64() else { return Vec::new() };
    let file = glb.span(&glb.json["bufferViews"][view as usize]);
    image::load_from_memory_with_format(file, ImageFormat::Png).unwrap().to_rgba8().pixels().map(|at| at.0).collect()
}

const COLOURS: [[u8; 4]; 2] = [[200, 10, 20, 255], [30, 40, 250, 255]];
const GREYS: [[u8; 4]; 2] = [[0, 0, 0, 255], [200, 200, 200, 255]];

#[test]
fn tga_and_bmp_become_png() {
    for name in ["skin.tga", "skin.bmp"] {
        let (_, pixels, warnings) = convert(&format!("map_Kd {name}"), &[(name, &COLOURS)]);
        assert_eq!((pixels.as_slice(), warnings.as_str()), (&COLOURS[..], ""));
    }
}

#[test]
fn an_opacity_map_becomes_the_alpha_of_the_colour_texture() {
    let clear_white = [[255, 255, 255, 0], [255, 255, 255, 200]];
    for opacity in [GREYS, clear_white] {
        let (material, pixels, warnings) =
            convert("map_Kd c.bmp\nmap_d o.tga", &[("c.bmp", &COLOURS), ("o.tga", &opacity)]);
        assert_eq!((pixels, warnings.as_str()), (vec![[200, 10, 20, 0], [30, 40, 250, 200]], ""));
        assert_eq!(material["alphaMode"], "BLEND");
    }
    let (material, pixels, _) = convert("Kd 1 0 0\nmap_d o.png", &[("o.png", &GREYS)]);
    assert_eq!((pixels, &material["pbrMetallicRoughness"]["baseColorFactor"][1]), (clear_white.to_vec(), &0.0.into()));
    let (_, pixels, _) = convert("map_Kd c.png\nmap_d o.png", &[("c.png", &COLOURS[..1]), ("o.png", &GREYS)]);
    assert_eq!(pixels, [[200, 10, 20, 0], [200, 10, 20, 200]]);
    let (material, pixels, warnings) = convert("map_Kd c.png\nmap_d gone.png", &[("c.png", &COLOURS)]);
    assert!(material["alphaMode"].is_null() && pixels == COLOURS && warnings.contains("'gone.png' is missing"));
}

#[test]
fn a_bump_map_is_a_normal_map_only_if_it_looks_like_one() {
    let skin = [[230, 190, 170, 255]; 2];
    for heights in [GREYS, skin] {
        let (material, pixels, warnings) = convert("bump -bm 2 b.png", &[("b.png", &heights)]);
        assert!(material["normalTexture"].is_null() && pixels.is_empty() && warnings.contains("1 height map"));
    }
    let (material, _, warnings) = convert("bump b.tga -bm 2", &[("b.tga", &[[0, 0, 0, 255], [120, 140, 250, 255]])]);
    assert!(material["normalTexture"].is_object() && warnings.is_empty(), "{warnings}");
}

#[test]
fn images_that_are_not_read_or_not_used_still_count_as_sources() {
    let folder = model("map_Kd c.png\nmap_Ks s.png\nmap_d broken.png", &[("c.png", &COLOURS), ("s.png", &GREYS)]);
    folder.write("broken.png", "no image");
    for skip_images in [false, true] {
        let mut options = ReadOptions::default();
        options.skip_images = skip_images;
        let asset = Asset::open(folder.path("a.obj"), &options).unwrap();
        for name in ["a.mtl", "c.png", "s.png", "broken.png"] {
            assert!(asset.source_files().iter().any(|path| path.ends_with(name)), "{name}");
        }
    }
}
