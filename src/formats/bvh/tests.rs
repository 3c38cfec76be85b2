use super::*;
use crate::math::{Quat, Vec3};
use crate::model::Property;

const CLEAN: &str = "HIERARCHY
ROOT Upper Arm
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Hand
  {
    OFFSET 0 2 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0 0 0 0 0 0
1 0 0 90 90 0 0 0 0
";

fn last_hand(bytes: &[u8]) -> Vec3 {
    let capture = read(bytes, "clip").unwrap_or_else(|fault| panic!("{}", fault.in_file("test")));
    assert_eq!((capture.skeleton.joints[0].name.as_str(), capture.clip.duration()), ("Upper Arm", 0.5));
    let last = |node: u32, property: Property| {
        let track = capture.clip.tracks.iter().find(|track| track.node.0 == node && track.property == property);
        track.map(|track| track.values[track.width..].to_vec())
    };
    let position = |node| last(node, Property::Translation).map(Vec3::from_vec);
    let turn = Quat::new_normalize(nalgebra::Vector4::from_vec(last(0, Property::Rotation).unwrap()).into());
    position(0).unwrap() + turn * position(1).unwrap_or(capture.skeleton.joints[1].rest.translation)
}

#[test]
fn rotations_compose_in_the_order_of_their_channels() {
    assert!((last_hand(CLEAN.as_bytes()) - Vec3::new(1.0, 0.0, 2.0)).norm() < 1e-9);
    let swapped = CLEAN.replace("Zposition Zrotation Xrotation", "Zposition Xrotation Zrotation");
    assert!((last_hand(swapped.as_bytes()) - Vec3::new(-1.0, 0.0, 0.0)).norm() < 1e-9);
}

#[test]
fn files_as_they_are_really_saved_give_the_clean_result() {
    let six = |numbers: &str| {
        let text = CLEAN.replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition");
        text.replace(" 0 0 0\n", &format!(" {numbers} 0 0 0\n"))
    };
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', " \n\n"),
        CLEAN.replace("  ", "\t").replace("0 ", "0\t"),
        CLEAN.replace("\n{", "{").replace("\n  {", " {").replace("\n    {", " {"),
        CLEAN.replace("Frames: 2", "frames:7").replace("Time: ", "time : ").replace("OFFSET", "offset"),
        format!("\u{feff}{CLEAN}\u{1a}"),
        six("0 2 0"),
        six("0 0 0"),
    ];
    let wide: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(last_hand(&bytes), last_hand(CLEAN.as_bytes()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_name_that_is_not_utf_8_is_a_warning() {
    let latin: Vec<u8> = CLEAN.replace("Hand", "Tête").chars().map(|letter| letter as u8).collect();
    assert!(read(&latin, "clip").unwrap().warnings[0].starts_with("the name 'T\u{fffd}te' is not UTF-8"));
}

#[test]
fn a_wrong_frame_count_is_a_warning() {
    let warnings = |text: &str| read(text.as_bytes(), "clip").unwrap().warnings;
    assert!(warnings(CLEAN).is_empty());
    assert!(warnings(&CLEAN.replace("Frames: 2", "Frames: 99999999999"))[0].contains("has 2"));
}

#[test]
fn a_broken_file_gets_the_line_and_the_cause() {
    let cases = [
        ("0 2 0", "0 2,5 0", "line 8: '2,5' stands where a number should\n  fix: write decimals with a point"),
        ("3 Zrotation", "3 Wrotation", "line 9: 'Wrotation' stands where a channel"),
        ("}\nMOTION", "MOTION", "line 15: 'MOTION' stands where a part or the '}' of joint 'Upper Arm'"),
        ("0.5", "0", "line 18: the frame time is 0"),
        ("90 90", "90", "line 20: the frame has 8 numbers for 9 channels"),
        ("90 90", "90 nan", "line 20: 'nan' stands where a number should"),
        (CLEAN, "", "line 1: the file ends where 'HIERARCHY' should follow"),
    ];
    for (from, to, message) in cases {
        let text = CLEAN.replace(from, to).replace('\n', "\r\n");
        let error = read(text.as_bytes(), "clip").err().unwrap().in_file("a.bvh").to_string();
        assert!(error.starts_with(&format!("a.bvh: {message}")), "{error}");
    }
}
