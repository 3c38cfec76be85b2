//! Lays players out side by side, and draws the frames of their loop.

use rayon::prelude::*;

use super::floor::BACKDROP;
use super::options::FilmOptions;
use super::palette;
use super::player::Player;
use crate::math::{Aabb, Vec3};
use crate::render::camera::{View, Viewpoint};
use crate::render::canvas::{Canvas, to_bytes};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const FRAMES_PER_SECOND: f64 = 25.0;
const MOST_FRAMES: usize = 250;
const MOST_MOMENTS: usize = 64;
/// In all frames together.
const MOST_PIXELS: usize = 250_000_000;
/// A player fills at most these shares of the size, in width and in height.
const FILLED: [f64; 2] = [1.15, 0.94];
/// The gap around a player, as a share of the size.
const MARGIN: f64 = 0.03;
/// Without a view, the camera is in this direction: more to the side than to the front, where a gait shows best.
const USUAL_VIEW: Vec3 = Vec3::new(0.8, 0.3, 0.55);

/// A player from one side.
struct Shot<'a> {
    player: &'a Player<'a>,
    view: Viewpoint,
    /// What it covers, in pixels from the point that the camera follows.
    extent: Aabb,
    /// Pixels to a unit.
    scale: f64,
}

/// A shot's place in the picture, and the phase that it starts at.
struct Cell<'a> {
    shot: &'a Shot<'a>,
    corner: [usize; 2],
    size: [usize; 2],
    /// The pixels from its top to the floor.
    ascent: f64,
    phase: f64,
}

/// A PNG, which is animated unless it is a strip. There is at least one player.
pub fn png(players: &[Player], options: &FilmOptions) -> Checked<Vec<u8>> {
    if options.strip.is_some_and(|moments| !(1..=MOST_MOMENTS).contains(&moments)) {
        return Err(Fault::of(Setting("strip"), "is out of range", format!("give a number from 1 to {MOST_MOMENTS}")));
    }
    let views: Vec<Option<View>> =
        if options.views.is_empty() { vec![None] } else { options.views.iter().copied().map(Some).collect() };
    let shots: Vec<Vec<Shot>> = views
        .iter()
        .map(|&view| players.iter().map(|player| Shot::new(player, view, options.size)).collect())
        .collect();
    let rows: Vec<Vec<(&Shot, f64)>> = match options.strip {
        None => shots.iter().map(|row| row.iter().map(|shot| (shot, 0.0)).collect()).collect(),
        Some(moments) => {
            let row = |shot| (0..moments).map(|moment| (shot, moment as f64 / moments as f64)).collect();
            (0..players.len()).flat_map(|player| shots.iter().map(move |row| &row[player])).map(row).collect()
        }
    };
    let (cells, [width, height]) = lay_out(&rows, MARGIN * options.size as f64);
    let seconds = players.iter().map(Player::seconds).fold(0.0, f64::max);
    let count = options.strip.map_or(((seconds * FRAMES_PER_SECOND).round() as usize).clamp(1, MOST_FRAMES), |_| 1);
    let smaller = format!("give a smaller {}", Setting("size"));
    if (width * height).saturating_mul(count) > MOST_PIXELS {
        return Err(Fault::new("", format!("{count} frames of {width} by {height} pixels are too many"), smaller));
    }
    let frame = |frame: usize| {
        let mut canvas = Canvas::filled(width, height, BACKDROP);
        for cell in &cells {
            // A shorter clip plays a whole number of times, so that all loop together.
            let rounds = (seconds / cell.shot.player.seconds()).round().min(count as f64);
            canvas.paste(&cell.draw((cell.phase + rounds * frame as f64 / count as f64).fract())?, cell.corner);
        }
        Ok(canvas)
    };
    let frames: Vec<Canvas> = (0..count).into_par_iter().map(frame).collect::<Checked<_>>()?;
    palette::encode(&frames, seconds, to_bytes(BACKDROP))
        .map_err(|error| Fault::new("", format!("the picture cannot be encoded: {error}"), smaller))
}

impl<'a> Shot<'a> {
    fn new(player: &'a Player<'a>, view: Option<View>, size: usize) -> Self {
        let view = view.map_or_else(|| Viewpoint::from(USUAL_VIEW, &player.facing), |view| view.of(&player.facing));
        let seen = view.extent(&player.outline);
        let scale = size as f64 * (FILLED[0] / seen.size().x).min(FILLED[1] / seen.size().y);
        let scale = if scale.is_normal() { scale } else { 0.0 };
        Self { player, view, extent: Aabb { min: seen.min * scale, max: seen.max * scale }, scale }
    }
}

/// The cells of each row stand on one line. Also gives the size of the whole.
fn lay_out<'a>(rows: &[Vec<(&'a Shot<'a>, f64)>], margin: f64) -> (Vec<Cell<'a>>, [usize; 2]) {
    let (mut cells, mut whole) = (Vec::new(), [0, 0]);
    for row in rows {
        let all = row.iter().fold(Aabb::EMPTY, |all, (shot, _)| all.union(&shot.extent));
        let (mut left, height) = (0, (all.size().y.max(0.0) + 2.0 * margin) as usize);
        for &(shot, phase) in row {
            let size = [(shot.extent.size().x.max(0.0) + margin) as usize, height];
            cells.push(Cell { shot, corner: [left, whole[1]], size, ascent: all.max.y + margin, phase });
            left += size[0];
        }
        whole = [whole[0].max(left), whole[1] + height];
    }
    (cells, whole)
}

impl Cell<'_> {
    fn draw(&self, phase: f64) -> Checked<Canvas> {
        let (Shot { player, view, extent, scale }, side) = (self.shot, self.size[0].max(self.size[1]));
        // The camera's picture is a square, of which the cell is the top left.
        let centre =
            Vec3::new(extent.centre().x + (side - self.size[0]) as f64 / 2.0, self.ascent - side as f64 / 2.0, 0.0);
        Ok(player.draw(*view, centre / *scale, *scale, side, phase)?.cropped(self.size))
    }
}
