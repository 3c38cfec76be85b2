//! Name patterns from flags, and suggestions when one matches nothing.

use std::collections::{HashMap, HashSet};

use wildmatch::WildMatch;

use crate::error::{Checked, Fault};

const SUGGESTIONS: usize = 5;

/// Things that go by one or more names, such as a mesh with a node name and a mesh name.
pub(crate) struct Named<'a> {
    noun: &'static str,
    names: Vec<Vec<&'a str>>,
}

impl<'a> Named<'a> {
    pub fn new(noun: &'static str, names: impl IntoIterator<Item = Vec<&'a str>>) -> Self {
        Self { noun, names: names.into_iter().collect() }
    }

    /// For each thing, whether any pattern matches it. `*` and `?` are the only special characters,
    /// because brackets and braces are common in joint names.
    pub fn select(&self, flag: &str, patterns: &[String]) -> Checked<Vec<bool>> {
        let mut selected = vec![false; self.names.len()];
        for pattern in patterns {
            for index in self.matching(flag, pattern)? {
                selected[index] = true;
            }
        }
        Ok(selected)
    }

    /// The things that `pattern` matches: at least one.
    pub fn matching(&self, flag: &str, pattern: &str) -> Checked<Vec<usize>> {
        let glob = WildMatch::new(pattern);
        let found: Vec<usize> =
            (0..self.names.len()).filter(|&i| self.names[i].iter().any(|name| glob.matches(name))).collect();
        if found.is_empty() {
            return self.numbered(pattern).map(|only| vec![only]).ok_or_else(|| self.unknown(flag, pattern));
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
    pub fn exactly_one(&self, flag: &str, name: &str) -> Checked<usize> {
        let exact: Vec<usize> = (0..self.names.len()).filter(|&i| self.names[i].contains(&name)).collect();
        match if exact.is_empty() { self.matching(flag, name)? } else { exact }[..] {
            [only] => Ok(only),
            ref several => Err(Fault::new(
                "",
                format!("{flag} '{name}' matches more than one {}: {} of them", self.noun, several.len()),
                "give a name that only one has; of those with one name, the first is NAME#1 and the second NAME#2",
            )),
        }
    }

    pub fn unknown(&self, flag: &str, pattern: &str) -> Fault {
        let near = near_names(pattern, self.names.iter().flatten().copied());
        let fix = if near.is_empty() {
            "`autorig inspect` lists the names".to_owned()
        } else {
            format!("near names are '{}'; `autorig inspect` lists them all", near.join("', '"))
        };
        Fault::new("", format!("{flag} '{pattern}' matches no {}", self.noun), fix)
    }
}

/// The few candidates most like `wanted`, best first.
pub(crate) fn near_names<'a>(wanted: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.replace(['*', '?'], "").to_lowercase();
    let mut scored: Vec<(f64, &str)> = candidates
        .map(|name| {
            let lower = name.to_lowercase();
            (strsim::jaro_winkler(&wanted, &lower) + f64::from(lower.contains(&wanted)), name)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|entry| entry.1);
    scored.into_iter().take(SUGGESTIONS).map(|entry| entry.1).collect()
}

/// The names, with `#2`, `#3` and so on after those that repeat.
pub(crate) fn unique_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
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
