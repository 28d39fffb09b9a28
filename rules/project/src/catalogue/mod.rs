//! Knowledge about libraries and frameworks. It is data, in `catalogue/*.toml`; this module gives it types.

pub mod js;
pub mod jvm;

use std::sync::LazyLock;

use fast_glob::glob_match;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};

pub struct Catalogue {
    pub js: LazyLock<js::Catalogue>,
    pub jvm: LazyLock<jvm::Catalogue>,
}

pub fn catalogue() -> &'static Catalogue {
    static CATALOGUE: Catalogue = Catalogue {
        js: LazyLock::new(|| parse(include_str!("../../catalogue/javascript.toml"))),
        jvm: LazyLock::new(|| parse(include_str!("../../catalogue/jvm.toml"))),
    };
    &CATALOGUE
}

fn parse<T: for<'de> Deserialize<'de>>(text: &str) -> T {
    toml::from_str(text).unwrap_or_else(|error| panic!("the built-in catalogue is malformed: {error}"))
}

pub fn matches_any(globs: &[String], text: &str) -> bool {
    globs.iter().any(|glob| glob_match(glob, text))
}

/// Facts about the members `names` of the modules, packages or types `on`. Both are globs.
#[derive(Debug, Deserialize)]
pub struct Entry<T> {
    /// Empty for any receiver, even an unknown one.
    #[serde(default)]
    pub on: Vec<String>,
    pub names: Vec<String>,
    #[serde(flatten)]
    pub facts: T,
}

impl<T> Entry<T> {
    pub fn is_on(&self, mut owners: impl Iterator<Item = impl AsRef<str>>) -> bool {
        self.on.is_empty() || owners.any(|owner| matches_any(&self.on, owner.as_ref()))
    }
}

/// Entries in the order written, which is their priority, with an index by name.
#[derive(Debug)]
pub struct Table<T> {
    entries: Vec<Entry<T>>,
    exact: FxHashMap<String, Vec<usize>>,
    globs: Vec<(String, usize)>,
}

impl<T> Table<T> {
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Entry<T>> {
        self.positions(name).into_iter().map(|position| self.at(position))
    }

    pub(crate) fn positions(&self, name: &str) -> Vec<usize> {
        let mut positions = self.exact.get(name).cloned().unwrap_or_default();
        positions.extend(self.globs.iter().filter(|(glob, _)| glob_match(glob, name)).map(|(_, position)| position));
        positions.sort_unstable();
        positions
    }

    /// The positions of the entries that spell this name out and have no `on`.
    pub(crate) fn on_any_receiver(&self, name: &str) -> impl Iterator<Item = usize> {
        self.exact.get(name).into_iter().flatten().copied().filter(|&position| self.at(position).on.is_empty())
    }

    pub(crate) fn at(&self, position: usize) -> &Entry<T> {
        &self.entries[position]
    }

    /// The names that the wanted entries spell out.
    pub(crate) fn names(&self, is_wanted: impl Fn(&T) -> bool) -> impl Iterator<Item = &str> {
        let wanted =
            self.exact.iter().filter(move |(_, positions)| positions.iter().any(|&at| is_wanted(&self.at(at).facts)));
        wanted.map(|(name, _)| name.as_str())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<T>> {
        self.entries.iter()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<Entry<T>>::deserialize(deserializer)?;
        let (mut exact, mut globs) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (position, entry) in entries.iter().enumerate() {
            for name in entry.names.iter().flat_map(|name| expand_braces(name)) {
                if name.contains(['*', '[']) {
                    globs.push((name, position))
                } else {
                    exact.entry(name).or_default().push(position)
                }
            }
        }
        Ok(Self { entries, exact, globs })
    }
}

/// `{a,b}c` is `ac` and `bc`, so that most names can be looked up and need no matching.
fn expand_braces(glob: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![glob.to_string()];
    };
    choices.split(',').flat_map(|choice| expand_braces(&[before, choice, after].concat())).collect()
}
