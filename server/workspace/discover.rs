//! Where a project starts, and which of its files are its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use runorder_project::File;

const MANIFESTS: [&str; 8] = [
    "package.json",
    "tsconfig.json",
    "deno.json",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
    "build.gradle",
    "build.gradle.kts",
];
const DEPENDENCIES: [&str; 3] = ["node_modules", "bower_components", "jspm_packages"];
/// In a JVM source tree these are ordinary package names.
const VENDORED: [&str; 3] = ["vendor", "third_party", "third-party"];
/// Only beside a manifest: elsewhere they are often source.
const BUILD_OUTPUT: [&str; 5] = ["build", "dist", "out", "target", "coverage"];
const GENERATED: [&str; 4] = [".min.js", ".min.mjs", "-min.js", ".bundle.js"];

/// The outermost folder with a manifest in the repository around `target`, else that repository, else `target`'s folder.
pub fn project_root(target: &Path) -> PathBuf {
    let folder = if target.is_dir() { target } else { target.parent().unwrap_or(target) };
    let repository = repository_of(folder);
    // A stray manifest in the home folder must not pull in every project below it.
    let home = std::env::home_dir();
    let is_inside =
        |it: &&Path| repository.is_none_or(|repository| it.starts_with(repository)) && Some(*it) != home.as_deref();
    let outermost = folder.ancestors().take_while(is_inside).filter(|it| has_manifest(it)).last();
    let above_sources = || folder.ancestors().take_while(is_inside).find(|it| it.ends_with("src"))?.parent();
    outermost
        .or(repository.filter(|it| Some(*it) != home.as_deref()))
        .or_else(above_sources)
        .unwrap_or(folder)
        .to_path_buf()
}

fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

#[derive(Default)]
pub struct Found {
    pub paths: BTreeSet<String>,
    /// Folders that could not be listed, each with the cause.
    pub errors: Vec<(String, String)>,
}

/// The wanted files under `root`. A target that the walk left out was asked for by name, so it is walked too.
pub fn files(root: &Path, targets: &[PathBuf]) -> Found {
    let mut found = Found::default();
    // A lone file in the home folder has neighbours, but the projects below it are not its own.
    let is_vast = root.parent().is_none() || Some(root) == std::env::home_dir().as_deref();
    walk(root, root, (is_vast && targets.iter().all(|it| it != root)).then_some(1), &mut found);
    for target in targets.iter().filter(|target| *target != root) {
        let Some(prefix) = relative(root, target) else { continue };
        if !found.paths.iter().any(|path| Path::new(path).starts_with(&prefix)) {
            walk(root, target, None, &mut found);
        }
    }
    found
}

fn walk(root: &Path, start: &Path, max_depth: Option<usize>, found: &mut Found) {
    // Outside a repository, only the project's own `.gitignore` files count.
    let in_repository = repository_of(root).is_some();
    let mut builder = WalkBuilder::new(start);
    builder
        .max_depth(max_depth)
        .git_global(false)
        .require_git(in_repository)
        .parents(in_repository)
        .filter_entry(is_own);
    for entry in builder.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|it| it.is_file()) => {
                found.paths.extend(relative(root, entry.path()).filter(|path| File::is_wanted(path)));
            }
            Err(ignore::Error::WithPath { path, err }) if err.is_io() => {
                found.errors.extend(relative(root, &path).map(|path| (path, err.to_string())));
            }
            _ => {}
        }
    }
}

fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_str().unwrap_or_default();
    if !entry.file_type().is_some_and(|it| it.is_dir()) {
        return !GENERATED.iter().any(|end| name.ends_with(end));
    }
    let is_package = || entry.path().ancestors().any(|it| it.ends_with("java") || it.ends_with("kotlin"));
    let is_output = || entry.path().parent().is_some_and(has_manifest) && !has_manifest(entry.path());
    !(DEPENDENCIES.contains(&name)
        || VENDORED.contains(&name) && !is_package()
        || BUILD_OUTPUT.contains(&name) && is_output())
}

/// A path from the root, with `/` between folders.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
