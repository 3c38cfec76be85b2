//! Imports point down only, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

/// From the bottom up. Folders in one row do not import each other.
const LAYERS: [&[&str]; 10] = [
    &["support"],
    &["math"],
    &["model"],
    &["animation", "editing"],
    &["anatomy"],
    &["skinning"],
    &["rigging", "checks"],
    &["formats", "render"],
    &["ops"],
    &["cli"],
];
/// Only `ops` joins formats to algorithms.
const BELOW_FORMATS: [&str; 3] = ["support", "math", "model"];
/// The command line reaches all else through the library's public names, as any other program would.
const BELOW_CLI: [&str; 2] = ["support", "ops"];

type Module = Vec<String>;

/// The paths that a file names, apart from those in its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn flatten(&mut self, mut prefix: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                self.flatten(prefix, &path.tree);
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.flatten(prefix.clone(), item)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push([prefix, vec![ident.to_string()]].concat());
            }
            syn::UseTree::Glob(_) => self.0.push(prefix),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.flatten(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn read_folder(folder: &Path, module: &Module, sources: &mut BTreeMap<Module, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = if name == "mod" { module.clone() } else { [module.clone(), vec![name]].concat() };
        if path.is_dir() {
            read_folder(&path, &inner, sources);
        } else if !module.is_empty() && path.extension().is_some_and(|extension| extension == "rs") {
            sources.insert(inner, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// For each file, the files that it imports. The crate's root is the empty module.
fn imports(sources: &BTreeMap<Module, String>) -> BTreeMap<Module, BTreeSet<Module>> {
    let resolve = |from: &Module, path: Vec<String>| {
        let ups = path.iter().take_while(|step| *step == "super").count();
        let mut full = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&from[..from.len() - ups], &path[ups..]].concat(),
        };
        while !full.is_empty() && !sources.contains_key(&full) {
            full.pop();
        }
        Some(full).filter(|full| full != from)
    };
    // Code for tests alone may use the generator of fixtures.
    let is_shipped = |path: &Vec<String>| !path.iter().any(|step| step == "generator");
    let of_file = |(module, text): (&Module, &String)| {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(text).unwrap());
        (module.clone(), paths.0.into_iter().filter(is_shipped).filter_map(|path| resolve(module, path)).collect())
    };
    sources.iter().map(of_file).collect()
}

fn violations(sources: &BTreeMap<Module, String>) -> Vec<String> {
    let mut imports = imports(sources);
    let height = |folder: &str| LAYERS.iter().position(|row| row.contains(&folder)).expect("each folder has a layer");
    let is_allowed = |from: &str, to: &str| {
        let is_in_reach = match from {
            "formats" => BELOW_FORMATS.contains(&to),
            "cli" => BELOW_CLI.contains(&to),
            _ => true,
        };
        from == to || height(to) < height(from) && is_in_reach
    };
    let mut found = Vec::new();
    for (from, targets) in &imports {
        let upward = targets.iter().filter(|to| !to.first().map_or(from[0] == "cli", |to| is_allowed(&from[0], to)));
        found.extend(upward.map(|to| format!("{} imports crate::{}", from.join("::"), to.join("::"))));
    }
    // What is left after peeling off the files at either end of a chain lies on a circle.
    let is_an_end = |imports: &BTreeMap<Module, BTreeSet<Module>>, file: &Module| {
        imports[file].iter().all(|to| !imports.contains_key(to)) || imports.values().all(|to| !to.contains(file))
    };
    while let Some(end) = imports.keys().find(|file| is_an_end(&imports, file)).cloned() {
        imports.remove(&end);
    }
    found.extend(imports.keys().map(|file| format!("{} is in a circle", file.join("::"))));
    found
}

#[test]
fn imports_point_down_and_form_no_circle() {
    let mut sources = BTreeMap::new();
    read_folder(Path::new("src"), &Vec::new(), &mut sources);
    assert!(sources.len() > 100);
    assert_eq!(violations(&sources), [""; 0]);
}

#[test]
fn the_docs_list_the_same_layers() {
    let rows =
        include_str!("../docs/development.md").lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |"));
    let documented: Vec<Vec<&str>> = rows.rev().map(|(folders, _)| folders.split("/`, `").collect()).collect();
    assert_eq!(documented, LAYERS);
}

#[test]
fn only_opening_and_saving_know_a_format() {
    let mut sources = BTreeMap::new();
    read_folder(Path::new("src"), &Vec::new(), &mut sources);
    let knows_a_format =
        |targets: &BTreeSet<Module>| targets.iter().any(|to| to.first().is_some_and(|to| to == "formats"));
    let files = imports(&sources).into_iter().filter(|(file, targets)| file[0] == "ops" && knows_a_format(targets));
    let files: Vec<String> = files.map(|(file, _)| file.join("::")).collect();
    assert!((1..=5).contains(&files.len()), "{files:?}");
}

#[test]
fn each_kind_of_wrong_import_is_noticed() {
    let files = [
        ("math/a", "use crate::model::b::B;"),
        ("model/b", "use super::c::{C, D};"),
        ("model/c", "fn c() { super::b::b() }"),
        ("formats/d", "use crate::{math::a::A, skinning::e};"),
        ("skinning/e", "use crate::Asset;"),
        ("cli/f", "use crate::{Asset, math::a::A};"),
    ];
    let sources = files.map(|(path, text)| (path.split('/').map(str::to_owned).collect(), text.to_owned())).into();
    let expected = [
        "cli::f imports crate::math::a",
        "formats::d imports crate::skinning::e",
        "math::a imports crate::model::b",
        "skinning::e imports crate::",
        "model::b is in a circle",
        "model::c is in a circle",
    ];
    assert_eq!(violations(&sources), expected);
}
