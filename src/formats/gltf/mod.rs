//! glTF 2.0. A file is patched and never rebuilt, because typed round trips lose data.

pub mod codecs;
pub mod original;
pub mod read;
pub mod storage;
pub mod write;
