//! A flat copy of tree-sitter's tree. One cursor walk makes it, and after that a child or field costs next to nothing.

use std::iter::successors;

use crate::{Name, Span};

/// Deeper code is dropped, which bounds all recursion over trees. Real files stay under 150.
const MAX_DEPTH: usize = 500;
const ERROR: &str = "ERROR";

pub(crate) struct Grammar {
    pub language: &'static tree_sitter::Language,
    kinds: Vec<NodeKind>,
    fields: Vec<&'static str>,
}

#[derive(Clone, Copy)]
struct NodeKind {
    name: &'static str,
    is_named: bool,
    is_noise: bool,
}

impl Grammar {
    pub fn new(language: tree_sitter::Language) -> Self {
        let language: &'static _ = Box::leak(Box::new(language));
        let kinds = (0..language.node_kind_count() as u16).map(|id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let is_noise = name.ends_with("comment") || matches!(name, "(" | ")" | "{" | "}" | "," | ";" | ".");
            NodeKind { name, is_named: language.node_kind_is_named(id), is_noise }
        });
        let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).unwrap_or_default());
        Self { language, kinds: kinds.collect(), fields: fields.collect() }
    }

    fn kind(&self, id: u16) -> NodeKind {
        self.kinds.get(usize::from(id)).copied().unwrap_or(NodeKind { name: ERROR, is_named: true, is_noise: false })
    }
}

pub(crate) struct Tree<'t> {
    text: &'t str,
    grammar: &'static Grammar,
    entries: Vec<Entry>,
    pub first_error: Option<Span>,
}

struct Entry {
    kind: u16,
    field: u16,
    span: Span,
    end: u32,
}

impl<'t> Tree<'t> {
    pub fn new(source: &tree_sitter::Tree, text: &'t str, grammar: &'static Grammar) -> Self {
        let mut tree = Self { text, grammar, entries: Vec::with_capacity(text.len() / 6), first_error: None };
        let has_errors = source.root_node().has_error();
        let mut cursor = source.walk();
        let mut open = Vec::new();
        loop {
            let node = cursor.node();
            let id = node.kind_id();
            let kind = grammar.kind(id);
            let span = || Span::new(node.start_byte(), node.end_byte());
            if open.len() >= MAX_DEPTH || has_errors && (node.is_error() || node.is_missing()) {
                tree.first_error.get_or_insert_with(span);
            }
            if !kind.is_noise {
                let index = tree.entries.len();
                let field = if kind.is_named { cursor.field_id().map_or(0, |id| id.get()) } else { 0 };
                tree.entries.push(Entry { kind: id, field, span: span(), end: index as u32 + 1 });
                if kind.is_named && open.len() < MAX_DEPTH && cursor.goto_first_child() {
                    open.push(index);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(index) = open.pop() else { return tree };
                tree.entries[index].end = tree.entries.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax { tree: self, index: 0 }
    }
}

/// A node of the concrete tree.
#[derive(Clone, Copy)]
pub(crate) struct Syntax<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Syntax<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    pub fn kind(self) -> &'static str {
        self.tree.grammar.kind(self.entry().kind).name
    }

    pub fn is_named(self) -> bool {
        self.tree.grammar.kind(self.entry().kind).is_named
    }

    pub fn is_error(self) -> bool {
        self.kind() == ERROR
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'t str {
        self.tree.text.get(self.span().range()).unwrap_or_default()
    }

    pub fn name(self) -> Name {
        Name::from(self.text().trim_matches('`'))
    }

    /// Children and tokens, without comments and punctuation.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.entry().end;
        let within = move |index| (index < end).then_some(Self { index, ..self });
        successors(within(self.index + 1), move |part| within(part.entry().end))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|part| part.is_named())
    }

    /// Children that parsed, for constructs whose parts go by position.
    pub fn operands(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| !child.is_error())
    }

    pub fn first(self) -> Option<Self> {
        self.operands().next()
    }

    pub fn last(self) -> Option<Self> {
        self.operands().last()
    }

    pub fn all(self, kind: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(move |part| part.kind() == kind)
    }

    pub fn find(self, kind: &'static str) -> Option<Self> {
        self.all(kind).next()
    }

    pub fn has(self, kind: &'static str) -> bool {
        self.find(kind).is_some()
    }

    /// The children of the first child of this kind.
    pub fn inside(self, kind: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.find(kind).into_iter().flat_map(Self::children)
    }

    /// The first child after this token.
    pub fn after(self, token: &str) -> Option<Self> {
        self.parts().skip_while(|part| part.kind() != token).find(|part| part.is_named() && !part.is_error())
    }

    /// The first token: the operator of an operation.
    pub fn token(self) -> &'static str {
        self.parts().find(|part| !part.is_named()).map_or("", Self::kind)
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(move |part| self.tree.grammar.fields[usize::from(part.entry().field)] == name)
    }

    pub fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }
}

/// Joins the parts of a qualified name with dots.
pub(crate) fn dotted<'t>(parts: impl Iterator<Item = Syntax<'t>>) -> Name {
    Name::from(&parts.map(|part| part.text().trim_matches('`')).collect::<Vec<_>>().join("."))
}
