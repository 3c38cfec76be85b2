//! The tree of records that an FBX file is, and its bytes.

use std::io::Cursor;

use bytes::Bytes;
use fbxcel::low::FbxVersion;
use fbxcel::writer::v7400::binary::{Error, FbxFooter, Writer};

use crate::support::error::{Checked, Fault};

/// Autodesk's library derives the file's id and the start of its footer from its creation time, and reads an empty scene
/// unless the three agree. These do, and being fixed they also give the same bytes on every run.
const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

#[derive(Clone)]
pub enum Field {
    Flag(bool),
    Int(i32),
    Long(i64),
    Double(f64),
    Text(String),
    Raw(Bytes),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}

macro_rules! field_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Field {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
field_from!(Flag(bool), Int(i32), Long(i64), Double(f64), Text(&str), Text(String), Raw(Bytes));
field_from!(Ints(Vec<i32>), Longs(Vec<i64>), Floats(Vec<f32>), Doubles(Vec<f64>));

#[derive(Clone)]
pub struct Record {
    pub name: &'static str,
    pub fields: Vec<Field>,
    pub children: Vec<Record>,
}

impl Record {
    pub fn leaf(name: &'static str, field: impl Into<Field>) -> Self {
        Self { name, fields: vec![field.into()], children: Vec::new() }
    }

    pub fn group(name: &'static str, children: Vec<Self>) -> Self {
        Self { name, fields: Vec::new(), children }
    }

    pub fn holding(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }
}

/// The file's id and its creation time go between the `header` and the other `sections`.
pub fn to_bytes(header: Record, sections: Vec<Record>) -> Checked<Vec<u8>> {
    let stamps = [Record::leaf("FileId", Bytes::from_static(&FILE_ID)), Record::leaf("CreationTime", CREATION_TIME)];
    let write = || {
        let mut writer = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4)?;
        [header].into_iter().chain(stamps).chain(sections).try_for_each(|record| write_record(&mut writer, record))?;
        writer.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() })
    };
    let too_large =
        |error: Error| Fault::new("", format!("it does not fit into an FBX: {error}"), "write a .glb instead");
    write().map(Cursor::into_inner).map_err(too_large)
}

/// Arrays stay uncompressed, since deflating them would take longer than all the rest.
fn write_record(writer: &mut Writer<Cursor<Vec<u8>>>, record: Record) -> Result<(), Error> {
    let mut fields = writer.new_node(record.name)?;
    for field in record.fields {
        match field {
            Field::Flag(value) => fields.append_bool(value),
            Field::Int(value) => fields.append_i32(value),
            Field::Long(value) => fields.append_i64(value),
            Field::Double(value) => fields.append_f64(value),
            Field::Text(text) => fields.append_string_direct(&text),
            Field::Raw(bytes) => fields.append_binary_direct(&bytes),
            Field::Ints(values) => fields.append_arr_i32_from_iter(None, values),
            Field::Longs(values) => fields.append_arr_i64_from_iter(None, values),
            Field::Floats(values) => fields.append_arr_f32_from_iter(None, values),
            Field::Doubles(values) => fields.append_arr_f64_from_iter(None, values),
        }?;
    }
    record.children.into_iter().try_for_each(|child| write_record(writer, child))?;
    writer.close_node()
}
