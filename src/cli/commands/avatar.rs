//! What `rig` and `convert` share: the options of an avatar, and the lines about it and about chains.

use std::path::Path;

use anyhow::{Result, bail};

use crate::cli::config::avatar::AvatarFlags;
use crate::cli::config::file::Config;
use crate::cli::output::{Failure, GREEN, Plain, counted};
use crate::{AddedChain, AvatarOptions, AvatarReport};

/// The options for this input, if it `is_wanted` as an avatar. The config's are for avatars only, and flags must act.
pub fn options(config: &Config, input: &Path, given: &AvatarFlags, is_wanted: bool) -> Result<Option<AvatarOptions>> {
    if given.is_given() && !is_wanted {
        let problem = "--avatar-name, --author, --licence and --allow describe a VRM, and the output is none";
        bail!(Failure::new(problem, "end the output in .vrm, or leave them out"));
    }
    Ok(is_wanted.then(|| config.avatar(input, given).options()))
}

pub fn describe(report: Option<&AvatarReport>) -> String {
    let Some(report) = report else { return String::new() };
    let allows = report.allows.as_ref().map(|allowed| {
        let words = allowed.iter().filter_map(|own| Some(serde_json::json!(own).as_str()?.to_owned()));
        list(&words.collect::<Vec<_>>()).unwrap_or_else(|| "nothing (--allow grants more)".to_owned())
    });
    let lines = [
        ("added bones", list(&report.added_bones)),
        ("given another parent", list(&report.moved_joints)),
        ("expressions", list(&report.expressions)),
        ("eyes moved by", report.gaze.map(str::to_owned)),
        ("its licence allows", allows),
    ];
    let lines = lines.into_iter().filter_map(|(what, text)| Some(format!("  {what}: {}\n", text?)));
    format!(
        "{GREEN}Made{GREEN:#} a VRM {} of {}{}: '{}' by {}\n{}",
        report.version,
        counted(report.bones.len(), "humanoid bone", "humanoid bones"),
        report.height.map_or(String::new(), |height| format!(", {height:.2} m tall")),
        Plain(&report.name),
        list(&report.authors).unwrap_or_else(|| "unknown".to_owned()),
        lines.collect::<String>()
    )
}

pub fn describe_chains(chains: &[AddedChain]) -> String {
    let Some(names) = list(&Vec::from_iter(chains.iter().map(|chain| chain.name.clone()))) else {
        return String::new();
    };
    let joints = counted(chains.iter().map(|chain| chain.joints.len()).sum(), "joint", "joints");
    format!("{GREEN}Hung{GREEN:#} {} on springs, with {joints}: {names}\n", counted(chains.len(), "chain", "chains"))
}

/// `None` for no names.
fn list(names: &[String]) -> Option<String> {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    (!names.is_empty()).then(|| format!("{}{more}", Plain(names[..names.len().min(SHOWN)].join(", "))))
}
