//! An avatar's name, authors and licence. Only the fields that have changed are written.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::PUBLIC_LICENCE;
use crate::model::{Meta, Permission, VrmKind};

pub fn write_meta(object: &mut Value, kind: VrmKind, old: &Meta, new: &Meta) {
    let fields = if kind == VrmKind::Zero { fields_0 } else { fields_1 };
    let known = fields(old);
    for field in fields(new).into_iter().filter(|field| !known.contains(field)) {
        json::set(object, field.0, field.1);
    }
    if kind == VrmKind::One && object["licenseUrl"].is_null() {
        json::set(object, "licenseUrl", PUBLIC_LICENCE.into());
    }
}

/// The word of the last of the `steps` that is allowed, or else the `strictest`.
fn level(allowed: &BTreeSet<Permission>, strictest: &str, steps: &[(Permission, &str)]) -> Value {
    steps.iter().rfind(|step| allowed.contains(&step.0)).map_or(strictest, |step| step.1).into()
}

fn fields_1(meta: &Meta) -> Vec<(&'static str, Value)> {
    use Permission::*;
    let mut fields =
        vec![("name", json!(meta.name)), ("authors", json!(meta.authors)), ("otherLicenseUrl", json!(meta.licence))];
    let Some(allowed) = &meta.permissions else { return fields };
    let wearers = [(LicensedUsers, "onlySeparatelyLicensedPerson"), (Everyone, "everyone")];
    let profit = [(PersonalProfit, "personalProfit"), (Corporate, "corporation")];
    let changes = [(Modification, "allowModification"), (ModifiedRedistribution, "allowModificationRedistribution")];
    fields.extend([
        ("avatarPermission", level(allowed, "onlyAuthor", &wearers)),
        ("commercialUsage", level(allowed, "personalNonProfit", &profit)),
        ("creditNotation", level(allowed, "required", &[(NoCredit, "unnecessary")])),
        ("modification", level(allowed, "prohibited", &changes)),
        ("allowRedistribution", allowed.contains(&Redistribution).into()),
        ("allowExcessivelyViolentUsage", allowed.contains(&Violence).into()),
        ("allowExcessivelySexualUsage", allowed.contains(&Sexual).into()),
        ("allowPoliticalOrReligiousUsage", allowed.contains(&Political).into()),
        ("allowAntisocialOrHateUsage", allowed.contains(&Antisocial).into()),
    ]);
    fields
}

fn fields_0(meta: &Meta) -> Vec<(&'static str, Value)> {
    use Permission::*;
    let mut fields = vec![("title", json!(meta.name)), ("author", json!(meta.authors.join(", ")))];
    if let Some(address) = &meta.licence {
        // Its own licence counts only while the file names no other.
        fields.extend([("otherLicenseUrl", json!(address)), ("licenseName", json!("Other"))]);
    }
    let Some(allowed) = &meta.permissions else { return fields };
    let switch = |permission| level(allowed, "Disallow", &[(permission, "Allow")]);
    let wearers = [(LicensedUsers, "ExplicitlyLicensedPerson"), (Everyone, "Everyone")];
    // The format spells them so.
    fields.extend([
        ("allowedUserName", level(allowed, "OnlyAuthor", &wearers)),
        ("violentUssageName", switch(Violence)),
        ("sexualUssageName", switch(Sexual)),
        ("commercialUssageName", switch(Corporate)),
    ]);
    fields
}
