//! Variables, destructuring and type annotations.

use super::JavaScript;
use super::expressions::key;
use crate::builder::{Builder, Header, Visible};
use crate::concrete::Syntax;
use crate::{Flags, Kind, Name, Op, VariableRole};

/// Adds the node for the value that a pattern takes apart.
pub(super) type Source<'s> = &'s dyn Fn(&mut Builder<JavaScript>);

/// What a pattern does with its names.
#[derive(Clone, Copy)]
pub(super) enum Bind {
    Declare(Flags, Visible),
    Assign,
}

impl Bind {
    pub const CONST: Self = Self::Declare(Flags::empty(), Visible::InBlock);
    pub const LET: Self = Self::Declare(Flags::MUTABLE, Visible::InBlock);

    /// By the keyword of a declaration or loop.
    pub fn of(syntax: Syntax) -> Self {
        let keyword = syntax.parts().find_map(|part| match part.kind() {
            "const" | "using" => Some(Self::CONST),
            "let" => Some(Self::LET),
            "var" => Some(Self::Declare(Flags::MUTABLE, Visible::InFunction)),
            _ => None,
        });
        keyword.unwrap_or(Self::Assign)
    }
}

impl Builder<JavaScript> {
    pub(super) fn declarators(&mut self, declaration: Syntax) {
        let bind = Bind::of(declaration);
        for declarator in declaration.all("variable_declarator") {
            let Some(target) = declarator.field("name") else { continue };
            let lower = |b: &mut Self| b.slot(declarator.field("value"));
            let value = declarator.field("value").map(|_| &lower as Source);
            self.typed_pattern(target, bind, declarator.field("type"), value);
        }
    }

    pub(super) fn pattern(&mut self, target: Syntax, bind: Bind, value: Option<Source>) {
        self.typed_pattern(target, bind, None, value);
    }

    fn typed_pattern(&mut self, target: Syntax, bind: Bind, annotation: Option<Syntax>, value: Option<Source>) {
        let children = |b: &mut Self| {
            b.type_annotation(annotation);
            value.inspect(|value| value(b));
        };
        match (target.kind(), bind) {
            ("object_pattern" | "array_pattern", _) => {
                let whole = Header::implicit(target, "").variable(VariableRole::Local);
                let whole = self.node_at(whole, target.span(), children);
                self.destructure(target, bind, whole);
            }
            ("assignment_pattern" | "object_assignment_pattern", _) => {
                let or_default = |b: &mut Self| {
                    b.node(Kind::Binary(Op::Coalesce), target, |b| {
                        match value {
                            Some(value) => value(b),
                            None => b.absent(),
                        }
                        b.slot(target.field("right"));
                    });
                };
                target.field("left").inspect(|&left| self.pattern(left, bind, Some(&or_default)));
            }
            // A second `var` of one name is the same variable.
            (_, Bind::Declare(flags, visible))
                if visible != Visible::InFunction || !self.is_bound(target.name(), visible) =>
            {
                let header = Header::new(target, Some(target)).with(flags);
                self.variable(header, VariableRole::Local, visible, target, children);
            }
            _ => {
                if let Some(value) = value {
                    self.node(Kind::Assign(None), target, |b| {
                        b.lower(target);
                        value(b);
                    });
                }
            }
        }
    }

    /// Binds each part of an object or array pattern to a read of the variable `whole`.
    pub(super) fn destructure(&mut self, pattern: Syntax, bind: Bind, whole: u32) {
        for part in pattern.operands() {
            let (access, target) = match part.kind() {
                "rest_pattern" => (Kind::Block, part.first()),
                _ if pattern.kind() == "array_pattern" => (Kind::Unknown, Some(part)),
                "pair_pattern" => (key(part.field("key")).map_or(Kind::Unknown, Kind::Member), part.field("value")),
                _ => (Kind::Member(part.field("left").unwrap_or(part).name()), Some(part)),
            };
            let at = part.field("key").or(part.field("left")).unwrap_or(part);
            let read = |b: &mut Self| b.node(access, at, |b| b.leaf(Kind::Local(whole), pattern));
            target.inspect(|&target| self.pattern(target, bind, Some(&read)));
        }
    }

    /// `enum E { A = 1 }` is `const E = { A: 1 }`.
    pub(super) fn enumeration(&mut self, syntax: Syntax) {
        let members = |b: &mut Self| {
            b.node(Kind::Object, syntax, |b| {
                for member in syntax.inside("enum_body") {
                    if let Some(name) = key(member.field("name")) {
                        b.slots(Kind::Named(name), member, [member.field("value")]);
                    }
                }
            });
        };
        syntax.field("name").inspect(|&name| self.pattern(name, Bind::CONST, Some(&members)));
    }

    pub(super) fn type_alias(&mut self, syntax: Syntax) {
        let header = Header::new(syntax, syntax.field("name"));
        self.variable(header, VariableRole::TypeAlias, Visible::AsType, syntax, |b| {
            b.type_annotation(syntax.field("value"));
        });
    }

    /// Adds a type if the annotation names one. Of a union, it takes the first that does.
    pub(super) fn type_annotation(&mut self, syntax: Option<Syntax>) {
        let Some(syntax) = syntax else { return };
        match syntax.kind() {
            "type_annotation" | "parenthesized_type" | "readonly_type" => self.type_annotation(syntax.first()),
            "union_type" | "intersection_type" => {
                let before = self.next_index();
                for member in syntax.operands() {
                    if self.next_index() == before {
                        self.type_annotation(Some(member));
                    }
                }
            }
            "array_type" => self.node(Kind::Type(Name::from("Array")), syntax, |b| {
                b.absent();
                b.type_annotation(syntax.first());
            }),
            "type_identifier" | "nested_type_identifier" | "generic_type" => {
                let Some(name) = (if syntax.kind() == "generic_type" { syntax.first() } else { Some(syntax) }) else {
                    return;
                };
                self.node(Kind::Type(name.name()), syntax, |b| {
                    b.lower(name);
                    syntax.inside("type_arguments").for_each(|argument| b.type_annotation(Some(argument)));
                });
            }
            _ => {}
        }
    }
}
