//! An error as the user sees it: a problem, and a fix.

use std::fmt::{self, Display};

/// Why a command failed. It prints as the program prints it.
#[derive(Debug, Clone)]
pub struct Failure {
    /// The file, the place in it and the cause.
    pub problem: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Failure {
    /// A problem that has a fix.
    pub fn new(problem: impl Display, fix: impl Display) -> Self {
        Self { problem: problem.to_string(), fix: Some(fix.to_string()) }
    }

    /// Joins an error's contexts to its cause, and takes the fix of that.
    pub(crate) fn of(error: &anyhow::Error) -> Self {
        let (mut problems, mut fix) = (Vec::new(), None);
        for link in error.chain() {
            let own = match (link.downcast_ref::<Self>(), link.downcast_ref::<crate::Error>()) {
                (Some(failure), _) => failure.clone(),
                (_, Some(error)) => Self::new(error.problem(), error.fix()),
                _ => Self { problem: link.to_string(), fix: None },
            };
            problems.push(own.problem);
            fix = own.fix.or(fix);
        }
        Self { problem: problems.join(": "), fix }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.problem)?;
        self.fix.iter().try_for_each(|fix| write!(formatter, "\n  fix: {fix}"))
    }
}

impl std::error::Error for Failure {}

/// JSON has the whole message as one string.
impl serde::Serialize for Failure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
