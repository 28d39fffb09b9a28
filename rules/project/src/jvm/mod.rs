//! Kotlin and Java, resolved together: types, calls, and the threads that run each piece of code.

mod apis;
mod blocking;
pub mod builds;
mod callers;
mod calls;
mod conditions;
mod contexts;
mod dispatchers;
mod edges;
mod entries;
mod flows;
mod hierarchy;
mod inference;
mod injection;
mod links;
mod names;
mod origins;
mod overloads;
mod types;
mod waits;

use std::cell::OnceCell;
use std::rc::Rc;

use runorder_syntax::{ClassRole, Kind, Language, Name, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Frames;
use crate::index::Index;
use crate::search::DeadEnds;
use crate::solver::Memo;
use crate::{Files, paths};
pub use blocking::BlockingCall;
pub use calls::Callee;
pub use contexts::Context;
pub use dispatchers::Thread;
pub use types::{Of, Type};
pub use waits::{Need, Wait};

pub struct Jvm<'a> {
    pub files: Files<'a>,
    /// Names, members, references, types and annotations, by their simple name.
    index: Index<'a>,
    /// Top-level declarations, by package and name.
    top_level: FxHashMap<(Name, Name), Vec<Node<'a>>>,
    /// The classes through which Java calls top-level Kotlin functions, by package and name.
    facades: FxHashSet<(Name, Name)>,
    /// By the block that declares them.
    local_classes: FxHashMap<(Node<'a>, Name), Node<'a>>,
    /// The names under which a name is imported.
    aliases: FxHashMap<Name, Vec<Name>>,
    builds: OnceCell<builds::Builds<'a>>,

    resolved: Memo<Node<'a>, Rc<names::Resolved<'a>>>,
    types: Memo<Node<'a>, Option<Type<'a>>>,
    receivers: Memo<Node<'a>, Option<Type<'a>>>,
    lineages: Memo<Of<'a>, Rc<[Type<'a>]>>,
    member_tables: Memo<Node<'a>, Rc<FxHashMap<Name, Vec<Node<'a>>>>>,
    subclasses: Memo<Node<'a>, Rc<[Node<'a>]>>,
    targets: Memo<Node<'a>, Rc<[Node<'a>]>>,
    mentions: Memo<Node<'a>, Rc<[Node<'a>]>>,
    origins: Memo<(Node<'a>, Frames<'a>), Option<(Node<'a>, Frames<'a>)>>,
    edges: Memo<(Node<'a>, Frames<'a>), Rc<[edges::Edge<'a>]>>,
    contexts: Memo<Node<'a>, Rc<[Context<'a>]>>,
    conditions: Memo<Node<'a>, conditions::Conditions>,
    dead_ends: DeadEnds<contexts::Position<'a>>,
}

impl<'a> Jvm<'a> {
    pub(crate) fn new(files: Files<'a>) -> Self {
        let mut jvm = Self {
            files,
            index: Index::new(files),
            top_level: FxHashMap::default(),
            facades: FxHashSet::default(),
            local_classes: FxHashMap::default(),
            aliases: FxHashMap::default(),
            builds: OnceCell::new(),
            resolved: Memo::default(),
            types: Memo::default(),
            receivers: Memo::default(),
            lineages: Memo::default(),
            member_tables: Memo::default(),
            subclasses: Memo::default(),
            targets: Memo::default(),
            mentions: Memo::default(),
            origins: Memo::default(),
            edges: Memo::default(),
            contexts: Memo::default(),
            conditions: Memo::default(),
            dead_ends: DeadEnds::default(),
        };
        files.roots().filter(|root| root.outline().language.is_jvm()).for_each(|root| jvm.record(root));
        jvm
    }

    fn record(&mut self, root: Node<'a>) {
        let outline = root.outline();
        for declaration in root.body().into_iter().flat_map(Node::children).filter(|node| node.is_declaration()) {
            self.top_level
                .entry((outline.package, declaration.name().unwrap_or_default()))
                .or_default()
                .push(declaration);
        }
        for node in root.subtree() {
            match node.kind() {
                Kind::Name(name) | Kind::Member(name) | Kind::Reference(name) => self.index.add(name, node),
                Kind::Type(name) | Kind::Annotation(name) if !name.contains('.') => self.index.add(name, node),
                Kind::Type(_) | Kind::Annotation(_) => self.index.add(Name::from(node.simple_name()), node),
                Kind::Class { name, .. } => {
                    let block =
                        node.parent().filter(|parent| parent.kind() == Kind::Block && parent.parent() != Some(root));
                    self.local_classes.extend(block.map(|block| ((block, name), node)));
                }
                // A Kotlin local hides a function of the same name only if it can be called.
                Kind::Local(_) if node.called().is_some() => self.index.add(node.name().unwrap_or_default(), node),
                _ => {}
            }
        }
        if is_kotlin(root) {
            self.facades.insert((outline.package, self.facade_name(root)));
            for (import, alias) in outline.imports.iter().filter_map(|import| Some((import.path, import.binds?))) {
                let name = import.as_str().rsplit('.').next().unwrap_or_default();
                if name != alias.as_str() {
                    self.aliases.entry(Name::from(name)).or_default().push(alias);
                }
            }
        }
    }

    fn facade_name(&self, root: Node<'a>) -> Name {
        let chosen = root.body().and_then(|body| body.annotation("JvmName")?.argument(0)?.text());
        let stem = || paths::file_name(self.files.path(root)).split('.').next().unwrap_or_default();
        chosen.map_or_else(|| Name::from(&format!("{}Kt", capitalized(stem()))), Name::from)
    }

    pub fn builds(&self) -> &builds::Builds<'a> {
        self.builds.get_or_init(|| builds::Builds::new(self.files))
    }

    /// Every mention of a name, also under an import alias.
    pub fn mentions_named(&self, name: impl Into<Name>) -> Vec<Node<'a>> {
        let name = name.into();
        let aliases = self.aliases.get(&name).into_iter().flatten();
        self.index.mentions_of(aliases.copied().chain([name]))
    }

    /// Every use of the annotation with this simple name.
    pub fn annotations_named(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.index.mentions(name).iter().copied().filter(|node| matches!(node.kind(), Kind::Annotation(_)))
    }
}

pub fn is_kotlin(node: Node) -> bool {
    node.outline().language == Language::Kotlin
}

/// `Class.member`, for messages. A lambda goes by the declaration around it.
pub fn display_name(node: Node) -> String {
    let is_named = |node: &Node| node.name().is_some() && (node.is_function() || node.is_field() || node.is_class());
    let Some(named) = [node].into_iter().chain(node.ancestors()).find(is_named) else { return "the top level".into() };
    let is_telling =
        |class: &Node| class.is_class() && is_named(class) && class.class_role() != Some(ClassRole::Companion);
    match named.ancestors().find(is_telling).filter(|class| class.name() != named.name()) {
        Some(class) => format!("{}.{}", class.word(), named.word()),
        None => named.word().to_string(),
    }
}

fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The property that a Java accessor's name stands for.
fn property_name(accessor: &str) -> Option<Name> {
    let rest = ["get", "set", "is"].iter().find_map(|prefix| accessor.strip_prefix(prefix))?;
    let mut letters = rest.chars();
    let first = letters.next().filter(|first| first.is_uppercase())?;
    Some(Name::from(&first.to_lowercase().chain(letters).collect::<String>()))
}
