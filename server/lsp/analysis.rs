//! The worker that checks the project of each open file again after every change, and publishes what differs.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use ropey::Rope;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, Uri};

use super::diagnostics;
use crate::workspace::{Workspace, project_root};

pub enum Event {
    Edited { uri: Uri, version: i32, text: Rope },
    Closed(Uri),
    DiskChanged,
}

pub struct Analysis {
    client: Client,
    runtime: Handle,
    /// By root.
    projects: BTreeMap<PathBuf, Project>,
    open: HashMap<PathBuf, Document>,
}

struct Project {
    workspace: Workspace,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    must_read_disk: bool,
    must_check: bool,
}

struct Document {
    /// As the client spells it.
    uri: Uri,
    version: i32,
    root: PathBuf,
    /// Set until the workspace has the text.
    pending: Option<Rope>,
}

impl Analysis {
    pub fn new(client: Client, runtime: Handle) -> Self {
        Self { client, runtime, projects: BTreeMap::new(), open: HashMap::new() }
    }

    /// Keystrokes that arrive during a check are taken together by the next one.
    pub fn run(mut self, inbox: &Receiver<Event>) {
        while let Ok(first) = inbox.recv() {
            [first].into_iter().chain(inbox.try_iter()).for_each(|event| self.take(event));
            let stale: Vec<_> =
                self.projects.iter().filter(|(_, it)| it.must_check).map(|(root, _)| root.clone()).collect();
            stale.iter().for_each(|root| self.check(root));
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Edited { uri, version, text } => {
                let Some(path) = file_path(&uri) else { return };
                let root = self.open.get(&path).map_or_else(|| project_root(&path), |it| it.root.clone());
                let project = self.projects.entry(root.clone()).or_insert_with(|| Project {
                    workspace: Workspace::new(root.clone()),
                    published: BTreeMap::new(),
                    must_read_disk: true,
                    must_check: true,
                });
                project.must_check = true;
                self.open.insert(path, Document { uri, version, root, pending: Some(text) });
            }
            Event::Closed(uri) => {
                let Some((path, document)) = file_path(&uri).and_then(|path| self.open.remove_entry(&path)) else {
                    return;
                };
                if let Some(project) = self.projects.get_mut(&document.root) {
                    project.workspace.set_text(&path, None);
                    (project.must_read_disk, project.must_check) = (true, true);
                }
            }
            Event::DiskChanged => {
                self.projects.values_mut().for_each(|it| (it.must_read_disk, it.must_check) = (true, true))
            }
        }
    }

    fn check(&mut self, root: &PathBuf) {
        let Some(project) = self.projects.get_mut(root) else { return };
        let mut edited = Vec::new();
        for (path, document) in self.open.iter_mut().filter(|(_, document)| document.root == *root) {
            if let Some(text) = document.pending.take() {
                project.workspace.set_text(path, Some(text.to_string()));
                edited.push(path.clone());
            }
        }
        if std::mem::take(&mut project.must_read_disk) {
            project.workspace.refresh(&[], &|_, _| {});
        }
        project.must_check = false;

        let checked = project.workspace.check();
        for rule in &checked.outcome.crashed {
            self.runtime.block_on(self.client.log_message(MessageType::ERROR, format!("the rule {rule} crashed")));
        }
        let uri_of =
            |path: &PathBuf| self.open.get(path).map(|it| it.uri.clone()).or_else(|| Uri::from_file_path(path));
        let current = diagnostics::by_file(&project.workspace, &checked, &uri_of);
        let previous = std::mem::replace(&mut project.published, current);
        let mut changed: Vec<_> = previous
            .keys()
            .chain(project.published.keys())
            .filter(|&it| previous.get(it) != project.published.get(it))
            .collect();
        // An edited file always gets an answer, so that the client knows that this version was checked.
        changed.extend(&edited);
        changed.sort_unstable();
        changed.dedup();
        for path in changed {
            let (Some(uri), version) = (uri_of(path), self.open.get(path).map(|it| it.version)) else { continue };
            let diagnostics = project.published.get(path).cloned().unwrap_or_default();
            self.runtime.block_on(self.client.publish_diagnostics(uri, diagnostics, version));
        }
    }
}

fn file_path(uri: &Uri) -> Option<PathBuf> {
    (uri.scheme().as_str() == "file").then(|| uri.to_file_path())?.map(|path| path.into_owned())
}
