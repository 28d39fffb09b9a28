//! Lowers Kotlin.

mod declarations;
mod expressions;
mod types;

use crate::builder::{Builder, Lower};
use crate::concrete::{Syntax, Tree, dotted};
use crate::{Import, Kind, Language, LoopKind, Op, Outline};

pub(crate) struct Kotlin;

pub(crate) fn lower(tree: &Tree) -> Outline {
    Builder::<Kotlin>::file(tree, Language::Kotlin, Builder::<Kotlin>::top_level)
}

impl Lower for Kotlin {
    fn lower(b: &mut Builder<Self>, syntax: Syntax) {
        let body = || syntax.find("control_structure_body");
        match syntax.kind() {
            "statements" => b.block(syntax, syntax.children()),
            "control_structure_body" if syntax.text().starts_with('{') => b.block(syntax, statements(syntax)),
            "control_structure_body" => b.slot(syntax.last()),
            "property_declaration" => b.local_property(syntax),
            "function_declaration" | "class_declaration" | "object_declaration" => b.local_declaration(syntax),
            "if_expression" => {
                b.slots(Kind::If, syntax, ["condition", "consequence", "alternative"].map(|part| syntax.field(part)));
            }
            "when_expression" => b.when(syntax),
            "while_statement" => b.slots(Kind::Loop(LoopKind::While), syntax, [None, syntax.first(), None, body()]),
            "do_while_statement" => {
                b.slots(Kind::Loop(LoopKind::DoWhile), syntax, [None, syntax.after("while"), None, body()]);
            }
            "for_statement" => b.scoped(Kind::Loop(LoopKind::Each), syntax, |b| {
                b.node(Kind::Block, syntax, |b| {
                    b.locals(syntax, |b| b.slots(Kind::Item, syntax, [syntax.after("in")]))
                });
                b.absent();
                b.absent();
                b.slot(body());
            }),
            "try_expression" => b.node(Kind::Try, syntax, |b| {
                b.block(syntax, statements(syntax));
                b.lower_all(syntax.all("catch_block").chain(syntax.all("finally_block")));
            }),
            "catch_block" => b.scoped(Kind::Catch, syntax, |b| {
                b.local(syntax, syntax, |_| {});
                b.block(syntax, statements(syntax));
            }),
            "finally_block" => b.node(Kind::Finally, syntax, |b| b.block(syntax, statements(syntax))),
            "jump_expression" => {
                let kind = match syntax.token().trim_end_matches('@') {
                    "return" => Kind::Return,
                    "throw" => Kind::Throw,
                    "break" => Kind::Break,
                    _ => Kind::Continue,
                };
                b.node(kind, syntax, |b| b.lower_all(syntax.last().filter(|value| value.kind() != "label")));
            }
            _ => b.expression(syntax),
        }
    }
}

impl Builder<Kotlin> {
    fn top_level(&mut self, parent: Syntax) {
        for (syntax, accessors) in declarations::with_accessors(parent) {
            let path = || dotted(syntax.inside("identifier"));
            match syntax.kind() {
                "package_header" => self.outline.package = path(),
                "import_header" => {
                    let last = syntax.inside("import_alias").chain(syntax.inside("identifier").last()).next();
                    let binds = last.filter(|_| !syntax.has("wildcard_import")).map(Syntax::name);
                    self.outline.imports.push(Import { path: path(), binds });
                }
                "import_list" => self.top_level(syntax),
                "property_declaration" => self.property(syntax, accessors),
                "function_declaration" | "class_declaration" | "object_declaration" | "type_alias" => {
                    self.declaration(syntax);
                }
                "file_annotation" => self.annotation(syntax),
                _ => self.lower(syntax),
            }
        }
    }

    fn when(&mut self, syntax: Syntax) {
        self.scoped(Kind::Switch, syntax, |b| {
            match syntax.find("when_subject").map(|subject| (subject, subject.find("variable_declaration"))) {
                Some((subject, Some(variable))) => b.local(subject, variable, |b| b.slot(subject.last())),
                Some((subject, None)) => b.slot(subject.last()),
                None => b.leaf(Kind::Bool(true), syntax),
            }
            syntax.all("when_entry").for_each(|entry| b.when_entry(entry));
        });
    }

    fn when_entry(&mut self, entry: Syntax) {
        self.node(Kind::Case, entry, |b| {
            let tests = entry.all("when_condition").filter_map(Syntax::first);
            b.node(Kind::List, entry, |b| match entry.find("guard_condition") {
                // With a guard, the tests no longer decide the branch alone.
                Some(guard) => b.node(Kind::Unary(Op::Other), entry, |b| b.block(entry, tests.chain(guard.last()))),
                None => b.lower_all(tests),
            });
            b.slot(entry.find("control_structure_body"));
        });
    }
}

/// The statements between a node's braces, and whatever failed to parse among them.
fn statements(syntax: Syntax) -> impl Iterator<Item = Syntax> + Clone {
    syntax.children().filter(|child| child.kind() == "statements" || child.is_error()).flat_map(Syntax::children)
}
