//! A character that never changes. A step gives a new one, so one that fails leaves nothing half done.

use std::path::PathBuf;

use autorig::{NewJoint, embedded};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{self, PackedClip, PackedMesh, bytes};
use crate::boundary::{detached, json, options};

/// A name, a parent, a head, a tail and axes.
type PackedJoint = (String, Option<usize>, [f32; 3], Option<[f32; 3]>, Option<[[f32; 3]; 3]>);
/// JSON, and the vertices at fault.
type PackedFinding = (String, Vec<u8>);

#[pyclass(frozen, module = "autorig._native")]
pub struct Asset(pub autorig::Asset);

#[pyfunction]
pub fn from_arrays(py: Python<'_>, name: &str, meshes: Vec<PackedMesh>, joints: Vec<PackedJoint>) -> PyResult<Asset> {
    let joint = |(name, parent, head, tail, axes)| NewJoint { name, parent, head, tail, axes };
    let joints: Vec<NewJoint> = joints.into_iter().map(joint).collect();
    detached(py, || Ok(Asset(autorig::Asset::from_meshes(name, meshes.iter().map(arrays::mesh).collect(), &joints)?)))
}

#[pymethods]
impl Asset {
    fn step(&self, py: Python<'_>, command: &str, given: &Bound<'_, PyDict>) -> PyResult<(Self, String, Vec<String>)> {
        let given = options(given)?;
        let done = detached(py, || embedded::step(command, &self.0, given))?;
        Ok((Self(done.value.0), done.value.1, done.warnings))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, given: &Bound<'_, PyDict>) -> PyResult<(String, Vec<String>)> {
        let given = options(given)?;
        let done = detached(py, || embedded::save(&self.0, &path, given))?;
        Ok((done.value, done.warnings))
    }

    fn check(&self, py: Python<'_>, given: &Bound<'_, PyDict>) -> PyResult<(bool, Vec<PackedFinding>, Vec<String>)> {
        let given = options(given)?;
        let done = detached(py, || embedded::check(&self.0, given))?;
        let findings = done.value.0.iter().map(|finding| (json(finding), bytes(&finding.vertices)));
        Ok((done.value.1, findings.collect(), done.warnings))
    }

    fn name(&self) -> &str {
        self.0.title()
    }

    fn skin(&self, py: Python<'_>) -> PyResult<(String, [Vec<u8>; 5])> {
        detached(py, || Ok(arrays::skin(self.0.skin()?)))
    }

    fn tails(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        detached(py, || Ok(bytes(&self.0.tails()?)))
    }

    fn anatomy(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(json(&self.0.anatomy()?)))
    }

    fn clips(&self, py: Python<'_>) -> PyResult<Vec<PackedClip>> {
        detached(py, || Ok(self.0.clips()?.iter().map(|clip| arrays::clip(&self.0, clip)).collect()))
    }

    fn sample(&self, py: Python<'_>, clip: &str, times: Vec<f64>) -> PyResult<Vec<u8>> {
        detached(py, || Ok(bytes(&self.0.sample(clip, &times)?.concat())))
    }
}
