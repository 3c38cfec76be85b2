//! What every call passes through: options on the way in, and errors and panics on the way out.

use std::panic::{AssertUnwindSafe, catch_unwind};

use autorig::embedded::{Failure, Options, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};

use crate::asset::Asset;

/// As much as the program's main thread has.
const STACK_BYTES: usize = 8 << 20;

pyo3::import_exception!(autorig.errors, Error);

/// Does the work without the GIL. It has threads of its own, since a pool that outlived the call would have none left
/// in a child that `multiprocessing` forks, which would then hang.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Failure> + Send) -> PyResult<T> {
    let on_threads = || {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let fix = "ask for fewer with RAYON_NUM_THREADS";
        pool.map_err(|error| Failure::new(format!("cannot start the threads: {error}"), fix))?.install(work)
    };
    let done = py.detach(|| catch_unwind(AssertUnwindSafe(on_threads))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let problem = format!("autorig failed, by a fault of its own: {}", text.unwrap_or("a panic"));
        Err(Failure::new(problem, "report it, with the input"))
    });
    // After Ctrl-C the caller must not get the result, or the model would change all the same.
    py.check_signals()?;
    done.map_err(|failure| Error::new_err((failure.problem, failure.fix)))
}

pub fn options(given: &Bound<'_, PyDict>) -> PyResult<Options> {
    given
        .iter()
        .map(|(keyword, item)| Ok((keyword.cast::<PyString>()?.to_string_lossy().into(), value(&item)?)))
        .collect()
}

fn value(given: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if let Ok(switch) = given.cast::<PyBool>() {
        Value::Switch(switch.is_true())
    } else if given.is_instance_of::<PyString>() {
        Value::Text(given.extract()?)
    } else if let Ok(asset) = given.cast::<Asset>() {
        Value::Model(asset.get().0.clone().into())
    } else if let Ok(list) = given.cast::<PyList>() {
        Value::List(list.iter().map(|item| value(&item)).collect::<PyResult<_>>()?)
    } else if let Ok(table) = given.cast::<PyDict>() {
        Value::Table(options(table)?)
    } else {
        // An integer too large for a float is out of every option's range.
        Value::Number(given.extract().unwrap_or(f64::INFINITY))
    })
}

pub fn json(data: &impl serde::Serialize) -> String {
    serde_json::to_string(data).expect("reports have only string keys")
}
