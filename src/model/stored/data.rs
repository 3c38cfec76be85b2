//! Bulk data, which stays in its file until it is needed.

use std::sync::Arc;

use crate::support::error::Checked;

/// Vertices, keys or images. What is still in the file is decoded each time it is asked for, so a job pays only for
/// what it uses, and damage elsewhere in the file cannot stop it.
pub enum Data<T> {
    InFile(Arc<dyn Fn() -> Checked<T> + Send + Sync>),
    /// A reader or a verb made it, so a writer has to store it.
    New(Arc<T>),
}

impl<T> Data<T> {
    pub fn in_file(decode: impl Fn() -> Checked<T> + Send + Sync + 'static) -> Self {
        Self::InFile(Arc::new(decode))
    }

    pub fn new(value: T) -> Self {
        Self::New(Arc::new(value))
    }

    pub fn is_new(&self) -> bool {
        matches!(self, Self::New(_))
    }

    pub fn get(&self) -> Checked<Arc<T>> {
        match self {
            Self::InFile(decode) => decode().map(Arc::new),
            Self::New(value) => Ok(value.clone()),
        }
    }
}

impl<T: Clone> Data<T> {
    pub fn owned(&self) -> Checked<T> {
        self.get().map(Arc::unwrap_or_clone)
    }
}

impl<T> Clone for Data<T> {
    fn clone(&self) -> Self {
        match self {
            Self::InFile(decode) => Self::InFile(decode.clone()),
            Self::New(value) => Self::New(value.clone()),
        }
    }
}

impl<T: Default> Default for Data<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// A number as a file gives it back. New data is rounded like this at once, so that verbs give the same result whether
/// they are chained in memory or through files.
pub fn as_stored(number: f64) -> f64 {
    f64::from(number as f32)
}
