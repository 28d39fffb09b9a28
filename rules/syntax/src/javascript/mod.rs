//! Lowers JavaScript, JSX, TypeScript and TSX, whose grammars share their node names.

mod classes;
mod expressions;
mod modules;
mod variables;

use crate::builder::{Builder, Lower, Visible};
use crate::concrete::{Syntax, Tree};
use crate::{Kind, Language, LoopKind, Outline};
use variables::Bind;

pub(crate) struct JavaScript;

pub(crate) fn lower(tree: &Tree, language: Language) -> Outline {
    let mut outline = Builder::<JavaScript>::file(tree, language, |b, root| b.statements(root.children()));
    for entry in &mut outline.entries {
        if matches!(entry.kind, Kind::Name(name) if name == "exports") {
            entry.kind = Kind::Exports;
        }
    }
    outline
}

impl Lower for JavaScript {
    fn lower(b: &mut Builder<Self>, syntax: Syntax) {
        let field = |name| syntax.field(name);
        match syntax.kind() {
            "expression_statement" | "else_clause" => b.slot(syntax.first()),
            "statement_block" => b.scoped(Kind::Block, syntax, |b| b.statements(syntax.children())),
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                b.node(Kind::Block, syntax, |b| b.declarators(syntax));
            }
            "if_statement" | "ternary_expression" => {
                b.slots(Kind::If, syntax, [field("condition"), field("consequence"), field("alternative")]);
            }
            "return_statement" => b.wrap(Kind::Return, syntax),
            "throw_statement" => b.wrap(Kind::Throw, syntax),
            "break_statement" => b.leaf(Kind::Break, syntax),
            "continue_statement" => b.leaf(Kind::Continue, syntax),
            "empty_statement" => b.absent(),
            "labeled_statement" => b.slot(field("body")),
            "while_statement" | "for_statement" => b.conditional_loop(LoopKind::While, syntax),
            "do_statement" => b.conditional_loop(LoopKind::DoWhile, syntax),
            "for_in_statement" => b.each_loop(syntax),
            "switch_statement" => b.scoped(Kind::Switch, syntax, |b| {
                b.slot(field("value"));
                syntax.inside("switch_body").for_each(|case| b.case(case));
            }),
            "try_statement" => b.node(Kind::Try, syntax, |b| b.lower_all(syntax.operands())),
            "catch_clause" => b.scoped(Kind::Catch, syntax, |b| {
                if let Some(parameter) = field("parameter") {
                    b.pattern(parameter, Bind::LET, None);
                }
                b.slot(field("body"));
            }),
            "finally_clause" => b.slots(Kind::Finally, syntax, [field("body")]),
            "ERROR" => b.node(Kind::Unknown, syntax, |b| b.statements(syntax.children())),
            _ => b.expression(syntax),
        }
    }
}

impl Builder<JavaScript> {
    /// Unlike `lower`, this adds any number of nodes for a statement.
    fn statements<'t>(&mut self, statements: impl IntoIterator<Item = Syntax<'t>>) {
        for syntax in statements {
            match syntax.kind() {
                "import_statement" => self.import(syntax),
                "export_statement" => self.export(syntax),
                "lexical_declaration" | "variable_declaration" | "using_declaration" => self.declarators(syntax),
                "function_declaration"
                | "generator_function_declaration"
                | "class_declaration"
                | "abstract_class_declaration"
                | "interface_declaration" => self.declaration(syntax, None),
                "enum_declaration" => self.enumeration(syntax),
                "type_alias_declaration" => self.type_alias(syntax),
                "internal_module" | "module" => self.namespace(syntax),
                "expression_statement" if syntax.has("internal_module") => self.statements(syntax.children()),
                "hash_bang_line" | "ambient_declaration" | "function_signature" | "empty_statement" => {}
                _ => self.lower(syntax),
            }
        }
    }

    /// A named function, class or interface. Decorators may stand before the `export` around it.
    fn declaration(&mut self, syntax: Syntax, export: Option<Syntax>) {
        let index = self.next_index();
        if syntax.kind().contains("function") {
            self.function_literal(syntax);
        } else {
            self.class(syntax, export);
        }
        let visible = if syntax.kind() == "interface_declaration" { Visible::AsType } else { Visible::InBlock };
        if let Some(name) = syntax.field("name") {
            self.bind(name.name(), index, visible);
        }
    }

    fn conditional_loop(&mut self, kind: LoopKind, syntax: Syntax) {
        self.scoped(Kind::Loop(kind), syntax, |b| {
            for part in ["initializer", "condition", "increment", "body"] {
                b.slot(syntax.field(part));
            }
        });
    }

    fn each_loop(&mut self, syntax: Syntax) {
        let item = |b: &mut Self| b.slots(Kind::Item, syntax, [syntax.field("right")]);
        let value = |b: &mut Self| match (syntax.has("await"), syntax.has("of")) {
            (true, _) => b.node(Kind::Await, syntax, item),
            (false, true) => item(b),
            (false, false) => b.node(Kind::Unknown, syntax, item),
        };
        self.scoped(Kind::Loop(LoopKind::Each), syntax, |b| {
            b.node(Kind::Block, syntax, |b| {
                if let Some(left) = syntax.field("left") {
                    b.pattern(left, Bind::of(syntax), Some(&value));
                }
            });
            b.absent();
            b.absent();
            b.slot(syntax.field("body"));
        });
    }

    fn case(&mut self, syntax: Syntax) {
        self.node(Kind::Case, syntax, |b| {
            b.node(Kind::List, syntax, |b| b.lower_all(syntax.field("value")));
            b.node(Kind::Block, syntax, |b| b.statements(syntax.fields("body")));
        });
    }
}
