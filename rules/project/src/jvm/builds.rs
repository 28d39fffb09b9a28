//! The modules of Maven and Gradle projects, read from their build files without running them.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use runorder_syntax::manifests::{Coordinate, Pom};

use crate::search::Search;
use crate::{Content, Files, paths};

pub struct Builds<'a> {
    files: Files<'a>,
    /// By folder. Code outside every module belongs to one at the root.
    modules: BTreeMap<&'a str, Module<'a>>,
}

#[derive(Default)]
struct Module<'a> {
    pom: Option<&'a Pom>,
    /// The lines of its Gradle scripts, properties and version catalogs, without comments.
    lines: Vec<&'a str>,
    /// Those of `lines` that are in `build.gradle`.
    script: Vec<&'a str>,
    /// What it and the modules around it depend on and import, with every separator as a dot.
    libraries: OnceCell<Vec<String>>,
}

/// Major and minor.
pub type Version = (u32, u32);

impl<'a> Builds<'a> {
    pub(super) fn new(files: Files<'a>) -> Self {
        let mut modules = BTreeMap::from([("", Module::default())]);
        for (_, file) in files.iter() {
            let folder = paths::folder(&file.path);
            match &file.content {
                Content::Pom(pom) => modules.entry(folder).or_default().pom = Some(pom),
                Content::Gradle => {
                    let is_catalog = file.path.ends_with(".toml") && paths::file_name(folder) == "gradle";
                    let module = modules.entry(if is_catalog { paths::folder(folder) } else { folder }).or_default();
                    let lines = file.text.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*', '#']));
                    module.lines.extend(lines.clone());
                    if paths::file_name(&file.path).starts_with("build.") {
                        module
                            .script
                            .extend(lines.filter(|line| !line.starts_with("test") && !line.contains("exclude")));
                    }
                }
                _ => {}
            }
        }
        Self { files, modules }
    }

    /// The folder of the module that holds a file.
    pub fn module_of(&self, path: &str) -> &'a str {
        paths::ancestors(path).find_map(|folder| Some(*self.modules.get_key_value(folder)?.0)).unwrap_or_default()
    }

    /// A module and the project's modules that it depends on, nearest first.
    pub fn closure(&self, module: &'a str) -> Vec<&'a str> {
        Search::all(module, |&module| self.dependencies(module))
    }

    fn dependencies(&self, module: &'a str) -> Vec<&'a str> {
        let by_artifact = |wanted: &Coordinate| {
            let named = self.modules.iter().filter(|(_, it)| it.pom.is_some_and(|pom| pom.artifact == wanted.artifact));
            named.map(|(folder, _)| *folder).max_by_key(|folder| paths::closeness(folder, module))
        };
        let maven = self.poms(module).into_iter().flat_map(|pom| &pom.dependencies).filter_map(by_artifact);
        let gradle = self.modules[module].script.iter().filter_map(|line| self.gradle_project(line, module));
        maven.chain(gradle).collect()
    }

    /// The module in `project(":a:b")` or `projects.a.b`.
    fn gradle_project(&self, line: &str, from: &str) -> Option<&'a str> {
        let quoted = || line.split_once("project(")?.1.split(['"', '\'']).nth(1);
        let typed = || line.split_once("projects.")?.1.split(|it: char| !it.is_alphanumeric() && it != '.').next();
        let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        let path = quoted().or_else(typed)?;
        let (whole, last) = (letters(path), letters(path.rsplit([':', '.']).next()?));
        let others = || self.modules.keys().copied().filter(|folder| *folder != from && !folder.is_empty());
        let is_whole = |folder: &&str| paths::ancestors(folder).any(|root| letters(&folder[root.len()..]) == whole);
        let nearest = |found: Vec<&'a str>| found.into_iter().max_by_key(|folder| paths::closeness(folder, from));
        nearest(others().filter(is_whole).collect())
            .or_else(|| nearest(others().filter(|it| letters(paths::file_name(it)) == last).collect()))
    }

    /// A module's pom and its parents in the project.
    fn poms(&self, module: &str) -> Vec<&'a Pom> {
        let parent = |pom: &&'a Pom| {
            let wanted = &pom.parent.as_ref()?.artifact;
            let named = self.modules.iter().filter(|(_, it)| it.pom.is_some_and(|pom| pom.artifact == *wanted));
            named.max_by_key(|(folder, _)| paths::closeness(folder, module))?.1.pom
        };
        std::iter::successors(self.modules[module].pom, parent).take(self.modules.len()).collect()
    }

    /// A module and those in the folders above it.
    fn enclosing(&self, module: &str) -> impl Iterator<Item = &Module<'a>> {
        let above = paths::ancestors(module).filter(move |_| !module.is_empty());
        [module].into_iter().chain(above).filter_map(|folder| self.modules.get(folder))
    }

    /// Whether the code at `path` is built with one of these libraries, going by its module or else by those that use it.
    pub fn uses(&self, path: &str, libraries: &[String]) -> bool {
        let module = self.module_of(path);
        let names = self.modules[module].libraries.get_or_init(|| {
            let users = self.modules.keys().filter(|user| self.closure(user).contains(&module));
            let mut related: Vec<_> = users.flat_map(|user| self.closure(user)).collect();
            related.sort_unstable();
            related.dedup();
            related
                .into_iter()
                .flat_map(|module| self.libraries(module))
                .map(|name| format!(".{}.", dotted(name)))
                .collect()
        });
        libraries
            .iter()
            .map(|library| format!(".{library}."))
            .any(|library| names.iter().any(|name| name.contains(&library)))
    }

    fn libraries(&self, module: &'a str) -> Vec<&'a str> {
        let artifacts = self.poms(module).into_iter().flat_map(|pom| &pom.dependencies).map(|it| it.artifact.as_str());
        let shares = |it: &&Module| {
            it.script.iter().any(|line| line.starts_with("subprojects") || line.starts_with("allprojects"))
        };
        let scripts = self
            .enclosing(module)
            .skip(1)
            .filter(shares)
            .chain([&self.modules[module]])
            .flat_map(|it| it.script.iter().copied());
        let sources = self
            .files
            .iter()
            .filter(|(_, file)| self.module_of(&file.path) == module)
            .filter_map(|(_, file)| file.outline());
        let imports = sources
            .flat_map(|outline| &outline.imports)
            .map(|import| import.path.as_str())
            .filter(|it| it.starts_with("io.ktor"));
        artifacts.chain(scripts).chain(imports).collect()
    }

    pub fn boot_version(&self, module: &str) -> Option<Version> {
        let poms = self.poms(module);
        let coordinates = poms.iter().flat_map(|pom| pom.parent.iter().chain(&pom.managed).chain(&pom.dependencies));
        let mut boot = coordinates.filter(|it| it.group == "org.springframework.boot");
        let names_boot = |line: &&&str| {
            let key = line
                .split(['=', ':'])
                .next()
                .unwrap_or_default()
                .to_lowercase()
                .replace(['-', '_', '.', '"', '\''], "");
            line.contains("org.springframework.boot")
                || ["springboot", "springbootversion"].iter().any(|it| key.trim_end().ends_with(it))
        };
        boot.find_map(|it| version_in(expand(&it.version, &poms))).or_else(|| {
            self.enclosing(module).flat_map(|it| &it.lines).filter(names_boot).find_map(|line| version_in(line))
        })
    }

    pub fn java_version(&self, module: &str) -> Option<u32> {
        let poms = self.poms(module);
        let keys = ["java.version", "maven.compiler.release", "maven.compiler.target"];
        let from_pom = keys
            .iter()
            .find_map(|key| poms.iter().find_map(|pom| pom.properties.get(*key)))
            .map(|it| expand(it, &poms));
        let markers = ["JavaLanguageVersion.of", "jvmToolchain", "sourceCompatibility", "targetCompatibility"];
        let mut lines = self.enclosing(module).flat_map(|it| &it.lines);
        let text =
            from_pom.or_else(|| lines.find_map(|line| markers.iter().find_map(|it| Some(line.split_once(it)?.1))))?;
        text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).find(|&number| number > 1)
    }
}

fn dotted(text: &str) -> String {
    text.chars().map(|it| if it.is_alphanumeric() { it } else { '.' }).collect()
}

/// Replaces a value that is one `${property}`.
fn expand<'p>(value: &'p str, poms: &[&'p Pom]) -> &'p str {
    let key = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    key.and_then(|key| poms.iter().find_map(|pom| pom.properties.get(key))).map_or(value, String::as_str)
}

fn version_in(text: &str) -> Option<Version> {
    text.split(|it: char| !it.is_ascii_digit() && it != '.').find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        Some((numbers.next()??, numbers.next()??))
    })
}
