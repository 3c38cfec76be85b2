//! Makes expressions of the morph targets that have one of the usual names.

use crate::model::{Character, Expression, MorphBind, NodeId};

/// For each preset, the ways to make it, the best first. A way is a sum of targets, each with a weight unless that is
/// one, and it needs its first. `?` stands for both sides. The names are VRoid's, VRM's own, those of Oculus's and
/// VRChat's visemes, MikuMikuDance's, and ARKit's.
const PRESETS: [(&str, &[&str]); 17] = [
    ("happy", &["Fcl_ALL_Joy", "happy", "joy", "smile", "mouthSmile", "mouthSmile? + cheekSquint? 0.5", "笑い"]),
    ("angry", &["Fcl_ALL_Angry", "angry", "anger", "browDown? + noseSneer? 0.5 + mouthFrown? 0.5", "怒り"]),
    ("sad", &["Fcl_ALL_Sorrow", "sad", "sorrow", "mouthFrown? + browInnerUp", "困る"]),
    ("relaxed", &["Fcl_ALL_Fun", "relaxed", "fun", "mouthSmile? 0.4 + eyeSquint? 0.4", "なごみ"]),
    (
        "surprised",
        &[
            "Fcl_ALL_Surprised",
            "surprised",
            "surprise",
            "eyeWide? + browInnerUp + browOuterUp? + jawOpen 0.3",
            "びっくり",
        ],
    ),
    ("aa", &["Fcl_MTH_A", "aa", "viseme_aa", "v_aa", "a", "mouth_a", "あ", "ah", "jawOpen 0.7", "mouthOpen"]),
    (
        "ih",
        &["Fcl_MTH_I", "ih", "viseme_I", "viseme_ih", "v_ih", "i", "mouth_i", "い", "mouthStretch? 0.6 + jawOpen 0.15"],
    ),
    ("ou", &["Fcl_MTH_U", "ou", "viseme_U", "viseme_ou", "v_ou", "u", "mouth_u", "う", "mouthPucker + jawOpen 0.1"]),
    ("ee", &["Fcl_MTH_E", "ee", "viseme_E", "v_e", "v_ee", "e", "mouth_e", "え", "mouthStretch? 0.4 + jawOpen 0.35"]),
    (
        "oh",
        &["Fcl_MTH_O", "oh", "viseme_O", "viseme_oh", "v_oh", "o", "mouth_o", "お", "mouthFunnel 0.8 + jawOpen 0.35"],
    ),
    ("blink", &["Fcl_EYE_Close", "blink", "eyeBlink", "まばたき", "eyeBlink?", "blink?", "eyesClosed", "eyeClose?"]),
    ("blinkLeft", &["Fcl_EYE_Close_L", "blinkLeft", "eyeBlinkLeft", "winkLeft", "eyeCloseLeft", "ウィンク"]),
    ("blinkRight", &["Fcl_EYE_Close_R", "blinkRight", "eyeBlinkRight", "winkRight", "eyeCloseRight", "ウィンク右"]),
    ("lookUp", &["lookUp", "eyesLookUp", "eyeLookUp?"]),
    ("lookDown", &["lookDown", "eyesLookDown", "eyeLookDown?"]),
    ("lookLeft", &["lookLeft", "eyesLookLeft", "eyeLookOutLeft + eyeLookInRight"]),
    ("lookRight", &["lookRight", "eyesLookRight", "eyeLookOutRight + eyeLookInLeft"]),
];

/// ARKit's 52 shapes. Face trackers drive custom expressions of these names.
const TRACKED: &str = "browDown? browInnerUp browOuterUp? cheekPuff cheekSquint? eyeBlink? eyeLookDown? eyeLookIn? \
    eyeLookOut? eyeLookUp? eyeSquint? eyeWide? jawForward jaw? jawOpen mouthClose mouthDimple? mouthFrown? mouthFunnel \
    mouth? mouthLowerDown? mouthPress? mouthPucker mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper \
    mouthSmile? mouthStretch? mouthUpperUp? noseSneer? tongueOut";

/// What lip sync and blinking need.
pub const SPEECH_AND_BLINK: [&str; 6] = ["aa", "ih", "ou", "ee", "oh", "blink"];

pub fn find_expressions(character: &Character) -> Vec<Expression> {
    let mut targets = Vec::new();
    for node in (0..character.nodes.len()).map(NodeId::new) {
        let names = character.morph_slots(node).names;
        targets.extend(names.iter().enumerate().map(|(target, name)| (keys_of(name), node, target)));
    }
    let binds = |name: &str, weight: f64| -> Vec<MorphBind> {
        let wanted = key(name);
        let named = targets.iter().filter(|(keys, ..)| keys.contains(&wanted));
        named.map(|&(_, node, target)| MorphBind { node, target, weight }).collect()
    };
    let sum = |way: &&str| {
        let terms = way.split(" + ").map(|term| {
            let (name, weight) = term.split_once(' ').unwrap_or((term, "1"));
            Vec::from_iter(on_both_sides(name).iter().flat_map(|name| binds(name, weight.parse().unwrap_or(1.0))))
        });
        let terms: Vec<Vec<MorphBind>> = terms.collect();
        (!terms[0].is_empty()).then(|| (terms.concat(), way.starts_with("Fcl_ALL")))
    };
    let presets = PRESETS.iter().filter_map(|(name, ways)| {
        let (binds, takes_whole_face) = ways.iter().find_map(sum)?;
        Some(Expression { name: (*name).to_owned(), binds, takes_whole_face })
    });
    let tracked = TRACKED.split(' ').flat_map(on_both_sides);
    let tracked = tracked.map(|name| Expression { binds: binds(&name, 1.0), name, takes_whole_face: false });
    presets.chain(tracked.filter(|expression| !expression.binds.is_empty())).collect()
}

fn on_both_sides(name: &str) -> Vec<String> {
    if name.contains('?') {
        ["Left", "Right"].map(|side| name.replace('?', side)).into()
    } else {
        vec![name.to_owned()]
    }
}

/// A name without its case and its separators, and with its side as a letter.
fn key(name: &str) -> String {
    let letters: String = name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
    letters.replace("left", "l").replace("right", "r")
}

/// Exporters put the mesh's or the deformer's name first, as in `blendShape1.jawOpen` and `M_F00_000_Fcl_MTH_A`.
fn keys_of(name: &str) -> Vec<String> {
    let starts = name.match_indices(['.', ':', '|']).map(|(at, _)| at + 1).chain(name.find("Fcl_"));
    // A lone letter after a dot is more likely a side or a variant than a vowel.
    let ends = starts.map(|start| &name[start..]).filter(|end| end.len() > 1);
    ends.chain([name]).map(key).collect()
}
