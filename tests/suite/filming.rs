//! `autorig preview --play`.

use crate::support::Folder;

/// Holds the dressed mannequin with a walk and a run.
fn folder() -> Folder {
    let folder = Folder::with("in.glb", include_bytes!("../../fixtures/mannequin.glb"));
    folder.ok("bind in.glb -o bound.glb");
    folder.ok("animate bound.glb -o man.glb --motion walk,run");
    folder
}

/// The width, and each frame as a viewer shows it.
fn frames(folder: &Folder, flags: &str) -> (usize, Vec<Vec<[u8; 3]>>) {
    let png = folder.ok(&format!("preview {flags} --size 96 -o -")).bytes;
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut data = vec![0; reader.output_buffer_size().unwrap()];
    let (mut shown, mut frames) = (vec![[0; 3]; data.len() / 4], Vec::new());
    while reader.next_frame(&mut data).is_ok() {
        let drawn = shown.iter_mut().zip(data.chunks(4)).filter(|(_, new)| new[3] > 0);
        drawn.for_each(|(pixel, new)| pixel.copy_from_slice(&new[..3]));
        frames.push(shown.clone());
    }
    (reader.info().width as usize, frames)
}

fn is_tunic(&[red, _, blue]: &[u8; 3]) -> bool {
    i32::from(blue) > i32::from(red) + 60
}

#[test]
fn a_film_follows_a_walk_in_its_own_colours_and_loops() {
    let (width, frames) = frames(&folder(), "man.glb --play walk --view side");
    assert!((20..35).contains(&frames.len()), "{}", frames.len());
    for frame in &frames {
        let columns: Vec<usize> = (0..frame.len()).filter(|&at| is_tunic(&frame[at])).map(|at| at % width).collect();
        assert!(columns.len() > 200 && (columns.iter().sum::<usize>() / columns.len()).abs_diff(width / 2) < 6);
    }
    let change = |from: usize| {
        let pixels = frames[from].iter().zip(&frames[(from + 1) % frames.len()]);
        pixels.map(|(a, b)| usize::from(a[2].abs_diff(b[2]))).sum::<usize>()
    };
    let (seam, most) = (change(frames.len() - 1), (0..frames.len() - 1).map(change).max().unwrap());
    assert!(seam > 0 && seam < most * 5 / 4, "{seam} {most}");
}

#[test]
fn files_stand_side_by_side_and_a_strip_is_still() {
    let folder = folder();
    let (one, _) = frames(&folder, "man.glb --play run");
    assert_eq!(frames(&folder, "man.glb man.glb --play run").0, 2 * one);
    let (width, strip) = frames(&folder, "man.glb --play run --strip 5");
    assert_eq!((width, strip.len()), (5 * one, 1));
    folder.fails("preview man.glb man.glb --play walk,run,walk -o a.png", &["3 animations for 2 files"]);
    folder.fails("preview man.glb --play fly -o a.png", &["man.glb", "--play", "'walk'"]);
    folder.fails("preview man.glb --play walk -o a.glb", &[".png"]);
}
