//! The colours of previews, as sRGB from 0 to 1.

pub type Colour = [f32; 3];

pub const BACKGROUND: Colour = [0.13, 0.14, 0.16];
pub const DIVIDER: Colour = [0.05, 0.05, 0.06];
pub const TEXT: Colour = [0.93, 0.93, 0.93];
pub const CLAY: Colour = [0.74, 0.73, 0.7];
pub const PROP: Colour = [0.42, 0.43, 0.45];
pub const BONE: Colour = [1.0, 1.0, 1.0];
pub const HELPER: Colour = [0.5, 0.52, 0.56];
pub const RED: Colour = [1.0, 0.12, 0.08];
pub const BLUE: Colour = [0.1, 0.45, 1.0];
pub const YELLOW: Colour = [1.0, 0.85, 0.1];
pub const MAGENTA: Colour = [1.0, 0.2, 0.9];

pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|k| from[k] + (to[k] - from[k]) * share)
}

/// The weight-paint ramp: 0 blue, 0.25 cyan, 0.5 green, 0.75 yellow, 1 red.
pub fn of_weight(weight: f32) -> Colour {
    let step = 4.0 * weight;
    [step - 2.0, step.min(4.0 - step), 2.0 - step].map(|channel| channel.clamp(0.0, 1.0))
}

/// Steps of the golden angle around the hues keep neighbouring joints and islands apart.
pub fn of_index(index: usize) -> Colour {
    let hue = (index as f64 * 0.381_966).fract() as f32;
    let (saturation, value) = [(0.72, 0.98), (0.5, 0.95), (0.8, 0.78)][index / 2 % 3];
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|offset: f32| {
        let pure = (((hue + offset).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        value * (1.0 - saturation * (1.0 - pure))
    })
}

/// glTF's vertex colours are linear.
pub fn to_linear(colour: Colour) -> Colour {
    colour.map(|channel| {
        if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }.clamp(0.0, 1.0)
    })
}

pub fn from_linear(colour: Colour) -> Colour {
    colour.map(|channel| {
        if channel <= 0.003_130_8 { channel * 12.92 } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 }.clamp(0.0, 1.0)
    })
}
