//! What words such as near, small and most mean in the rules. One value for each keeps a rule from being fitted to a few
//! characters. `benches/tune` searches them.

/// Two places are the same within this distance, in diagonals.
pub const SAME_PLACE: f64 = 1e-4;
/// A gap or a thickness that is too small to see, in diagonals.
pub const HAIRLINE: f64 = 0.002;
/// One layer lies on another within this distance, in diagonals.
pub const SNUG: f64 = 0.006;
/// A joint or a piece is near the skin within this distance, in diagonals.
pub const NEAR: f64 = 0.02;
/// Beyond this distance, in diagonals, a joint has nothing to do with a surface.
pub const FAR: f64 = 0.05;
/// A piece is small, as an eye or a buckle is, below this size in diagonals.
pub const SMALL: f64 = 0.08;

/// A bone's flesh lies within this many of its radii.
pub const FLESH: f64 = 1.8;
/// What lies beyond this many of a bone's radii is no part of it, not even a loose sleeve.
pub const BEYOND_FLESH: f64 = 4.0;

/// Two directions are the same, as far as an artist places joints, within this cosine.
pub const ALIGNED: f64 = 0.97;
/// One direction runs roughly along another within this cosine.
pub const ALONG: f64 = 0.8;

/// The share that is most of something.
pub const MOST: f64 = 0.75;
/// The share that is a good part of something.
pub const GOOD_PART: f64 = 0.3;
/// Two sizes or distances are alike within this factor.
pub const ALIKE: f64 = 1.5;
/// Distances to a bone that is unlikely to be a point's own count this many times over.
pub const UNLIKELY: f64 = 4.0;

/// Where a bone is examined, in shares of its length.
pub const STATIONS: [f64; 3] = [0.15, 0.5, 0.85];
/// No rule looks farther than this many joints along a chain.
pub const FEW_JOINTS: usize = 6;
/// No rule compares a joint with more of its relatives than this, so that huge skeletons stay linear.
pub const MOST_COMPARED: usize = 64;
/// No search of a whole branch or of all bones looks at more than this many, for the same reason.
pub const MOST_SEARCHED: usize = 500;
