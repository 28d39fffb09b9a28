//! Rules about Kotlin coroutines and the threads that they run on.

pub(crate) mod blocking_call;
pub(crate) mod run_blocking_deadlock;
pub(crate) mod run_blocking_in_coroutine;
pub(crate) mod run_blocking_on_event_thread;

use runorder_project::catalogue::jvm::Threads;
use runorder_project::jvm::{Jvm, is_kotlin};
use runorder_project::{Location, Project};
use runorder_syntax::{Node, Span};

use crate::Edit;

/// A path that is written wholly in Java is not reported, so a project with no Kotlin needs no look.
fn with_kotlin<'p, 'a>(project: &'p Project<'a>) -> Option<&'p Jvm<'a>> {
    project.files.roots().any(is_kotlin).then(|| project.jvm())
}

/// What a thread is called, and what it means to hold it.
fn describe(thread: Threads) -> (&'static str, &'static str) {
    match thread {
        Threads::Ui => ("the UI thread", "the screen freezes and input waits until this returns"),
        Threads::Loop => ("an event-loop thread", "every other connection on this thread waits until this returns"),
        Threads::Cpu => {
            ("a thread of `Dispatchers.Default`", "that pool has one thread for each core, and replaces none")
        }
        Threads::Open => ("the caller's thread", "callers of a suspend function expect it to be safe on any thread"),
        _ => ("its thread", "the thread is held, and cancelling the caller does not stop the wait"),
    }
}

/// The edit that imports a name from `kotlinx.coroutines`, unless the file can use it already.
fn import(jvm: &Jvm, place: Node, name: &str) -> Option<Edit> {
    let path = format!("kotlinx.coroutines.{name}");
    if place.outline().imports.iter().any(|it| it.path == path || it.binds.is_none() && it.path == "kotlinx.coroutines")
    {
        return None;
    }
    let text = &jvm.files.get(place.file()).text;
    let header =
        &text[..place.root().body()?.children().find(|it| !text[it.span().range()].starts_with("@file"))?.span().start
            as usize];
    let line_ends = header
        .split_inclusive('\n')
        .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()) + line.len(), line)));
    let last = line_ends
        .filter(|(_, line)| ["import ", "package ", "@file"].iter().any(|start| line.starts_with(start)))
        .last();
    let at = last.map_or(0, |(end, _)| end);
    let newline = jvm.files.get(place.file()).line_end();
    Some(Edit::replace(Location { file: place.file(), span: Span::new(at, at) }, format!("import {path}{newline}")))
}
