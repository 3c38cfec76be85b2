//! The statements of an OBJ or MTL file: a keyword and the rest of its line.

use std::borrow::Cow;
use std::fmt::Display;

use arrayvec::ArrayVec;

use crate::formats::import::number;
use crate::support::error::{Checked, Fault};
use crate::support::text;

/// The statements that a backslash at the end of the line continues. After any other, it ends a Windows folder or is
/// the second byte of a Japanese or Chinese letter.
const CONTINUED: [&str; 10] = ["v", "vt", "vn", "vp", "f", "l", "p", "curv", "surf", "parm"];

pub struct Statement<'a> {
    pub line: usize,
    /// In lower case. A comment's begins with `#`.
    pub keyword: Cow<'a, str>,
    pub rest: &'a str,
    /// The lines that continue it.
    continuation: Vec<&'a str>,
}

pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text::lines(text);
    std::iter::from_fn(move || {
        let (line, mut last) = lines.next()?;
        let (keyword, rest) = last.split_once(char::is_whitespace).unwrap_or((last, ""));
        let has_capitals = keyword.bytes().any(|byte| byte.is_ascii_uppercase());
        let keyword: Cow<str> = if has_capitals { keyword.to_ascii_lowercase().into() } else { keyword.into() };
        let mut continuation = Vec::new();
        while last.ends_with('\\') && before_comment(last) == last && CONTINUED.contains(&&*keyword) {
            let Some((_, next)) = lines.next() else { break };
            continuation.push(next);
            last = next;
        }
        Some(Statement { line, keyword, rest: rest.trim_start(), continuation })
    })
}

/// The `#` of `-1.#IND` is part of that number.
fn before_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
    marks.find(|before| !before.ends_with(['.', ','])).unwrap_or(line)
}

impl<'a> Statement<'a> {
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        let lines = std::iter::once(self.rest).chain(self.continuation.iter().copied());
        lines.flat_map(|line| before_comment(line).trim_end_matches('\\').split_whitespace())
    }

    /// The first `MOST` numbers, of which there must be `least`.
    pub fn numbers<const MOST: usize>(&self, least: usize) -> Checked<ArrayVec<f64, MOST>> {
        let parse = |word: &str| number(word).ok_or_else(|| self.fault(format!("'{word:.40}' is not a number")));
        let numbers: ArrayVec<f64, MOST> = self.words().take(MOST).map(parse).collect::<Checked<_>>()?;
        if numbers.len() < least {
            return Err(self.fault(format!("it has {} of {least} numbers", numbers.len())));
        }
        Ok(numbers)
    }

    /// The rest as one name. Names hold spaces and `#`, as in `Material #25`, so only a `#` between spaces begins
    /// a comment.
    pub fn name(&self) -> &'a str {
        let is_comment = |&(at, _): &(usize, &str)| {
            self.rest[..at].ends_with([' ', '\t']) && self.rest[at + 1..].starts_with([' ', '\t'])
        };
        let end = self.rest.match_indices('#').find(is_comment).map_or(self.rest.len(), |(at, _)| at);
        self.rest[..end].trim_end().trim_matches('"')
    }

    pub fn fault(&self, cause: impl Display) -> Fault {
        line_fault(self.line, cause)
    }
}

pub fn line_fault(line: usize, cause: impl Display) -> Fault {
    Fault::new(format!("line {line}"), cause, "correct that line, or export the file again")
}
