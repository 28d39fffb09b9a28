//! The outline: one tree shape for every language.

use std::ops::Range;

use crate::Language;

/// An interned string. Copying, hashing and comparing one for equality take constant time.
pub type Name = ustr::Ustr;

/// A file's tree, flat and in source order: a node is followed by its descendants.
#[derive(Debug)]
pub struct Outline {
    pub language: Language,
    /// The JVM package, or the empty name.
    pub package: Name,
    /// JVM imports. JavaScript's are variables that read from a [`Kind::Import`].
    pub imports: Vec<Import>,
    pub has_shebang: bool,
    /// Where the parser first lost track.
    pub first_error: Option<Span>,
    pub(crate) entries: Vec<Entry>,
    /// Sorted indices of the nodes that are written with `?.`.
    pub(crate) optional: Vec<u32>,
    /// The block and index of each `if` statement with an arm that exits, sorted.
    pub(crate) early_exits: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub kind: Kind,
    pub span: Span,
    /// The index after the last descendant.
    pub end: u32,
    pub parent: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub path: Name,
    /// The name that it binds, or `None` for a star import.
    pub binds: Option<Name>,
}

/// Byte offsets into a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// What a node is. Square brackets list its children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Broken or unmodelled syntax: `[what could be read inside it…]`.
    Unknown,
    /// Holds the place of an optional child.
    Absent,

    Number(f64),
    Text(Name),
    Bool(bool),
    /// `null` or `undefined`.
    Null,
    /// `[parts…]`
    Template,
    /// `[Named or Spread…]`
    Object,
    /// `[items…]`
    List,
    /// A property, JSX attribute or named argument: `[value]`.
    Named(Name),
    /// `[value]`
    Spread,

    /// A name that lexical scope binds to the declaration at this index.
    Local(u32),
    /// A name that lexical scope does not bind: a global, or on the JVM a member or an import.
    Name(Name),
    /// With Kotlin's label, if any.
    This(Option<Name>),
    Super,
    /// `[object]`
    Member(Name),
    /// `[object, key]`
    Index,
    /// One element of what a loop iterates: `[collection]`.
    Item,
    /// `a::name`: `[receiver or Absent]`.
    Reference(Name),

    /// The JavaScript module with this specifier, by `import` or `require`.
    Import(Name),
    /// This file's own `module.exports`. An ES export is an assignment to one of its members.
    Exports,
    /// `export * from`: `[Import]`.
    Reexport,

    /// `[callee, type arguments…, arguments…]`
    Call,
    /// `[class, arguments…]`
    New,
    /// JSX: `[tag, attributes and children…]`.
    Element,
    /// `[target, value]`. `x++` is `x += 1`.
    Assign(Option<Op>),
    /// `[operand]`
    Unary(Op),
    /// `[left, right]`
    Binary(Op),
    /// `[value, type]`
    Cast,
    /// A type test: `[value or Absent, type]`.
    Is,
    /// `[value]`
    Await,
    /// `[value?]`
    Yield,

    /// `[statements…]`. As a value, it is its last statement.
    Block,
    /// Also a conditional expression: `[condition, then, else or Absent]`.
    If,
    /// `[subject, Case…]`
    Switch,
    /// `[List of tests, body]`. The default has no tests.
    Case,
    /// `[set-up, condition, update, body]`, each of which may be Absent.
    Loop(LoopKind),
    /// `[body, Catch…, Finally?]`
    Try,
    /// `[variables…, body]`
    Catch,
    /// `[body]`
    Finally,
    /// `[value?]`. An expression body is lowered to one.
    Return,
    /// `[value]`
    Throw,
    Break,
    Continue,

    /// `[annotations…, type parameters…, Receiver?, parameters…, result type?, Block?]`. `at` is the name's offset.
    Function {
        name: Name,
        role: FunctionRole,
        flags: Flags,
        at: u32,
    },
    /// `[annotations…, type parameters…, supertypes…, functions and classes…]`. Fields are inside its initialisers.
    Class {
        name: Name,
        role: ClassRole,
        flags: Flags,
        at: u32,
    },
    /// `[annotations…, Receiver?, type?, value?, accessors…]`
    Variable {
        name: Name,
        role: VariableRole,
        flags: Flags,
        at: u32,
    },
    /// Also a decorator: `[arguments…]`.
    Annotation(Name),
    /// The receiver of an extension or of a function type: `[type]`.
    Receiver,
    /// A dotted name: `[type arguments…]`. In JavaScript an expression that names the class comes first.
    Type(Name),
    /// `[annotations…, Receiver?, parameter types…, result type]`
    FunctionType(Flags),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionRole {
    /// A file's top level.
    Module,
    /// A function or method with a `this` of its own.
    Plain,
    /// A lambda or arrow function.
    Lambda,
    Constructor,
    /// Field initialisers and `init` blocks. It takes the parameters of a Kotlin or record primary constructor.
    Initializer,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassRole {
    Class,
    Interface,
    Annotation,
    /// A Kotlin `object`.
    Singleton,
    Companion,
    Anonymous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableRole {
    Local,
    Parameter,
    /// Also a top-level Kotlin property.
    Field,
    /// Its type is its bound.
    TypeParameter,
    TypeAlias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// `while`, and `for` with three clauses.
    While,
    DoWhile,
    /// Its set-up reads an [`Kind::Item`].
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Not,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    /// `??` and `?:`.
    Coalesce,
    /// Kotlin's `..`.
    Through,
    /// Kotlin's `..<`.
    Until,
    Void,
    Delete,
    TypeOf,
    Other,
}

impl Op {
    pub(crate) fn of(token: &str) -> Self {
        match token {
            "!" => Self::Not,
            "+" | "++" => Self::Add,
            "-" | "--" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            "&&" => Self::And,
            "||" => Self::Or,
            "??" | "?:" => Self::Coalesce,
            ".." => Self::Through,
            "..<" => Self::Until,
            "void" => Self::Void,
            "delete" => Self::Delete,
            "typeof" => Self::TypeOf,
            _ => Self::Other,
        }
    }

    /// The operator inside `+=` and its like, or `None` for `=`.
    pub(crate) fn of_assignment(token: &str) -> Option<Self> {
        token.strip_suffix('=').filter(|op| !op.is_empty()).map(Self::of)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// `async` or `suspend`.
        const ASYNC = 1;
        const GENERATOR = 1 << 1;
        const STATIC = 1 << 2;
        const PRIVATE = 1 << 3;
        const OVERRIDE = 1 << 4;
        /// `abstract` or `expect`.
        const ABSTRACT = 1 << 5;
        /// A variable that may be assigned again.
        const MUTABLE = 1 << 6;
        /// A parameter that takes the remaining arguments.
        const REST = 1 << 7;
        /// A Kotlin property whose value follows `by`.
        const DELEGATED = 1 << 8;
        /// Not written in the source, like Kotlin's `it`.
        const IMPLICIT = 1 << 9;
        /// A Kotlin lambda after the parentheses of a call.
        const TRAILING = 1 << 10;
    }
}

impl Flags {
    /// What a modifier keyword means, in any of the languages.
    pub(crate) fn of(keyword: &str) -> Self {
        match keyword {
            "async" | "suspend" => Self::ASYNC,
            "*" => Self::GENERATOR,
            "static" => Self::STATIC,
            "private" => Self::PRIVATE,
            "override" => Self::OVERRIDE,
            "abstract" | "expect" => Self::ABSTRACT,
            "vararg" => Self::REST,
            _ => Self::empty(),
        }
    }
}
