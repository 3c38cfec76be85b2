//! The names by which an OBJ file refers to the materials of its libraries.

use super::statements::Statement;
use crate::support::text;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MaterialName<'a> {
    pub text: &'a str,
    /// The same as the file stores it, comment and all. Decoding makes names alike that are not UTF-8.
    pub stored: &'a [u8],
}

/// Finds the stored form of names, which must be asked for in the order of their lines.
pub struct MaterialNames<'a> {
    /// The file from the start of `line` on.
    rest: &'a [u8],
    line: usize,
}

impl<'a> MaterialNames<'a> {
    pub fn in_file(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, line: 1 }
    }

    pub fn of(&mut self, statement: &Statement<'a>) -> MaterialName<'a> {
        let stored = if text::is_garbled(statement.rest) {
            self.stored_line(statement.line).trim_ascii().get(statement.keyword.len()..).unwrap_or_default()
        } else {
            statement.rest.as_bytes()
        };
        MaterialName { text: statement.name(), stored: stored.trim_ascii() }
    }

    fn stored_line(&mut self, line: usize) -> &'a [u8] {
        loop {
            let length = self.rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(self.rest.len());
            let (own, after) = self.rest.split_at(length);
            if self.line >= line {
                return own;
            }
            self.rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
            self.line += 1;
        }
    }
}
