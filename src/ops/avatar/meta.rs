//! An avatar's name, authors and licence, from the options.

use std::collections::BTreeSet;
use std::path::Path;

use super::options::AvatarOptions;
use crate::model::{Avatar, Meta, Permission, VrmKind};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// VRM requires an author, and this claims nothing.
pub const UNKNOWN_AUTHOR: &str = "unknown";
/// What VRM 0.x has no field for. Its licence's name covers some of it.
const NOT_IN_0: [Permission; 7] = [
    Permission::PersonalProfit,
    Permission::Political,
    Permission::Antisocial,
    Permission::NoCredit,
    Permission::Redistribution,
    Permission::Modification,
    Permission::ModifiedRedistribution,
];

/// That of a new avatar from the file of this name: it allows nothing.
pub fn strictest_meta(file: &str) -> Meta {
    let stem = Path::new(file).file_stem().map(|stem| stem.to_string_lossy().into_owned());
    Meta {
        name: stem.unwrap_or_else(|| "avatar".to_owned()),
        authors: vec![UNKNOWN_AUTHOR.to_owned()],
        licence: None,
        permissions: Some(BTreeSet::new()),
    }
}

/// Changes what the options give, and nothing else.
pub fn set_meta(avatar: &mut Avatar, options: &AvatarOptions) -> Checked<()> {
    let texts = [("avatar_name", options.avatar_name.as_slice()), ("authors", &options.authors)];
    if let Some((name, _)) = texts.iter().find(|(_, given)| given.iter().any(|text| text.trim().is_empty())) {
        return Err(Fault::of(Setting(name), "is empty", "give a name, or leave it out"));
    }
    let is_address = |text: &str| ["https://", "http://"].iter().any(|start| text.to_lowercase().starts_with(start));
    if let Some(text) = options.licence.as_ref().filter(|text| !is_address(text.trim())) {
        let fix = format!(
            "give the address of its text, such as https://creativecommons.org/licenses/by/4.0/, and what it permits with {}",
            Setting("allow")
        );
        return Err(Fault::of(Setting("licence"), format!("is '{text}', and VRM takes a web address"), fix));
    }
    let mut allowed = options.allow.iter().flatten().filter(|_| avatar.kind == VrmKind::Zero);
    if let Some(permission) = allowed.find(|permission| NOT_IN_0.contains(permission)) {
        let cause = format!("has {}, for which VRM 0.x has no field", serde_json::json!(permission));
        return Err(Fault::of(Setting("allow"), cause, format!("grant that in the terms of {}", Setting("licence"))));
    }
    let meta = &mut avatar.meta;
    options.avatar_name.iter().for_each(|name| meta.name.clone_from(name));
    options.licence.iter().for_each(|address| meta.licence = Some(address.trim().to_owned()));
    options.allow.iter().for_each(|allowed| meta.permissions = Some(allowed.iter().copied().collect()));
    if !options.authors.is_empty() {
        meta.authors.clone_from(&options.authors);
    }
    Ok(())
}
