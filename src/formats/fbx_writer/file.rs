//! The sections of a file, in their order.

use std::collections::HashMap;

use super::container::{Record, to_bytes};
use super::materials::MaterialWriter;
use super::meshes::{ControlPoints, add_geometry};
use super::nodes::add_models;
use super::objects::{Objects, Properties, ROOT};
use super::shapes::add_shapes;
use super::skins::{add_bind_pose, add_skin};
use super::takes::{TakeWriter, frame_rate};
use crate::model::{CharacterView, NodeId};
use crate::support::error::Checked;

const CREATOR: &str = concat!("autorig ", env!("CARGO_PKG_VERSION"));

/// The character has its skinned meshes in the world and the others in their own spaces, with their appearance and morph
/// targets, and clips whose tracks are all linear.
pub fn write(character: &CharacterView, hidden: &[NodeId]) -> Checked<Vec<u8>> {
    let mut objects = Objects::default();
    let models = add_models(&mut objects, character, hidden);
    let (mut materials, mut channels) = (MaterialWriter::new(&character.appearance.materials), HashMap::new());
    for (submesh, &model) in models.of_submesh.iter().enumerate() {
        let points = ControlPoints::new(character, submesh);
        let (geometry, used) = add_geometry(&mut objects, model, character, submesh, &points);
        used.into_iter().for_each(|material| materials.connect(&mut objects, material, model));
        add_skin(&mut objects, geometry, character, submesh, &points, &models)?;
        let shapes = add_shapes(&mut objects, geometry, character, submesh, &points);
        channels.insert(character.geometry.instances[submesh].node, shapes);
    }
    add_bind_pose(&mut objects, character, &models);
    let (rate, time_mode) = frame_rate(&character.clips);
    let writer = TakeWriter { scene: &character.scene, models: &models, channels, rate };
    let takes: Vec<Record> = character.clips.iter().map(|clip| writer.add(&mut objects, clip)).collect();
    let first = character.clips.first();
    let (current, end) = (first.map_or("", |clip| &clip.name), writer.ticks(first.map_or(1.0, |clip| clip.duration())));

    let mut sections = vec![
        Record::leaf("Creator", CREATOR),
        settings(rate, time_mode, end),
        documents(current),
        Record::group("References", Vec::new()),
    ];
    sections.extend(objects.into_sections());
    sections.push(Record::group("Takes", [Record::leaf("Current", current)].into_iter().chain(takes).collect()));
    to_bytes(header(), sections)
}

fn header() -> Record {
    let stamp = [
        ("Version", 1000),
        ("Year", 1970),
        ("Month", 1),
        ("Day", 1),
        ("Hour", 10),
        ("Minute", 0),
        ("Second", 0),
        ("Millisecond", 0),
    ];
    let content = vec![
        Record::leaf("FBXHeaderVersion", 1003),
        Record::leaf("FBXVersion", 7400),
        Record::leaf("EncryptionType", 0),
        Record::group("CreationTimeStamp", stamp.map(|(name, value)| Record::leaf(name, value)).into()),
        Record::leaf("Creator", CREATOR),
    ];
    Record::group("FBXHeaderExtension", content)
}

/// Y up, the front toward +Z, right-handed, and a unit of one centimetre.
fn settings(rate: f64, time_mode: i32, end: i64) -> Record {
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    let properties = axes
        .into_iter()
        .fold(Properties::default(), |all, (name, axis)| all.int(name, axis).int(&format!("{name}Sign"), 1));
    let properties = properties
        .double("UnitScaleFactor", 1.0)
        .double("OriginalUnitScaleFactor", 1.0)
        .choice("TimeMode", time_mode)
        .time("TimeSpanStart", 0)
        .time("TimeSpanStop", end)
        .double("CustomFrameRate", rate);
    Record::group("GlobalSettings", vec![Record::leaf("Version", 1000), properties.record()])
}

fn documents(current_take: &str) -> Record {
    /// Any id that no object has.
    const DOCUMENT: i64 = 999_999;
    let content =
        vec![Properties::default().text("ActiveAnimStackName", current_take).record(), Record::leaf("RootNode", ROOT)];
    let document =
        Record { name: "Document", fields: vec![DOCUMENT.into(), "Scene".into(), "Scene".into()], children: content };
    Record::group("Documents", vec![Record::leaf("Count", 1), document])
}
