//! What a file is for: serving users, testing, a one-off script or another thread; and which runtime it expects.

use runorder_syntax::{FileId, Kind, Node};
use rustc_hash::FxHashSet;

use super::Js;
use super::modules::strings;
use crate::catalogue::js::Does;
use crate::catalogue::{catalogue, matches_any};
use crate::paths;
use crate::search::Search;

/// Sorted so that, of the kinds that import a file, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    Test,
    Worker,
    Script,
    Application,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Node,
    Browser,
}

impl<'a> Js<'a> {
    /// A file that only tests, workers or scripts import is one of them.
    pub fn file_kind(&self, node: Node<'a>) -> FileKind {
        let mut kinds = Vec::new();
        Search::all(node.root(), |&root| {
            let importers = self.importers(root.file());
            let kind = self
                .own_kind(root)
                .or((importers.is_empty() || self.is_started(root)).then_some(FileKind::Application));
            kinds.extend(kind);
            let is_settled = kind.is_some() || kinds.contains(&FileKind::Application);
            importers.iter().filter(move |_| !is_settled).map(|import| import.root())
        });
        kinds.into_iter().max().unwrap_or(FileKind::Application)
    }

    pub(super) fn own_kind(&self, root: Node<'a>) -> Option<FileKind> {
        let (kinds, path) = (&catalogue().js.files, self.files.path(root));
        if self.has_test_path(root) {
            Some(FileKind::Test)
        } else if matches_any(&kinds.workers, path) || self.worker_files().contains(&root.file()) {
            Some(FileKind::Worker)
        } else {
            let is_script = root.outline().has_shebang || matches_any(&kinds.scripts, path);
            (is_script || self.is_in_manifest(root, |manifest| strings(&manifest["bin"]))).then_some(FileKind::Script)
        }
    }

    pub(super) fn has_test_path(&self, node: Node) -> bool {
        matches_any(&catalogue().js.files.tests, self.files.path(node))
    }

    /// Whether the package runs or offers this file, so that importers in the project are not the only ones.
    fn is_started(&self, root: Node<'a>) -> bool {
        self.is_in_manifest(root, |manifest| {
            let commands = strings(&manifest["scripts"]["start"]).into_iter().flat_map(str::split_whitespace);
            commands.chain(strings(&manifest["main"])).chain(strings(&manifest["exports"])).collect()
        })
    }

    fn is_in_manifest(&self, root: Node<'a>, named: impl Fn(&serde_json::Value) -> Vec<&str>) -> bool {
        self.modules.manifest(self.files.path(root)).is_some_and(|(folder, manifest)| {
            named(manifest).into_iter().any(|target| self.modules.entry(folder, target) == Some(root.file()))
        })
    }

    fn worker_files(&self) -> &FxHashSet<FileId> {
        self.worker_files.get_or_init(|| {
            // A file that also asks `isMainThread` runs on both threads.
            let is_shared = |file| self.index.mentions("isMainThread").iter().any(|name| name.file() == file);
            let with_port =
                self.index.mentions("parentPort").iter().map(|name| name.file()).filter(|&file| !is_shared(file));
            let starts = self.calls_in(&catalogue().js.effect, |effect| effect.does == Does::StartWorker);
            let started = starts.into_iter().filter_map(|start| {
                let parts: Vec<_> =
                    start.argument(0)?.subtree().filter_map(|part| self.constant(part)?.text()).collect();
                let from = self.files.path(start);
                let relative = format!("./{}", parts.join("/"));
                paths::ancestors(from).find_map(|folder| self.modules.resolve(&paths::join(folder, "_"), &relative))
            });
            with_port.chain(started).collect()
        })
    }

    /// Whether components in this file are rendered ahead of time or on a server, and not in a page.
    pub(super) fn is_prerendered(&self, node: Node<'a>) -> bool {
        let (kinds, path) = (&catalogue().js.files, self.files.path(node));
        let depends = self.modules.manifest(path).is_some_and(|(_, manifest)| {
            let lists = [&manifest["dependencies"], &manifest["devDependencies"]];
            kinds.prerendering_packages.iter().any(|name| lists.iter().any(|list| list.get(name).is_some()))
        });
        let exports = |name: &String| self.assigned.contains_key(&(name.into(), Some(node.root())));
        (depends || kinds.prerendering_exports.iter().any(exports) || matches_any(&kinds.prerendered, path))
            && !has_directive(node.root(), "use client")
    }

    /// The runtime that a file's imports and globals point to.
    pub fn runtime(&self, node: Node<'a>) -> Option<Runtime> {
        let kinds = &catalogue().js.files;
        let sign = |node: Node| match node.kind() {
            Kind::Import(module) if matches_any(&kinds.node_modules, &module) => Some(Runtime::Node),
            Kind::Name(global) if matches_any(&kinds.node_globals, &global) => Some(Runtime::Node),
            Kind::Name(global) if matches_any(&kinds.browser_globals, &global) => Some(Runtime::Browser),
            _ => None,
        };
        self.runtimes.get(node.file(), || node.root().subtree().find_map(sign))
    }
}

/// Whether a function or file starts with a string such as `'use server'`.
pub(super) fn has_directive(function: Node, directive: &str) -> bool {
    function.body().is_some_and(|body| body.children().map_while(Node::text).any(|text| text == directive))
}
