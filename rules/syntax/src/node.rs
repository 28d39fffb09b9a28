//! A cheap handle on one node of an outline, and the ways to get around from it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::successors;

use crate::outline::Entry;
use crate::{Flags, Kind, Name, Outline, Span};

/// Tells files apart. Whoever holds the outlines chooses the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A node is also the identity of what it declares. Nodes sort by file, then in source order.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    outline: &'a Outline,
    file: FileId,
    index: u32,
}

impl Outline {
    /// The function that stands for the file's top level.
    pub fn root(&self, file: FileId) -> Node<'_> {
        Node { outline: self, file, index: 0 }
    }

    pub(crate) fn find_early_exits(&self) -> Vec<(u32, u32)> {
        let branches = self.root(FileId(0)).subtree().filter(|node| node.kind() == Kind::If);
        let leaving = branches.filter(|branch| branch.children().skip(1).any(Node::exits));
        let mut found: Vec<_> = leaving.map(|branch| (branch.entry().parent, branch.index)).collect();
        found.sort_unstable();
        found
    }
}

/// The tree.
impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.outline.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn outline(self) -> &'a Outline {
        self.outline
    }

    pub fn file(self) -> FileId {
        self.file
    }

    pub fn root(self) -> Self {
        self.at(0)
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent))
    }

    /// From the parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.entry().end;
        let within = move |index| (index < end).then(|| self.at(index));
        successors(within(self.index + 1), move |child| within(child.entry().end))
    }

    /// The child at this position, unless it is absent.
    pub fn child(self, position: usize) -> Option<Self> {
        self.children().nth(position).filter(|child| child.kind() != Kind::Absent)
    }

    pub fn is_first_child(self) -> bool {
        self.index == self.entry().parent + 1
    }

    pub fn is_last_child(self) -> bool {
        self.parent().is_some_and(|parent| parent.entry().end == self.entry().end)
    }

    /// This node and everything under it.
    pub fn subtree(self) -> impl Iterator<Item = Self> + Clone {
        (self.index..self.entry().end).map(move |index| self.at(index))
    }

    /// This node and the code under it that runs with it: nested functions and classes are listed, but not entered.
    pub fn own_code(self) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), move |&node| {
            let skip = node != self && (node.is_function() || node.is_class());
            let next = if skip { node.entry().end } else { node.index + 1 };
            (next < self.entry().end).then(|| self.at(next))
        })
    }

    /// Whether `other` is this node or lies under it.
    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && (self.index..self.entry().end).contains(&other.index)
    }

    /// The nearest function around this node. The root is its own.
    pub fn owner(self) -> Self {
        self.ancestors().find(|node| node.is_function()).unwrap_or(self)
    }

    /// The ancestors below [`Self::owner`].
    pub fn ancestors_in_function(self) -> impl Iterator<Item = Self> {
        self.ancestors().take_while(|node| !node.is_function())
    }

    /// The nearest function around this node that has a `this` of its own.
    pub fn enclosing_method(self) -> Option<Self> {
        self.ancestors().find(|node| node.is_function() && !node.is_lambda())
    }

    pub fn enclosing_class(self) -> Option<Self> {
        self.ancestors().find(|node| node.is_class())
    }
}

/// Names and expressions.
impl<'a> Node<'a> {
    /// The name that this node declares or mentions. A call goes by its callee's.
    pub fn name(self) -> Option<Name> {
        match self.kind() {
            Kind::Name(name) | Kind::Member(name) | Kind::Reference(name) | Kind::Named(name) => Some(name),
            Kind::Annotation(name) | Kind::Type(name) => Some(name),
            Kind::Function { name, .. } | Kind::Class { name, .. } | Kind::Variable { name, .. } => {
                (!name.is_empty()).then_some(name)
            }
            Kind::Local(index) => self.at(index).name(),
            Kind::Call | Kind::New => self.callee().filter(|callee| !callee.is_call())?.name(),
            _ => None,
        }
    }

    /// [`Self::name`] as text, which is empty if there is none.
    pub fn word(self) -> &'static str {
        self.name().map_or("", |name| name.as_str())
    }

    /// Where the name is written: the part of this node that a message should point at.
    pub fn name_span(self) -> Span {
        let Span { start, end } = self.span();
        let length = self.word().len() as u32;
        match self.kind() {
            Kind::Function { at, .. } | Kind::Class { at, .. } | Kind::Variable { at, .. } => {
                Span { start: at, end: if self.flags().contains(Flags::IMPLICIT) { at } else { at + length } }
            }
            Kind::Member(_) | Kind::Reference(_) => Span { start: end.saturating_sub(length).max(start), end },
            Kind::Named(_) => Span { start, end: end.min(start + length) },
            Kind::Annotation(_) => Span { start, end: end.min(start + 1 + length) },
            Kind::Call | Kind::New => self.callee().map_or(self.span(), Self::name_span),
            _ => self.span(),
        }
    }

    /// The declaration that lexical scope binds this name to.
    pub fn binding(self) -> Option<Self> {
        match self.kind() {
            Kind::Local(index) => Some(self.at(index)),
            _ => None,
        }
    }

    pub fn text(self) -> Option<&'static str> {
        match self.kind() {
            Kind::Text(text) => Some(text.as_str()),
            _ => None,
        }
    }

    /// Whether this member, index or call is written with `?.`.
    pub fn is_optional(self) -> bool {
        self.outline.optional.binary_search(&self.index).is_ok()
    }

    pub fn is_call(self) -> bool {
        matches!(self.kind(), Kind::Call | Kind::New)
    }

    pub fn callee(self) -> Option<Self> {
        self.is_call().then(|| self.child(0))?
    }

    /// The call of which this node is the callee.
    pub fn called(self) -> Option<Self> {
        self.parent().filter(|parent| parent.is_call() && self.is_first_child())
    }

    /// The `a` of `a.b`, `a::b` or `a.b()`.
    pub fn receiver(self) -> Option<Self> {
        let access = self.callee().unwrap_or(self);
        matches!(access.kind(), Kind::Member(_) | Kind::Reference(_)).then(|| access.child(0))?
    }

    /// The call `a.b()` of which this node is the `a`.
    pub fn chained_call(self) -> Option<Self> {
        self.parent().filter(|parent| matches!(parent.kind(), Kind::Member(_)))?.called()
    }

    /// The arguments of a call or annotation as written, so a named one is a [`Kind::Named`].
    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.children().skip(usize::from(self.is_call())).filter(|child| !child.is_type())
    }

    /// The value of the argument at this position.
    pub fn argument(self, position: usize) -> Option<Self> {
        self.arguments().nth(position).map(Self::unnamed)
    }

    /// The value of the named argument or property.
    pub fn named(self, name: &str) -> Option<Self> {
        self.children().find(|child| matches!(child.kind(), Kind::Named(found) if found == name))?.child(0)
    }

    /// The value under a [`Kind::Named`], or else this node.
    pub fn unnamed(self) -> Self {
        match self.kind() {
            Kind::Named(_) => self.child(0).unwrap_or(self),
            _ => self,
        }
    }

    /// Whether the code after this statement is never reached from it.
    pub fn exits(self) -> bool {
        match self.kind() {
            Kind::Return | Kind::Throw | Kind::Break | Kind::Continue => true,
            Kind::Block => self.children().last().is_some_and(Self::exits),
            Kind::If => self.children().skip(1).all(Self::exits),
            _ => false,
        }
    }

    /// The `if` statements before this one in its block that have an arm which exits.
    pub fn earlier_exits(self) -> impl Iterator<Item = Self> {
        let position = |index| self.outline.early_exits.partition_point(|&exit| exit < (self.entry().parent, index));
        self.outline.early_exits[position(0)..position(self.index)].iter().map(move |&(_, index)| self.at(index))
    }

    /// The assignment of which this node is the target.
    pub fn assignment(self) -> Option<Self> {
        self.parent().filter(|parent| matches!(parent.kind(), Kind::Assign(_)) && self.is_first_child())
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.file, self.index) == (other.file, other.index)
    }
}

impl Eq for Node<'_> {}

impl PartialOrd for Node<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.file, self.index).cmp(&(other.file, other.index))
    }
}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.file.0) << 32 | u64::from(self.index));
    }
}

/// The subtree as an S-expression.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.kind() {
            Kind::Function { name, role, .. } => format!("{role:?}:{name}"),
            Kind::Class { name, role, .. } => format!("{role:?}:{name}"),
            Kind::Variable { name, role, .. } => format!("{role:?}:{name}"),
            Kind::Local(_) => format!("${}", self.word()),
            Kind::Name(name) => name.to_string(),
            Kind::Member(name) => format!(".{name}"),
            Kind::Named(name) => format!("{name}="),
            Kind::Type(name) => format!("<{name}>"),
            Kind::Annotation(name) => format!("@{name}"),
            Kind::Reference(name) => format!("::{name}"),
            Kind::Import(name) => format!("Import:{name}"),
            Kind::Text(text) => format!("'{text}'"),
            Kind::Number(number) => number.to_string(),
            Kind::Absent => "_".to_string(),
            other => format!("{other:?}"),
        };
        if self.children().next().is_none() {
            return f.write_str(&label);
        }
        write!(f, "({label}")?;
        self.children().try_for_each(|child| write!(f, " {child:?}"))?;
        f.write_str(")")
    }
}
