//! Weights as JSON.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::table::{EXPORT_AGAIN, FORMAT_VERSION, as_weight, check_version};
use crate::model::MeshTable;
use crate::support::error::{Checked, Fault};

/// One line for each vertex, so that exports compare well in version control.
pub fn to_json(meshes: &[MeshTable]) -> String {
    let mesh = |mesh: &MeshTable| {
        let row = |(vertex, row): (&usize, &Vec<(String, f32)>)| {
            let weights: Vec<String> =
                row.iter().map(|(joint, weight)| format!("{}: {weight}", json!(joint))).collect();
            format!("        \"{vertex}\": {{{}}}", weights.join(", "))
        };
        let rows: Vec<String> = mesh.rows.iter().map(row).collect();
        format!(
            "    {{\n      \"name\": {},\n      \"fingerprint\": \"{}\",\n      \"vertices\": {{\n{}\n      }}\n    }}",
            json!(mesh.name),
            mesh.fingerprint,
            rows.join(",\n")
        )
    };
    format!(
        "{{\n  \"version\": {FORMAT_VERSION},\n  \"meshes\": [\n{}\n  ]\n}}\n",
        meshes.iter().map(mesh).collect::<Vec<_>>().join(",\n")
    )
}

pub fn parse_json(text: &str) -> Checked<Vec<MeshTable>> {
    #[derive(Deserialize)]
    struct File {
        meshes: Vec<Mesh>,
    }
    #[derive(Deserialize)]
    struct Mesh {
        name: String,
        fingerprint: String,
        vertices: BTreeMap<String, BTreeMap<String, f64>>,
    }
    let document: Value = serde_json::from_str(text)
        .map_err(|error| Fault::new("", format!("the JSON is invalid: {error}"), EXPORT_AGAIN))?;
    check_version("version", document["version"].as_f64())?;
    let file: File = serde_path_to_error::deserialize(document)
        .map_err(|error| Fault::new(error.path(), error.inner(), EXPORT_AGAIN))?;
    let table = |mesh: Mesh| {
        let row = |(vertex, row): (String, BTreeMap<String, f64>)| {
            let place = format!("mesh '{}', vertex {vertex}", mesh.name);
            let row = row
                .into_iter()
                .map(|(joint, weight)| Ok((joint, as_weight(&place, &weight.to_string(), Some(weight))?)))
                .collect::<Checked<_>>()?;
            Ok((
                vertex.trim().parse().map_err(|_| Fault::new(&place, "that is not a vertex number", EXPORT_AGAIN))?,
                row,
            ))
        };
        Ok(MeshTable {
            rows: mesh.vertices.into_iter().map(row).collect::<Checked<_>>()?,
            name: mesh.name,
            fingerprint: mesh.fingerprint,
            positions: BTreeMap::new(),
        })
    };
    file.meshes.into_iter().map(table).collect()
}
