//! Errors that name the file, the place in it, the cause and the fix.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

/// Why an operation failed. Every message is complete: print it as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("{}: cannot read the file: {cause}\n  fix: check the path and its permissions", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A file could not be written. Whatever was at `path` is unchanged.
    #[error("{}: cannot write the file: {cause}\n  fix: check the folder, its permissions and its free space", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The input is broken, or does not fit the options.
    #[error("{file}: {place}{}{cause}\n  fix: {fix}", if place.is_empty() { "" } else { ": " })]
    #[non_exhaustive]
    Invalid {
        /// The file's name.
        file: String,
        /// Where in the file, such as `accessors[3]`; empty for the file as a whole.
        place: String,
        /// What is wrong.
        cause: String,
        /// What to do about it.
        fix: String,
    },
}

/// An [`Error::Invalid`] that does not know its file yet.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub place: String,
    pub cause: String,
    pub fix: String,
}

pub(crate) type Checked<T> = Result<T, Fault>;

impl Fault {
    pub fn new(place: impl Display, cause: impl Display, fix: impl Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string(), fix: fix.to_string() }
    }

    /// Damage that only the file's source can repair.
    pub fn damaged(place: impl Display, cause: impl Display) -> Self {
        Self::new(
            place,
            cause,
            "export the file again from its source; the Khronos glTF validator lists all that is wrong",
        )
    }

    pub fn in_file(self, file: impl Display) -> Error {
        Error::Invalid { file: file.to_string(), place: self.place, cause: self.cause, fix: self.fix }
    }
}
