//! `autorig._native`: carries values between Python and the library. `autorig/_native.pyi` says what each call takes.

mod arrays;
mod asset;
mod boundary;

use std::ffi::OsString;
use std::path::PathBuf;

use autorig::embedded;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use asset::Asset;
use boundary::{detached, json, options};

#[pyfunction]
fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    /// What a Rust program exits with after a panic, whose message is printed by then.
    const PANICKED: u8 = 101;
    py.detach(|| std::panic::catch_unwind(|| autorig::run_command_line(arguments)).unwrap_or(PANICKED))
}

#[pyfunction]
fn keywords(py: Python<'_>, command: &str) -> PyResult<String> {
    detached(py, || Ok(json(&embedded::keywords(command)?)))
}

#[pyfunction]
fn open(py: Python<'_>, path: PathBuf, given: &Bound<'_, PyDict>) -> PyResult<(Asset, Vec<String>)> {
    let given = options(given)?;
    let opened = detached(py, || embedded::open(&path, given))?;
    Ok((Asset(opened.value), opened.warnings))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Asset>()?;
    module.add_function(wrap_pyfunction!(run_command_line, module)?)?;
    module.add_function(wrap_pyfunction!(keywords, module)?)?;
    module.add_function(wrap_pyfunction!(open, module)?)?;
    module.add_function(wrap_pyfunction!(asset::from_arrays, module)?)
}
