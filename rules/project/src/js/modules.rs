//! Finds the project file that an import names. Nothing needs to be installed or built.

use runorder_syntax::FileId;
use runorder_syntax::manifests::TsConfig;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::{Content, Files, paths};

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "d.ts"];
/// A package's entry points name files that a build makes from `src`.
const BUILD_FOLDERS: [&str; 5] = ["dist", "lib", "build", "out", "esm"];
const MAX_EXTENDS: usize = 16;

pub(super) struct Modules<'a> {
    files: Files<'a>,
    code: FxHashMap<&'a str, FileId>,
    /// Each `package.json`, by its folder.
    manifests: FxHashMap<&'a str, &'a Value>,
    /// The folder of each named package.
    packages: FxHashMap<&'a str, &'a str>,
    /// By the folder of their tsconfig.
    aliases: FxHashMap<&'a str, Vec<Alias>>,
}

/// A specifier pattern, and paths from the root. Both may hold one `*`.
struct Alias {
    pattern: String,
    targets: Vec<String>,
}

impl<'a> Modules<'a> {
    pub fn new(files: Files<'a>) -> Self {
        let (code, manifests, packages, aliases) = Default::default();
        let mut modules = Self { files, code, manifests, packages, aliases };
        for (id, file) in files.iter() {
            match &file.content {
                Content::Code(outline) if !outline.language.is_jvm() => _ = modules.code.insert(&file.path, id),
                Content::Package(manifest) => {
                    modules.manifests.insert(paths::folder(&file.path), manifest);
                    modules.packages.extend(manifest["name"].as_str().map(|name| (name, paths::folder(&file.path))));
                }
                _ => {}
            }
        }
        for (_, file) in files.iter() {
            if let Content::TsConfig(config) = &file.content {
                let found = modules.aliases_of(paths::folder(&file.path), config);
                modules.aliases.entry(paths::folder(&file.path)).or_default().extend(found);
            }
        }
        // As in TypeScript, the longest prefix wins.
        let prefix_length = |alias: &Alias| alias.pattern.find('*').unwrap_or(usize::MAX);
        modules.aliases.values_mut().for_each(|all| all.sort_by_key(|alias| std::cmp::Reverse(prefix_length(alias))));
        modules
    }

    pub fn resolve(&self, from: &str, specifier: &str) -> Option<FileId> {
        if specifier.starts_with('.') {
            return self.file_or_folder(&paths::join(paths::folder(from), specifier));
        }
        let aliases = paths::ancestors(from).filter_map(|folder| self.aliases.get(folder)).flatten();
        let mut aliased = aliases.filter_map(|alias| Some((alias, capture(&alias.pattern, specifier)?)));
        aliased
            .find_map(|(alias, star)| alias.targets.iter().find_map(|to| self.file_or_folder(&to.replace('*', star))))
            .or_else(|| self.in_package(from, specifier))
    }

    /// The nearest `package.json` above a file, and its folder.
    pub fn manifest<'p>(&self, path: &'p str) -> Option<(&'p str, &'a Value)> {
        paths::ancestors(path).find_map(|folder| Some((folder, *self.manifests.get(folder)?)))
    }

    /// The source of a file that a `package.json` names.
    pub fn entry(&self, folder: &str, target: &str) -> Option<FileId> {
        let target = paths::join("", target);
        let built = target.split_once('/').filter(|(first, _)| BUILD_FOLDERS.contains(first));
        let source = built.and_then(|(_, rest)| self.file(&paths::join(folder, &format!("src/{rest}"))));
        source.or_else(|| self.file(&paths::join(folder, &target)))
    }

    fn in_package(&self, from: &str, specifier: &str) -> Option<FileId> {
        if specifier.starts_with('#') {
            let (folder, manifest) = self.manifest(from)?;
            return self.mapped(folder, &manifest["imports"], specifier);
        }
        let name_end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let (name, rest) = specifier.split_at(name_end.map_or(specifier.len(), |(at, _)| at));
        let folder = self.packages.get(name)?;
        self.mapped(folder, &self.manifests[folder]["exports"], &format!(".{rest}")).or_else(|| match rest {
            "" => self.file_or_folder(folder),
            _ => self.entry(folder, rest).or_else(|| self.entry(folder, &format!("src{rest}"))),
        })
    }

    /// Looks a key up in `exports` or `imports`. Every condition leads to a build of the same source, so any will do.
    fn mapped(&self, folder: &str, map: &Value, key: &str) -> Option<FileId> {
        let any = |value, star| strings(value).into_iter().find_map(|to| self.entry(folder, &to.replace('*', star)));
        match map.as_object().filter(|map| map.keys().any(|key| key.starts_with(['.', '#']))) {
            Some(map) => map.iter().rev().find_map(|(pattern, value)| any(value, capture(pattern, key)?)),
            None => any(map, "").filter(|_| key == "."),
        }
    }

    fn file_or_folder(&self, path: &str) -> Option<FileId> {
        self.file(path).or_else(|| {
            let manifest = self.manifests.get(path)?;
            let entries = ["source", "module", "main"].into_iter().filter_map(|field| manifest[field].as_str());
            entries.chain(["src"]).find_map(|target| self.entry(path, target))
        })
    }

    fn file(&self, path: &str) -> Option<FileId> {
        let with_extension = |stem: &str| {
            let mut candidate = String::with_capacity(stem.len() + 5);
            EXTENSIONS.iter().find_map(|extension| {
                candidate.clear();
                candidate.extend([stem, ".", extension]);
                self.code.get(candidate.as_str())
            })
        };
        // TypeScript imports `a.ts` as `a.js`.
        let compiled = || path.rsplit_once('.').filter(|(_, extension)| EXTENSIONS.contains(extension));
        let found = self.code.get(path).or_else(|| with_extension(path));
        let found = found.or_else(|| with_extension(compiled()?.0.trim_end_matches(".d")));
        found.or_else(|| with_extension(&paths::join(path, "index"))).copied()
    }

    fn aliases_of(&self, folder: &'a str, config: &'a TsConfig) -> Vec<Alias> {
        let mut chain = vec![(folder, config)];
        for position in 0..MAX_EXTENDS {
            let Some(&(folder, config)) = chain.get(position) else { break };
            chain.extend(strings(&config.extends).into_iter().rev().filter_map(|base| self.tsconfig(folder, base)));
        }
        let base_url =
            chain.iter().find_map(|(at, config)| Some(paths::join(at, config.compiler_options.base_url.as_ref()?)));
        let mut aliases = Vec::new();
        if let Some((at, map)) =
            chain.iter().find_map(|(at, config)| Some((at, config.compiler_options.paths.as_ref()?)))
        {
            let from_root = |target: &String| paths::join(base_url.as_deref().unwrap_or(at), target);
            let alias = |(pattern, to): (&String, &Vec<_>)| Alias {
                pattern: pattern.clone(),
                targets: to.iter().map(from_root).collect(),
            };
            aliases.extend(map.iter().map(alias));
        }
        aliases.extend(base_url.map(|base| Alias { pattern: "*".into(), targets: vec![paths::join(&base, "*")] }));
        aliases
    }

    fn tsconfig(&self, folder: &str, extends: &str) -> Option<(&'a str, &'a TsConfig)> {
        let path = paths::join(folder, extends);
        let file = self.files.get(self.files.find(&path).or_else(|| self.files.find(&format!("{path}.json")))?);
        if let Content::TsConfig(config) = &file.content { Some((paths::folder(&file.path), config)) } else { None }
    }
}

/// What the pattern's `*` stands for in `text`, if it fits.
fn capture<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    match pattern.split_once('*') {
        Some((before, after)) => text.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == text).then_some(""),
    }
}

/// Every string in a JSON value.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
