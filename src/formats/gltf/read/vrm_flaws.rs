//! Holds the text of VRM's extensions against their schemas: required fields, allowed words, ranges and references.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::vrm::listed_bones;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::{CONSTRAINT, PUBLIC_LICENCE, SPRINGS, VRM_0, VRM_1};
use crate::model::{PRESET_EXPRESSIONS, VrmFlaw, VrmTopic, human_bone};

const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::MAX;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const WORDS_1: [(&str, &[&str]); 4] = [
    ("avatarPermission", &["onlyAuthor", "onlySeparatelyLicensedPerson", "everyone"]),
    ("commercialUsage", &["personalNonProfit", "personalProfit", "corporation"]),
    ("creditNotation", &["required", "unnecessary"]),
    ("modification", &["prohibited", "allowModification", "allowModificationRedistribution"]),
];
const WORDS_0: [(&str, &[&str]); 4] = [
    ("allowedUserName", &["OnlyAuthor", "ExplicitlyLicensedPerson", "Everyone"]),
    ("violentUssageName", &["Disallow", "Allow"]),
    ("sexualUssageName", &["Disallow", "Allow"]),
    ("commercialUssageName", &["Disallow", "Allow"]),
];

/// Nothing for a file that is no VRM.
pub fn find_flaws(document: &Document) -> Vec<VrmFlaw> {
    let root = Place { value: &document.json, pointer: String::new() };
    let mut audit = Audit { root: &document.json, topic: VrmTopic::Format, flaws: Vec::new() };
    let [current, older, springs] = [VRM_1, VRM_0, SPRINGS].map(|name| root.at("extensions").at(name));
    for (name, extension) in [(VRM_1, &current), (VRM_0, &older), (SPRINGS, &springs)] {
        if extension.is_there() && !json::list(&document.json, "extensionsUsed").contains(&name.into()) {
            audit.note(&root.at("extensionsUsed"), format!("it does not list {name}, so loaders pass over that"));
        }
        if extension.is_there() && name != VRM_0 {
            audit.required_word(&extension.at("specVersion"), &["1.0", "1.0-beta"]);
        }
    }
    if current.is_there() {
        audit.meta(&current.at("meta"));
        audit.bones(document, &current.at("humanoid"));
        audit.face(&current);
    } else if older.is_there() {
        audit.bones(document, &older.at("humanoid"));
        audit.version_0(&older);
    }
    audit.springs(&springs);
    audit.constraints(&root.at("nodes"));
    audit.flaws
}

/// A value, with where it stands.
struct Place<'a> {
    value: &'a Value,
    pointer: String,
}

impl Place<'_> {
    fn at(&self, key: &str) -> Self {
        Self {
            value: &self.value[key],
            pointer: format!("{}/{}", self.pointer, key.replace('~', "~0").replace('/', "~1")),
        }
    }

    fn is_there(&self) -> bool {
        !self.value.is_null()
    }

    /// The items of a list.
    fn items(&self) -> Vec<Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| Self { value, pointer: format!("{}/{index}", self.pointer) }).collect()
    }

    /// The fields of an object.
    fn fields(&self) -> Vec<(String, Self)> {
        json::entries(self.value).map(|(key, _)| (key.clone(), self.at(key))).collect()
    }
}

struct Audit<'a> {
    root: &'a Value,
    /// What is being looked at.
    topic: VrmTopic,
    flaws: Vec<VrmFlaw>,
}

impl<'a> Audit<'a> {
    fn note(&mut self, place: &Place, cause: impl Into<String>) {
        self.flaws.push(VrmFlaw { topic: self.topic, pointer: place.pointer.clone(), cause: cause.into() });
    }

    fn require(&mut self, place: &Place, holds: bool, wanted: &str) {
        if !holds {
            let found: String = if place.is_there() { place.value.to_string() } else { "missing".into() };
            self.note(place, format!("it is {}, and must be {wanted}", String::from_iter(found.chars().take(60))));
        }
    }

    fn required_word(&mut self, place: &Place, words: &[&str]) {
        self.require(place, place.value.as_str().is_some_and(|word| words.contains(&word)), &words.join(" or "));
    }

    fn word(&mut self, place: &Place, words: &[&str]) {
        if place.is_there() {
            self.required_word(place, words);
        }
    }

    fn number(&mut self, place: &Place, range: RangeInclusive<f64>) {
        let wanted = if range == NOT_NEGATIVE { "0 or more".into() } else { format!("from 0 to {}", range.end()) };
        self.require(place, !place.is_there() || place.value.as_f64().is_some_and(|own| range.contains(&own)), &wanted);
    }

    /// The item of the owner's list that the place refers to.
    fn link<'b>(&mut self, place: &Place, owner: &'b Value, list: &str) -> Option<&'b Value> {
        let items = json::list(owner, list);
        let item = json::index(place.value).and_then(|index| items.get(index));
        self.require(place, item.is_some(), &format!("the number of one of the {} {list}", items.len()));
        item
    }

    fn node(&mut self, place: &Place) -> Option<&'a Value> {
        self.link(place, self.root, "nodes")
    }

    fn meta(&mut self, meta: &Place) {
        self.topic = VrmTopic::Meta;
        let (name, authors, is_text) =
            (meta.at("name"), meta.at("authors"), |own: &Value| own.as_str().is_some_and(|own| !own.is_empty()));
        self.require(&name, is_text(name.value), "a name");
        self.require(&authors, json::list(meta.value, "authors").iter().any(is_text), "a list with a name");
        self.required_word(&meta.at("licenseUrl"), &[PUBLIC_LICENCE]);
        WORDS_1.iter().for_each(|(key, words)| self.word(&meta.at(key), words));
        for (_, switch) in meta.fields().iter().filter(|(key, _)| key.starts_with("allow")) {
            self.require(switch, switch.value.is_boolean(), "true or false");
        }
        if meta.at("thumbnailImage").is_there() {
            self.link(&meta.at("thumbnailImage"), self.root, "images");
        }
    }

    fn bones(&mut self, document: &Document, humanoid: &Place) {
        self.topic = VrmTopic::Humanoid;
        let (place, mut seen) = (humanoid.at("humanBones"), HashMap::new());
        for (name, node) in listed_bones(document) {
            match json::index(node).filter(|&node| node < json::list(self.root, "nodes").len()) {
                _ if human_bone(&name).is_none() => self.note(&place, format!("VRM has no bone '{name}'")),
                None => self.note(&place, format!("the bone {name} names no node of the file")),
                Some(node) if *seen.entry(node).or_insert(name.clone()) != name => {
                    self.note(&place, format!("the bone {name} shares its node with another"));
                }
                Some(_) => {}
            }
        }
    }

    fn face(&mut self, avatar: &Place) {
        self.topic = VrmTopic::Expressions;
        for group in ["preset", "custom"] {
            for (name, expression) in avatar.at("expressions").at(group).fields() {
                match (group, PRESET_EXPRESSIONS.contains(&name.as_str())) {
                    ("preset", false) => self.note(&expression, "VRM has no preset of that name"),
                    ("custom", true) => self.note(&expression, "a custom expression has the name of a preset"),
                    _ => {}
                }
                self.expression(&expression);
            }
        }
        self.word(&avatar.at("lookAt").at("type"), &["bone", "expression"]);
        for annotation in avatar.at("firstPerson").at("meshAnnotations").items() {
            self.node(&annotation.at("node"));
            self.required_word(&annotation.at("type"), &["auto", "both", "thirdPersonOnly", "firstPersonOnly"]);
        }
    }

    fn expression(&mut self, expression: &Place) {
        for bind in expression.at("morphTargetBinds").items() {
            if let Some(node) = self.node(&bind.at("node")) {
                let mesh = json::index(&node["mesh"]).map_or(&Value::Null, |mesh| &self.root["meshes"][mesh]);
                self.link(&bind.at("index"), &mesh["primitives"][0], "targets");
            }
            self.number(&bind.at("weight"), SHARE);
        }
        for bind in ["materialColorBinds", "textureTransformBinds"].iter().flat_map(|key| expression.at(key).items()) {
            self.link(&bind.at("material"), self.root, "materials");
        }
        for key in ["overrideBlink", "overrideLookAt", "overrideMouth"] {
            self.word(&expression.at(key), &["none", "block", "blend"]);
        }
    }

    fn springs(&mut self, extension: &Place) {
        self.topic = VrmTopic::Springs;
        for collider in extension.at("colliders").items() {
            self.node(&collider.at("node"));
            let shapes = ["sphere", "capsule"].map(|kind| collider.at("shape").at(kind));
            self.require(&collider.at("shape"), shapes[0].is_there() != shapes[1].is_there(), "a sphere or a capsule");
            shapes.iter().for_each(|shape| self.number(&shape.at("radius"), NOT_NEGATIVE));
        }
        for member in extension.at("colliderGroups").items().iter().flat_map(|group| group.at("colliders").items()) {
            self.link(&member, extension.value, "colliders");
        }
        for spring in extension.at("springs").items() {
            self.require(&spring.at("joints"), !json::list(spring.value, "joints").is_empty(), "a list with a joint");
            for joint in spring.at("joints").items() {
                self.node(&joint.at("node"));
                self.settings(&joint, "stiffness");
            }
            self.groups_of(&spring, extension);
            if spring.at("center").is_there() {
                self.node(&spring.at("center"));
            }
        }
    }

    fn settings(&mut self, owner: &Place, stiffness: &str) {
        ["hitRadius", stiffness, "gravityPower"].iter().for_each(|key| self.number(&owner.at(key), NOT_NEGATIVE));
        self.number(&owner.at("dragForce"), SHARE);
    }

    fn groups_of(&mut self, spring: &Place, extension: &Place) {
        for group in spring.at("colliderGroups").items() {
            self.link(&group, extension.value, "colliderGroups");
        }
    }

    fn version_0(&mut self, avatar: &Place) {
        self.topic = VrmTopic::Meta;
        self.require(&avatar.at("meta"), avatar.at("meta").value.is_object(), "an object");
        WORDS_0.iter().for_each(|(key, words)| self.word(&avatar.at("meta").at(key), words));
        self.topic = VrmTopic::Expressions;
        for bind in
            avatar.at("blendShapeMaster").at("blendShapeGroups").items().iter().flat_map(|own| own.at("binds").items())
        {
            if let Some(mesh) = self.link(&bind.at("mesh"), self.root, "meshes") {
                self.link(&bind.at("index"), &mesh["primitives"][0], "targets");
            }
            self.number(&bind.at("weight"), 0.0..=100.0);
        }
        self.topic = VrmTopic::Springs;
        let springs = avatar.at("secondaryAnimation");
        for group in springs.at("boneGroups").items() {
            group.at("bones").items().iter().for_each(|bone| _ = self.node(bone));
            self.settings(&group, "stiffiness");
            self.groups_of(&group, &springs);
        }
        springs.at("colliderGroups").items().iter().for_each(|group| _ = self.node(&group.at("node")));
    }

    fn constraints(&mut self, nodes: &Place) {
        self.topic = VrmTopic::Constraints;
        let constraints = Vec::from_iter(nodes.items().iter().map(|node| node.at("extensions").at(CONSTRAINT)));
        let mut sources = vec![None; constraints.len()];
        for (node, extension) in constraints.iter().enumerate().filter(|(_, own)| own.is_there()) {
            let mut kinds = Vec::from(["roll", "aim", "rotation"].map(|kind| extension.at("constraint").at(kind)));
            kinds.retain(Place::is_there);
            self.require(&extension.at("constraint"), kinds.len() == 1, "one of roll, aim and rotation");
            for kind in kinds {
                sources[node] = self.node(&kind.at("source")).and(json::index(kind.at("source").value));
                self.number(&kind.at("weight"), SHARE);
            }
        }
        // Each walk marks its nodes, and has found a circle if it meets one of its own marks.
        let mut walked_from = vec![None; sources.len()];
        for first in 0..sources.len() {
            let mut next = Some(first);
            while let Some(node) = next.filter(|&node| walked_from[node].is_none()) {
                (walked_from[node], next) = (Some(first), sources[node]);
            }
            if let Some(node) = next.filter(|&node| walked_from[node] == Some(first)) {
                self.note(&constraints[node], "the node depends on itself, at once or through others");
            }
        }
    }
}
