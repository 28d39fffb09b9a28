//! Builds an outline top-down, and binds names to their declarations as scopes close.

use std::marker::PhantomData;

use rustc_hash::FxHashMap;

use crate::concrete::{Syntax, Tree};
use crate::outline::Entry;
use crate::{ClassRole, Flags, FunctionRole, Kind, Language, Name, Op, Outline, Span, VariableRole};

/// One language's lowering.
pub(crate) trait Lower: Sized {
    /// Adds exactly one node, for an expression or a statement.
    fn lower(builder: &mut Builder<Self>, syntax: Syntax);
}

pub(crate) struct Builder<L> {
    pub outline: Outline,
    current: u32,
    scopes: Vec<Scope>,
    /// Names that no closed scope has bound.
    unbound: Vec<(Name, u32)>,
    language: PhantomData<L>,
}

struct Scope {
    is_function: bool,
    first_unbound: usize,
    bindings: FxHashMap<Name, Binding>,
}

struct Binding {
    declaration: u32,
    visible_from: u32,
}

/// Where a declared name can be used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Visible {
    /// After the declaration, as on the JVM.
    After,
    InBlock,
    /// JavaScript's `var`.
    InFunction,
    /// A TypeScript type, which gives way to a value of the same name.
    AsType,
}

/// The name and modifiers of a declaration.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub name: Name,
    pub flags: Flags,
    at: u32,
}

impl Header {
    /// The header of `declaration`, whose name may be missing.
    pub fn new(declaration: Syntax, name: Option<Syntax>) -> Self {
        let at = name.unwrap_or(declaration).span().start;
        Self { name: name.map(Syntax::name).unwrap_or_default(), flags: Flags::empty(), at }
    }

    pub fn implicit(place: Syntax, name: &str) -> Self {
        Self { name: Name::from(name), flags: Flags::IMPLICIT, at: place.span().start }
    }

    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn with_if(self, holds: bool, flags: Flags) -> Self {
        if holds { self.with(flags) } else { self }
    }

    pub fn function(self, role: FunctionRole) -> Kind {
        Kind::Function { name: self.name, role, flags: self.flags, at: self.at }
    }

    pub fn class(self, role: ClassRole) -> Kind {
        Kind::Class { name: self.name, role, flags: self.flags, at: self.at }
    }

    pub fn variable(self, role: VariableRole) -> Kind {
        Kind::Variable { name: self.name, role, flags: self.flags, at: self.at }
    }
}

impl<L: Lower> Builder<L> {
    /// Builds the outline of a file whose statements `top_level` adds.
    pub fn file(tree: &Tree, language: Language, top_level: impl FnOnce(&mut Self, Syntax)) -> Outline {
        let root = tree.root();
        let outline = Outline {
            language,
            package: Name::default(),
            imports: Vec::new(),
            has_shebang: root.text().starts_with("#!"),
            first_error: tree.first_error,
            entries: Vec::new(),
            optional: Vec::new(),
            early_exits: Vec::new(),
        };
        let mut builder = Self { outline, current: 0, scopes: Vec::new(), unbound: Vec::new(), language: PhantomData };
        builder.function(Header::implicit(root, "").function(FunctionRole::Module), root, |b| {
            b.node(Kind::Block, root, |b| top_level(b, root));
        });
        builder.outline.entries.shrink_to_fit();
        builder.outline.early_exits = builder.outline.find_early_exits();
        builder.outline
    }

    /// The index that the next node will get.
    pub fn next_index(&self) -> u32 {
        self.outline.entries.len() as u32
    }

    pub fn node_at(&mut self, kind: Kind, span: Span, children: impl FnOnce(&mut Self)) -> u32 {
        let (index, parent) = (self.next_index(), self.current);
        self.outline.entries.push(Entry { kind, span, end: index + 1, parent });
        self.current = index;
        children(self);
        self.current = parent;
        self.outline.entries[index as usize].end = self.next_index();
        index
    }

    pub fn node(&mut self, kind: Kind, syntax: Syntax, children: impl FnOnce(&mut Self)) {
        self.node_at(kind, syntax.span(), children);
    }

    pub fn leaf(&mut self, kind: Kind, syntax: Syntax) {
        self.node(kind, syntax, |_| {});
    }

    pub fn absent(&mut self) {
        let start = self.outline.entries[self.current as usize].span.start;
        self.node_at(Kind::Absent, Span { start, end: start }, |_| {});
    }

    pub fn lower(&mut self, syntax: Syntax) {
        L::lower(self, syntax);
    }

    pub fn lower_all<'t>(&mut self, all: impl IntoIterator<Item = Syntax<'t>>) {
        all.into_iter().for_each(|syntax| self.lower(syntax));
    }

    /// Lowers a child whose position must be kept.
    pub fn slot(&mut self, syntax: Option<Syntax>) {
        match syntax {
            Some(syntax) => self.lower(syntax),
            None => self.absent(),
        }
    }

    /// A node whose children go by position.
    pub fn slots<const N: usize>(&mut self, kind: Kind, syntax: Syntax, slots: [Option<Syntax>; N]) {
        self.node(kind, syntax, |b| slots.into_iter().for_each(|slot| b.slot(slot)));
    }

    /// A node whose children are those of the syntax.
    pub fn wrap(&mut self, kind: Kind, syntax: Syntax) {
        self.node(kind, syntax, |b| b.lower_all(syntax.children()));
    }

    pub fn block<'t>(&mut self, syntax: Syntax, statements: impl IntoIterator<Item = Syntax<'t>>) {
        self.scoped(Kind::Block, syntax, |b| b.lower_all(statements));
    }

    /// `x++` or `x--`.
    pub fn step(&mut self, syntax: Syntax) {
        self.node(Kind::Assign(Some(Op::of(syntax.token()))), syntax, |b| {
            b.slot(syntax.first());
            b.leaf(Kind::Number(1.0), syntax);
        });
    }

    /// Whether an `await` that starts where this syntax does is being built.
    pub fn is_inside_await_at(&self, syntax: Syntax) -> bool {
        let entry = |index: &u32| self.outline.entries[*index as usize];
        let open = std::iter::successors(Some(self.current), |index| (*index > 0).then(|| entry(index).parent));
        open.map(|index| entry(&index))
            .take_while(|it| it.span.start >= syntax.span().start)
            .any(|it| it.kind == Kind::Await)
    }

    /// Notes that the next node is written with `?.`.
    pub fn mark_optional(&mut self, is_optional: bool) {
        if is_optional {
            self.outline.optional.push(self.next_index());
        }
    }

    /// A use of a name. It becomes a [`Kind::Local`] if a scope around it declares the name.
    pub fn mention(&mut self, syntax: Syntax) {
        let name = syntax.name();
        self.unbound.push((name, self.next_index()));
        self.leaf(Kind::Name(name), syntax);
    }

    /// Adds a variable, and binds its name in the current scope.
    pub fn variable(
        &mut self,
        header: Header,
        role: VariableRole,
        visible: Visible,
        syntax: Syntax,
        children: impl FnOnce(&mut Self),
    ) -> u32 {
        let index = self.node_at(header.variable(role), syntax.span(), children);
        self.bind(header.name, index, visible);
        index
    }

    pub fn bind(&mut self, name: Name, declaration: u32, visible: Visible) {
        let visible_from = if visible == Visible::After { self.next_index() } else { 0 };
        let Some(scope) = self.scope_for(visible) else { return };
        if !name.is_empty() && (visible != Visible::AsType || !scope.bindings.contains_key(&name)) {
            scope.bindings.insert(name, Binding { declaration, visible_from });
        }
    }

    pub fn is_bound(&mut self, name: Name, visible: Visible) -> bool {
        self.scope_for(visible).is_some_and(|scope| scope.bindings.contains_key(&name))
    }

    fn scope_for(&mut self, visible: Visible) -> Option<&mut Scope> {
        self.scopes.iter_mut().rev().find(|scope| visible != Visible::InFunction || scope.is_function)
    }

    pub fn scoped(&mut self, kind: Kind, syntax: Syntax, children: impl FnOnce(&mut Self)) {
        self.in_scope(false, |b| b.node(kind, syntax, children));
    }

    pub fn function(&mut self, kind: Kind, syntax: Syntax, children: impl FnOnce(&mut Self)) {
        self.in_scope(true, |b| b.node(kind, syntax, children));
    }

    fn in_scope(&mut self, is_function: bool, build: impl FnOnce(&mut Self)) {
        self.scopes.push(Scope { is_function, first_unbound: self.unbound.len(), bindings: FxHashMap::default() });
        build(self);
        let Some(scope) = self.scopes.pop().filter(|scope| !scope.bindings.is_empty()) else { return };
        let mut kept = scope.first_unbound;
        for position in scope.first_unbound..self.unbound.len() {
            let (name, index) = self.unbound[position];
            match scope.bindings.get(&name).filter(|binding| binding.visible_from <= index) {
                Some(binding) => self.outline.entries[index as usize].kind = Kind::Local(binding.declaration),
                None => {
                    self.unbound[kept] = (name, index);
                    kept += 1;
                }
            }
        }
        self.unbound.truncate(kept);
    }

    /// Adds the field that a constructor parameter also declares. `describe` adds its annotations and type.
    pub fn parameter_field(&mut self, header: Header, name: Syntax, describe: impl FnOnce(&mut Self)) {
        self.node(header.variable(VariableRole::Field), name, |b| {
            describe(b);
            b.mention(name);
        });
    }
}
