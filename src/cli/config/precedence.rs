//! Which setting wins: a flag beats an `[[override]]`, a later override an earlier one, and those the top table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use wildmatch::WildMatch;

use super::avatar::AvatarFlags;
use super::bind::BindFlags;
use super::check::{CheckFlags, Level, RuleName};
use super::file::{Config, Override};
use super::rig::RigFlags;
use crate::cli::output::Failure;

/// A table of settings that can be laid over another.
pub trait Layer: Clone {
    /// These settings, with those of `under` where these say nothing.
    fn over(self, under: Self) -> Self;
}

/// The settings for one file's bind.
pub struct BindSettings {
    pub flags: BindFlags,
    config: PathBuf,
    /// The options that only the config gives, as the library names them.
    from_config: Vec<&'static str>,
}

impl BindSettings {
    /// An error about a setting that came from the config says so.
    pub fn trace(&self, error: crate::Error) -> anyhow::Error {
        match error.setting() {
            Some(setting) if self.from_config.contains(&setting.name()) => {
                let fix = format!("{}; the setting comes from {}", error.fix(), self.config.display());
                anyhow!(Failure::new(error.problem(), fix))
            }
            _ => error.into(),
        }
    }
}

impl Config {
    /// `top` is the top-level table, and `table` picks the same one out of an override.
    pub fn layered<T: Layer>(&self, path: &Path, top: &T, table: fn(&Override) -> &T, flags: &T) -> T {
        let layers = self.overrides(path).into_iter().map(table).chain([flags]);
        layers.fold(top.clone(), |under, over| over.clone().over(under))
    }

    pub fn bind(&self, path: &Path, flags: &BindFlags) -> BindSettings {
        let merged = self.layered(path, &self.file.bind, |entry| &entry.bind, flags);
        let from_flags = given(flags);
        let from_config = given(&merged).into_iter().filter(|setting| !from_flags.contains(setting)).collect();
        BindSettings { flags: merged, config: self.path.clone(), from_config }
    }

    pub fn avatar(&self, path: &Path, flags: &AvatarFlags) -> AvatarFlags {
        self.layered(path, &self.file.avatar, |entry| &entry.avatar, flags)
    }

    pub fn check(&self, path: &Path, flags: &CheckFlags) -> (CheckFlags, BTreeMap<RuleName, Level>) {
        let tables = [&self.file.rules].into_iter().chain(self.overrides(path).into_iter().map(|entry| &entry.rules));
        let mut levels: BTreeMap<_, _> = tables.flatten().map(|(&rule, &level)| (rule, level)).collect();
        // Asking for a rule on the command line turns it on again.
        levels.retain(|rule, level| *level != Level::Off || !flags.select.contains(rule));
        (self.layered(path, &self.file.check, |entry| &entry.check, flags), levels)
    }
}

/// The settings that are given and that an error can be due to.
fn given(flags: &BindFlags) -> Vec<&'static str> {
    let lists = [
        ("locks", &flags.lock),
        ("meshes", &flags.mesh),
        ("exclude_meshes", &flags.exclude_mesh),
        ("joints", &flags.joint),
        ("exclude_joints", &flags.exclude_joint),
        ("deform_joints", &flags.deform_joint),
        ("rigid_meshes", &flags.rigid_mesh),
        ("soft_meshes", &flags.soft_mesh),
        ("separate_meshes", &flags.separate_mesh),
    ];
    let others = [
        ("max_influences", flags.max_influences.is_some()),
        ("envelope_radii", !flags.envelope_radii.is_empty()),
        ("edits", !flags.edit.is_empty()),
    ];
    let all = lists.map(|(name, list)| (name, !list.is_empty())).into_iter().chain(others);
    all.filter_map(|(name, is_given)| is_given.then_some(name)).collect()
}

impl Layer for BindFlags {
    /// Edits and radii add up.
    fn over(mut self, mut under: Self) -> Self {
        // An order also cancels the opposite one from below.
        let cancel = |below: &mut Vec<String>, orders: &[&Vec<String>]| {
            let mesh_of = |order: &str| order.split('=').next().unwrap_or_default().to_owned();
            let covers = |order: &String, old: &str| WildMatch::new(&mesh_of(order)).matches(&mesh_of(old));
            below.retain(|old| !orders.iter().copied().flatten().any(|order| covers(order, old)));
        };
        cancel(&mut under.exclude_joint, &[&self.deform_joint, &self.joint]);
        cancel(&mut under.exclude_mesh, &[&self.mesh]);
        cancel(&mut under.deform_joint, &[&self.exclude_joint]);
        cancel(&mut under.soft_mesh, &[&self.rigid_mesh]);
        cancel(&mut under.rigid_mesh, &[&self.soft_mesh]);
        // Dropping a name from an "only these" list could empty it, so the exclusion names it in full instead.
        for (exclusions, only) in [(&mut self.exclude_mesh, &under.mesh), (&mut self.exclude_joint, &under.joint)] {
            let is_covered = |old: &&String| exclusions.iter().any(|order| WildMatch::new(order).matches(old));
            exclusions.extend(only.iter().filter(is_covered).cloned().collect::<Vec<_>>());
        }
        let list = |over: Vec<String>, under| if over.is_empty() { under } else { over };
        Self {
            method: self.method.or(under.method),
            skeleton: self.skeleton.or(under.skeleton),
            keep_weights: self.keep_weights.or(under.keep_weights),
            keep_joints: self.keep_joints.or(under.keep_joints),
            max_influences: self.max_influences.or(under.max_influences),
            weight_format: self.weight_format.or(under.weight_format),
            falloff: self.falloff.or(under.falloff),
            lock: list(self.lock, under.lock),
            mesh: list(self.mesh, under.mesh),
            exclude_mesh: list(self.exclude_mesh, under.exclude_mesh),
            joint: list(self.joint, under.joint),
            exclude_joint: list(self.exclude_joint, under.exclude_joint),
            deform_joint: list(self.deform_joint, under.deform_joint),
            rigid_mesh: list(self.rigid_mesh, under.rigid_mesh),
            soft_mesh: list(self.soft_mesh, under.soft_mesh),
            separate_mesh: list(self.separate_mesh, under.separate_mesh),
            envelope_radii: [under.envelope_radii, self.envelope_radii].concat(),
            edit: [under.edit, self.edit].concat(),
        }
    }
}

impl Layer for RigFlags {
    /// A naming scheme cancels a template from below, which has names of its own.
    fn over(self, under: Self) -> Self {
        Self {
            body: self.body.or(under.body),
            forward: self.forward.or(under.forward),
            fingers: self.fingers.or(under.fingers),
            template: self.template.or(under.template.filter(|_| self.names.is_none())),
            markers: self.markers.or(under.markers),
            names: self.names.or(under.names),
            stance: self.stance.or(under.stance),
            free_limbs: self.free_limbs.or(under.free_limbs),
            root: self.root.or(under.root),
            chains: self.chains.or(under.chains),
            animate: self.animate.or(under.animate),
            height: self.height.or(under.height),
            target: self.target.or(under.target),
            upright: self.upright.or(under.upright),
            replace: self.replace.or(under.replace),
        }
    }
}

impl Layer for AvatarFlags {
    /// Permissions never add up: the uppermost list is all that is allowed.
    fn over(self, under: Self) -> Self {
        Self {
            avatar_name: self.avatar_name.or(under.avatar_name),
            author: if self.author.is_empty() { under.author } else { self.author },
            licence: self.licence.or(under.licence),
            allow: if self.allow.is_empty() { under.allow } else { self.allow },
        }
    }
}

impl Layer for CheckFlags {
    /// Waivers add up.
    fn over(self, under: Self) -> Self {
        let ignored_under = under.ignore.into_iter().filter(|rule| !self.select.contains(rule));
        Self {
            target: self.target.or(under.target),
            ignore: if self.ignore.is_empty() { ignored_under.collect() } else { self.ignore },
            select: if self.select.is_empty() { under.select } else { self.select },
            fail_on: self.fail_on.or(under.fail_on),
            waive: [under.waive, self.waive].concat(),
            baseline: self.baseline.or(under.baseline),
            max_influences: self.max_influences.or(under.max_influences),
            max_joints: self.max_joints.or(under.max_joints),
            max_vertices: self.max_vertices.or(under.max_vertices),
            max_triangles: self.max_triangles.or(under.max_triangles),
            max_morph_targets: self.max_morph_targets.or(under.max_morph_targets),
            require_skin: self.require_skin.or(under.require_skin),
            require_joint: if self.require_joint.is_empty() { under.require_joint } else { self.require_joint },
            same_skeleton: self.same_skeleton.or(under.same_skeleton),
        }
    }
}
