//! Errors that name the file, the place in it, the cause and the fix.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use super::setting::Setting;

/// Why an operation failed. Every message is complete: print it as it is.
#[derive(Debug, thiserror::Error)]
#[error("{}\n  fix: {}", self.problem(), self.fix())]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A file could not be written. Whatever was at `path` is unchanged.
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The input is broken, or does not fit the options.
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
        /// The place as a JSON pointer; empty if it is not in a JSON document.
        pointer: String,
        /// The option whose value is at fault, if one is.
        setting: Option<Setting>,
    },
}

impl Error {
    /// The first line of the message: the file, the place and the cause.
    pub fn problem(&self) -> String {
        match self {
            Self::Read { path, cause } => format!("{}: cannot read the file: {cause}", path.display()),
            Self::Write { path, cause } => format!("{}: cannot write the file: {cause}", path.display()),
            Self::Invalid { file, place, cause, .. } if place.is_empty() => format!("{file}: {cause}"),
            Self::Invalid { file, place, cause, .. } => format!("{file}: {place}: {cause}"),
        }
    }

    /// The option whose value is at fault, if one is.
    pub fn setting(&self) -> Option<Setting> {
        if let Self::Invalid { setting, .. } = self { *setting } else { None }
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        match self {
            Self::Read { .. } => "check the path and its permissions",
            Self::Write { .. } => "check the folder, its permissions and its free space",
            Self::Invalid { fix, .. } => fix,
        }
    }
}

/// An [`Error::Invalid`] that does not know its file yet. It is boxed, since nearly every reader returns one.
#[derive(Debug, Clone)]
pub struct Fault(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    place: String,
    cause: String,
    fix: String,
    pointer: String,
    setting: Option<Setting>,
    /// The file at fault, if it is not the one that is being worked on.
    file: Option<String>,
}

pub type Checked<T> = Result<T, Fault>;

impl Fault {
    /// `place` is in words, such as `line 3`, or empty.
    pub fn new(place: impl Display, cause: impl Display, fix: impl Display) -> Self {
        let (place, cause, fix) = (place.to_string(), cause.to_string(), fix.to_string());
        Self(Box::new(Details { place, cause, fix, pointer: String::new(), setting: None, file: None }))
    }

    /// A fault at a path in a JSON document, such as `meshes[0].primitives[2]`.
    pub fn at(path: impl Display, cause: impl Display, fix: impl Display) -> Self {
        let mut fault = Self::new(path, cause, fix);
        let steps = fault.0.place.split(['[', ']', '.']).filter(|step| !step.is_empty());
        fault.0.pointer = steps.map(|step| format!("/{step}")).collect();
        fault
    }

    /// A fault in an option's value. The message is the option's name followed by `cause`.
    pub fn of(setting: Setting, cause: impl Display, fix: impl Display) -> Self {
        Self::new("", format!("{setting} {cause}"), fix).due_to(setting)
    }

    pub fn due_to(mut self, setting: Setting) -> Self {
        self.0.setting = Some(setting);
        self
    }

    /// Rewords the place, and keeps the pointer.
    pub fn with_place(mut self, place: impl Display) -> Self {
        self.0.place = place.to_string();
        self
    }

    pub fn with_fix(mut self, fix: impl Display) -> Self {
        self.0.fix = fix.to_string();
        self
    }

    /// Says which step of several failed, such as `edit 2`.
    pub fn during(mut self, step: impl Display) -> Self {
        self.0.cause = format!("{step}: {}", self.0.cause);
        self
    }

    pub fn lying_in(mut self, file: &str) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    pub fn in_file(self, file: impl Display) -> Error {
        let Details { place, cause, fix, pointer, setting, file: other } = *self.0;
        Error::Invalid { file: other.unwrap_or_else(|| file.to_string()), place, cause, fix, pointer, setting }
    }
}
