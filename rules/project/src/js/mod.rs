//! JavaScript and TypeScript: what an expression may be, who calls a function, and which entry points reach it.

mod apis;
mod calls;
mod entries;
mod file_kinds;
mod members;
mod modules;
mod once;
mod questions;
mod reach;
mod spins;
mod state;
mod values;

use std::cell::OnceCell;
use std::rc::Rc;

use runorder_syntax::{FileId, Kind, Name, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Files;
use crate::index::Index;
use crate::search::DeadEnds;
use crate::solver::{Memo, Solver};
pub use apis::BlockingCall;
pub use file_kinds::{FileKind, Runtime};
use questions::{Answer, Question};
pub use reach::Reach;
pub use spins::Spin;
pub use state::Access;
pub use values::Value;

pub struct Js<'a> {
    pub files: Files<'a>,
    modules: modules::Modules<'a>,
    /// Members and globals, by name.
    index: Index<'a>,
    /// Members that are assigned, by name, and by the class or file if the object is plainly that one.
    assigned: FxHashMap<(Name, Option<Node<'a>>), Vec<Node<'a>>>,
    /// The file that each import leads to, and the imports that lead to each file.
    targets: FxHashMap<Node<'a>, FileId>,
    importers: FxHashMap<FileId, Vec<Node<'a>>>,
    /// Imports of other packages.
    libraries: Vec<Node<'a>>,
    /// For each file, what it assigns to `module.exports`, and its `export *`.
    whole_exports: FxHashMap<FileId, Vec<Node<'a>>>,
    loops: Vec<Node<'a>>,
    /// Each `table[key]` that is called, itself or through a variable.
    called_lookups: Vec<Node<'a>>,
    solver: Solver<Question<'a>, Answer<'a>>,
    worker_files: OnceCell<FxHashSet<FileId>>,
    runtimes: Memo<FileId, Option<Runtime>>,
    dead_ends: DeadEnds<reach::Position<'a>>,
    /// By the address of a catalogue table and a library path.
    matches: Memo<(usize, Name), Rc<[apis::Match]>>,
}

impl<'a> Js<'a> {
    pub(crate) fn new(files: Files<'a>) -> Self {
        let mut js = Self {
            files,
            modules: modules::Modules::new(files),
            index: Index::new(files),
            assigned: FxHashMap::default(),
            targets: FxHashMap::default(),
            importers: FxHashMap::default(),
            libraries: Vec::new(),
            whole_exports: FxHashMap::default(),
            loops: Vec::new(),
            called_lookups: Vec::new(),
            solver: Solver::default(),
            worker_files: OnceCell::new(),
            runtimes: Memo::default(),
            dead_ends: DeadEnds::default(),
            matches: Memo::default(),
        };
        let roots = files.roots().filter(|root| !root.outline().language.is_jvm());
        roots.flat_map(Node::subtree).for_each(|node| js.record(node));
        js
    }

    fn record(&mut self, node: Node<'a>) {
        match node.kind() {
            Kind::Name(name) => self.index.add(name, node),
            Kind::Member(name) => {
                self.index.add(name, node);
                if node.assignment().is_some() {
                    self.assigned
                        .entry((name, node.receiver().and_then(members::plain_holder)))
                        .or_default()
                        .push(node);
                }
            }
            Kind::Import(specifier) => match self.modules.resolve(self.files.path(node), &specifier) {
                Some(target) => {
                    self.targets.insert(node, target);
                    self.importers.entry(target).or_default().push(node);
                }
                None if !specifier.starts_with('.') => self.libraries.push(node),
                None => {}
            },
            Kind::Exports => self.whole_exports.entry(node.file()).or_default().extend(node.assignment()),
            Kind::Reexport => self.whole_exports.entry(node.file()).or_default().push(node),
            Kind::Loop(_) => self.loops.push(node),
            Kind::Call => {
                let callee = node.callee().map(|callee| callee.binding().and_then(Node::value).unwrap_or(callee));
                self.called_lookups.extend(callee.filter(|callee| callee.kind() == Kind::Index));
            }
            _ => {}
        }
    }

    pub fn loops(&self) -> &[Node<'a>] {
        &self.loops
    }

    /// The names that lexical scope binds to a declaration.
    pub fn references(&self, declaration: Node<'a>) -> &[Node<'a>] {
        self.index.references(declaration)
    }

    fn importers(&self, file: FileId) -> &[Node<'a>] {
        self.importers.get(&file).map_or(&[], Vec::as_slice)
    }
}

/// What to call a function in a message.
pub fn function_name(function: Node) -> Option<Name> {
    let holder = || match function.parent()? {
        assignment if matches!(assignment.kind(), Kind::Assign(_)) => assignment.child(0),
        parent => Some(parent).filter(|parent| parent.is_variable() || matches!(parent.kind(), Kind::Named(_))),
    };
    function.name().or_else(|| holder()?.name())
}
