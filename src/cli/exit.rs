//! How a run ends.

/// The standard library's type cannot give its number back, which a caller in another language needs.
#[derive(Clone, Copy)]
pub enum ExitCode {
    Success = 0,
    FoundSomething = 1,
    BadInput = 2,
}
