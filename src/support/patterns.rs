//! Name patterns from flags, and suggestions when one matches nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use wildmatch::WildMatch;

use super::error::{Checked, Fault};
use super::setting::Setting;

/// How many near names a message offers.
const SUGGESTIONS: usize = 5;
/// The most names that a message lists in full. That is enough for the shapes of a face.
const MOST_LISTED: usize = 64;

/// Things that go by one or more names, such as a mesh with a node name and a mesh name.
pub struct Named<'a> {
    noun: &'static str,
    names: Vec<Vec<&'a str>>,
}

impl<'a> Named<'a> {
    pub fn new(noun: &'static str, names: impl IntoIterator<Item = Vec<&'a str>>) -> Self {
        Self { noun, names: names.into_iter().collect() }
    }

    /// For each thing, whether any pattern matches it. `*` and `?` are the only special characters,
    /// because brackets and braces are common in joint names.
    pub fn select(&self, setting: Setting, patterns: &[String]) -> Checked<Vec<bool>> {
        let mut selected = vec![false; self.names.len()];
        for pattern in patterns {
            for index in self.matching(setting, pattern)? {
                selected[index] = true;
            }
        }
        Ok(selected)
    }

    /// The things that `pattern` matches: at least one.
    pub fn matching(&self, setting: Setting, pattern: &str) -> Checked<Vec<usize>> {
        let glob = WildMatch::new(pattern);
        let found: Vec<usize> =
            (0..self.names.len()).filter(|&i| self.names[i].iter().any(|name| glob.matches(name))).collect();
        if found.is_empty() {
            return self
                .numbered(pattern)
                .map(|only| vec![only])
                .ok_or_else(|| self.unknown(setting, pattern).due_to(setting));
        }
        Ok(found)
    }

    /// `Arm#2` is the second thing named `Arm`, as in exports.
    fn numbered(&self, pattern: &str) -> Option<usize> {
        let (name, number) = pattern.rsplit_once('#')?;
        let mut namesakes = (0..self.names.len()).filter(|&i| self.names[i].first() == Some(&name));
        namesakes.nth(number.parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// Clears the things that `opposite` names in full and `own` only by a wildcard: the more exact order wins.
    pub fn overrule<T: Default>(&self, orders: &mut [T], own: &[String], opposite: &[String]) {
        let named_in_full = |patterns: &[String]| -> HashSet<usize> {
            let by_name = (0..self.names.len())
                .filter(|&i| patterns.iter().any(|pattern| self.names[i].contains(&pattern.as_str())));
            by_name.chain(patterns.iter().filter_map(|pattern| self.numbered(pattern))).collect()
        };
        named_in_full(opposite).difference(&named_in_full(own)).for_each(|&i| orders[i] = T::default());
    }

    /// The one thing with this very name or, failing that, the one that it matches as a pattern.
    pub fn exactly_one(&self, setting: Setting, name: &str) -> Checked<usize> {
        let exact: Vec<usize> = (0..self.names.len()).filter(|&i| self.names[i].contains(&name)).collect();
        match if exact.is_empty() { self.matching(setting, name)? } else { exact }[..] {
            [only] => Ok(only),
            ref several => Err(Fault::of(
                setting,
                format!("'{name}' matches more than one {}: {} of them", self.noun, several.len()),
                "give a name that only one has; of those with one name, the first is NAME#1 and the second NAME#2",
            )),
        }
    }

    /// The thing whose first name this is. Spreadsheets add and drop spaces around a name, so those count only
    /// where they tell two things apart.
    pub fn lookup(&self) -> impl Fn(&str) -> Checked<usize> {
        let mut exact: HashMap<&str, usize> = HashMap::new();
        let mut trimmed: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, name) in self.names.iter().enumerate().filter_map(|(index, names)| Some((index, *names.first()?))) {
            exact.insert(name, index);
            trimmed.entry(name.trim()).or_default().push(index);
        }
        move |name| match (exact.get(name), trimmed.get(name.trim()).map(Vec::as_slice)) {
            (Some(&found), _) | (_, Some(&[found])) => Ok(found),
            (_, Some(_)) => {
                let cause = format!("'{name}' could be more than one {}, whose names differ only by spaces", self.noun);
                Err(Fault::new("", cause, "write the name with just its own spaces, in quotes"))
            }
            _ => Err(self.unknown("the name", name)),
        }
    }

    /// `subject` says where the name comes from.
    pub fn unknown(&self, subject: impl Display, pattern: &str) -> Fault {
        let near = near_names(pattern, self.names.iter().flatten().copied());
        let is_inspected = ["joint", "mesh"].iter().any(|noun| self.noun.contains(noun));
        let all: BTreeSet<&str> = self.names.iter().filter_map(|names| names.first().copied()).collect();
        let fix = match (near.is_empty(), is_inspected) {
            (true, _) => format!("leave it out, as there is no {} with a name", self.noun),
            (false, true) => format!("near names are '{}'; `autorig inspect` lists them all", near.join("', '")),
            (false, false) if (SUGGESTIONS + 1..=MOST_LISTED).contains(&all.len()) => {
                format!("near names are '{}'; all are '{}'", near.join("', '"), Vec::from_iter(all).join("', '"))
            }
            (false, false) => format!("near names are '{}'", near.join("', '")),
        };
        Fault::new("", format!("{subject} '{pattern}' matches no {}", self.noun), fix)
    }
}

/// The few candidates most like a mistyped name, best first. Case and wildcards do not count, and `_` is like `-`.
pub fn near_names<'a>(wanted: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let wanted = plain(&wanted.replace(['*', '?'], ""));
    let mut scored: Vec<(f64, &str)> = candidates
        .map(|name| {
            let lower = plain(name);
            (strsim::jaro_winkler(&wanted, &lower) + f64::from(lower.contains(&wanted)), name)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|entry| entry.1);
    scored.into_iter().take(SUGGESTIONS).map(|entry| entry.1).collect()
}

/// The names, with `#2`, `#3` and so on after those that repeat.
pub fn unique_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let unique = |name: &str| {
        let mut name = name.to_owned();
        while let Some(count) = uses.get_mut(&name) {
            *count += 1;
            name = format!("{name}#{count}");
        }
        uses.insert(name.clone(), 1);
        name
    };
    names.map(unique).collect()
}
