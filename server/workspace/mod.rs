//! A project on disk, with the text of an editor's open files laid over it.

mod discover;

use std::collections::BTreeMap;
use std::io::Read;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;
use runorder_lints::Outcome;
use runorder_project::{File, Files};
use runorder_syntax::{Language, MAX_FILE_BYTES, Refusal};

pub use discover::project_root;

/// Hand-written JavaScript does not average lines this long.
const MINIFIED_LINE_BYTES: usize = 400;
/// How the output of webpack and Emscripten starts.
const BUNDLE_MARKS: [&str; 3] = ["webpackBootstrap", "webpackUniversalModuleDefinition", "var Module = typeof Module"];

pub struct Workspace {
    pub root: PathBuf,
    /// By path from the root.
    entries: BTreeMap<String, Entry>,
}

struct Entry {
    origin: Origin,
    state: State,
}

#[derive(PartialEq)]
enum Origin {
    /// With the size and time that the file had when it was read.
    Disk(Option<(u64, SystemTime)>),
    Editor,
}

enum State {
    Parsed(Arc<File>),
    Generated,
    /// With the cause.
    Refused(String),
}

/// Findings, and the files that their locations refer to.
pub struct Checked {
    pub files: Vec<Arc<File>>,
    pub outcome: Outcome,
}

impl Workspace {
    pub fn new(root: PathBuf) -> Self {
        Self { root, entries: BTreeMap::new() }
    }

    /// Reads the files that are new or changed on disk, and forgets those that are gone. `targets` are read even if
    /// they are ignored. `progress` gets the files done and their total.
    pub fn refresh(&mut self, targets: &[PathBuf], progress: &(dyn Fn(usize, usize) + Sync)) {
        let found = discover::files(&self.root, targets);
        self.entries.retain(|path, entry| entry.origin == Origin::Editor || found.paths.contains(path));
        let done = AtomicUsize::new(0);
        let changed = found.paths.par_iter().filter_map(|path| {
            let entry = self.read_if_changed(path);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, found.paths.len());
            Some((path.clone(), entry?))
        });
        let changed: Vec<_> = changed.collect();
        self.entries.extend(changed);
        let unreadable = |(path, cause)| (path, Entry { origin: Origin::Disk(None), state: State::Refused(cause) });
        self.entries.extend(found.errors.into_iter().map(unreadable));
    }

    fn read_if_changed(&self, path: &str) -> Option<Entry> {
        let full = self.root.join(path);
        let stamp = std::fs::metadata(&full).and_then(|it| Ok((it.len(), it.modified()?))).ok();
        let origin = Origin::Disk(stamp);
        if self.entries.get(path).is_some_and(|entry| entry.origin == origin || entry.origin == Origin::Editor) {
            return None;
        }
        let mut bytes = Vec::with_capacity(stamp.map_or(0, |(size, _)| MAX_FILE_BYTES.min(size as usize)) + 1);
        let state = match std::fs::File::open(&full)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        {
            Ok(size) => parse(path, encoding_rs::UTF_8.decode(&bytes).0.into_owned(), size),
            Err(error) => State::Refused(error.to_string()),
        };
        Some(Entry { origin, state })
    }

    /// Lays an editor's text over a file, or with `None` goes back to the disk at the next refresh.
    pub fn set_text(&mut self, file: &Path, text: Option<String>) {
        let Some(path) = discover::relative(&self.root, file).filter(|path| File::is_wanted(path)) else { return };
        match text {
            Some(text) => {
                let size = text.len();
                let entry = Entry { origin: Origin::Editor, state: parse(&path, text, size) };
                self.entries.insert(path, entry);
            }
            None => _ = self.entries.remove(&path),
        }
    }

    /// The files that could not be used, each with the cause.
    pub fn refused(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|(path, entry)| match &entry.state {
            State::Refused(cause) => Some((path.as_str(), cause.as_str())),
            State::Parsed(file) => Some((path.as_str(), file.settings_error()?)),
            State::Generated => None,
        })
    }

    pub fn check(&self) -> Checked {
        let parsed = self
            .entries
            .values()
            .filter_map(|entry| if let State::Parsed(file) = &entry.state { Some(file.clone()) } else { None });
        let files: Vec<_> = parsed.collect();
        Checked { outcome: runorder_lints::check(Files::new(&files)), files }
    }
}

fn parse(path: &str, text: String, size: usize) -> State {
    if Language::of(Path::new(path)) == Some(Language::JavaScript) && is_generated(&text) {
        return State::Generated;
    }
    if size > MAX_FILE_BYTES {
        return State::Refused(Refusal::TooLarge.to_string());
    }
    // A scope runs on the pool, whose stacks are deep enough.
    match rayon::scope(|_| catch_unwind(|| File::parse(path.to_string(), text))) {
        Ok(Ok(file)) => State::Parsed(Arc::new(file)),
        Ok(Err(cause)) => State::Refused(cause),
        Err(_) => State::Refused("reading it crashed, which is a bug in runorder".into()),
    }
}

fn is_generated(script: &str) -> bool {
    let head = &script[..script.floor_char_boundary(1024)];
    script.len() > MINIFIED_LINE_BYTES * (script.lines().count() + 4)
        || BUNDLE_MARKS.iter().any(|mark| head.contains(mark))
}
