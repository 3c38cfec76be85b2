//! Bytes as text, and its lines.

use std::borrow::Cow;

use super::error::{Checked, Fault};

pub const SAVE_AS_UTF8: &str = "open the file in a text editor and save it as UTF-8";

/// UTF-8, or UTF-16 where a byte-order mark says so. Any other byte becomes U+FFFD, which does no harm in a comment;
/// ask [`is_garbled`] about a name.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether decoded text held bytes that are not UTF-8.
pub fn is_garbled(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

/// Refuses decoded text in which every letter counts, and names its first line that is not UTF-8.
pub fn require_utf8(text: &str) -> Checked<()> {
    match lines(text).find(|(_, line)| is_garbled(line)) {
        Some((number, _)) => Err(Fault::new(format!("line {number}"), "the text is not UTF-8", SAVE_AS_UTF8)),
        None => Ok(()),
    }
}

/// One warning for all the `names` that are not UTF-8, if there are any.
pub fn garbled_names_warning<'a>(names: impl IntoIterator<Item = &'a str>, fix: &str) -> Option<String> {
    let mut garbled = names.into_iter().filter(|name| is_garbled(name));
    let first = garbled.next()?;
    Some(match garbled.count() {
        0 => format!("the name '{first}' is not UTF-8, and has lost letters; {fix}"),
        more => format!("the name '{first}' and {more} more are not UTF-8, and have lost letters; {fix}"),
    })
}

/// The lines that are not blank, each with its number as an editor shows it, whichever line ending the text has.
/// They are trimmed of spaces, and of the zeros and DOS end-of-file marks that some writers pad a file with.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.trim_matches(|letter| letter <= ' '))).filter(|(_, line)| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_honoured_and_no_other_encoding_is_guessed() {
        let wide: Vec<u8> = "\u{feff}tête".encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!([decode(&wide), decode("\u{feff}tête".as_bytes())], ["tête"; 2]);
        let error = require_utf8(&decode(b"a\r\n\rt\xeate")).unwrap_err().in_file("a.toml");
        assert_eq!(error.problem(), "a.toml: line 3: the text is not UTF-8");
    }
}
