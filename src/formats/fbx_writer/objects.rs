//! Objects, their properties, and the connections between them.

use std::collections::BTreeMap;

use super::container::{Field, Record};
use crate::math::{Mat4, Vec3};

/// Centimetres in a metre.
pub const UNITS: f64 = 100.0;
/// The id of the scene's root.
pub const ROOT: Id = 0;
/// Maya keeps small ids for itself.
const FIRST_ID: Id = 1_000_000;

pub type Id = i64;

#[derive(Default)]
pub struct Objects {
    objects: Vec<Record>,
    connections: Vec<Record>,
}

impl Objects {
    /// `kind` is the record's name, the class that is joined to the object's name, and the subclass.
    pub fn add(&mut self, [record, class, subclass]: [&'static str; 3], name: &str, content: Vec<Record>) -> Id {
        let id = FIRST_ID + self.objects.len() as Id;
        // A zero byte would end the name early.
        let fields = vec![id.into(), format!("{}\0\x01{class}", name.replace('\0', "")).into(), subclass.into()];
        self.objects.push(Record { name: record, fields, children: content });
        id
    }

    pub fn add_to(&mut self, parent: Id, kind: [&'static str; 3], name: &str, content: Vec<Record>) -> Id {
        let id = self.add(kind, name, content);
        self.connect(id, parent);
        id
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(Record {
            name: "C",
            fields: vec!["OO".into(), child.into(), parent.into()],
            children: Vec::new(),
        });
    }

    pub fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        let fields = vec!["OP".into(), child.into(), parent.into(), property.into()];
        self.connections.push(Record { name: "C", fields, children: Vec::new() });
    }

    /// The sections `Definitions`, `Objects` and `Connections`.
    pub fn into_sections(self) -> [Record; 3] {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_insert(0) += 1);
        let head = [Record::leaf("Version", 100), Record::leaf("Count", counts.values().sum::<i32>())];
        let types = counts
            .into_iter()
            .map(|(name, count)| Record::leaf("ObjectType", name).holding(vec![Record::leaf("Count", count)]));
        let definitions = Record::group("Definitions", head.into_iter().chain(types).collect());
        [definitions, Record::group("Objects", self.objects), Record::group("Connections", self.connections)]
    }
}

/// An object's `Properties70`.
#[derive(Default)]
pub struct Properties(Vec<Record>);

impl Properties {
    /// `head` is the name, the type, the type's label and the flags, of which `A` means that curves may drive it.
    pub fn with(mut self, head: [&str; 4], values: impl IntoIterator<Item = impl Into<Field>>) -> Self {
        let fields = head.into_iter().map(Field::from).chain(values.into_iter().map(Into::into)).collect();
        self.0.push(Record { name: "P", fields, children: Vec::new() });
        self
    }

    pub fn int(self, name: &str, value: i32) -> Self {
        self.with([name, "int", "Integer", ""], [value])
    }

    pub fn choice(self, name: &str, value: i32) -> Self {
        self.with([name, "enum", "", ""], [value])
    }

    pub fn double(self, name: &str, value: f64) -> Self {
        self.with([name, "double", "Number", ""], [value])
    }

    pub fn number(self, name: &str, value: f64) -> Self {
        self.with([name, "Number", "", "A"], [value])
    }

    pub fn colour(self, name: &str, value: [f64; 3]) -> Self {
        self.with([name, "Color", "", "A"], value)
    }

    pub fn text(self, name: &str, value: &str) -> Self {
        self.with([name, "KString", "", ""], [value])
    }

    pub fn time(self, name: &str, ticks: i64) -> Self {
        self.with([name, "KTime", "Time", ""], [ticks])
    }

    /// One of a node's `Lcl Translation`, `Lcl Rotation` and `Lcl Scaling`.
    pub fn local(self, name: &str, value: Vec3) -> Self {
        self.with([name, name, "", "A"], <[f64; 3]>::from(value))
    }

    pub fn record(self) -> Record {
        Record::group("Properties70", self.0)
    }
}

/// A matrix between two spaces in metres, as one between the same spaces in centimetres.
pub fn matrix_in_units(matrix: &Mat4) -> Vec<f64> {
    matrix.iter().enumerate().map(|(at, value)| if (12..15).contains(&at) { value * UNITS } else { *value }).collect()
}
