//! Lowers Java.

mod declarations;
mod expressions;

use crate::builder::{Builder, Lower};
use crate::concrete::{Syntax, Tree};
use crate::{Import, Kind, Language, LoopKind, Name, Outline, VariableRole};

pub(crate) struct Java;

pub(crate) fn lower(tree: &Tree) -> Outline {
    Builder::<Java>::file(tree, Language::Java, Builder::<Java>::top_level)
}

impl Lower for Java {
    fn lower(b: &mut Builder<Self>, syntax: Syntax) {
        let field = |name| syntax.field(name);
        match syntax.kind() {
            "expression_statement" | "yield_statement" => b.slot(syntax.first()),
            "labeled_statement" => b.slot(syntax.last()),
            "block" | "synchronized_statement" => b.scoped(Kind::Block, syntax, |b| b.statements(syntax.children())),
            "local_variable_declaration" => b.node(Kind::Block, syntax, |b| b.statements([syntax])),
            "if_statement" | "ternary_expression" => {
                b.slots(Kind::If, syntax, [field("condition"), field("consequence"), field("alternative")]);
            }
            "return_statement" => b.wrap(Kind::Return, syntax),
            "throw_statement" => b.wrap(Kind::Throw, syntax),
            "break_statement" => b.leaf(Kind::Break, syntax),
            "continue_statement" => b.leaf(Kind::Continue, syntax),
            "while_statement" | "for_statement" => b.conditional_loop(LoopKind::While, syntax),
            "do_statement" => b.conditional_loop(LoopKind::DoWhile, syntax),
            "enhanced_for_statement" => b.scoped(Kind::Loop(LoopKind::Each), syntax, |b| {
                b.node(Kind::Block, syntax, |b| {
                    b.local(syntax, syntax, VariableRole::Local, |b| b.slots(Kind::Item, syntax, [field("value")]));
                });
                b.absent();
                b.absent();
                b.slot(field("body"));
            }),
            "switch_expression" => b.scoped(Kind::Switch, syntax, |b| {
                b.slot(field("condition"));
                syntax.inside("switch_block").for_each(|case| b.case(case));
            }),
            "try_statement" | "try_with_resources_statement" => b.scoped(Kind::Try, syntax, |b| {
                b.node(Kind::Block, syntax, |b| {
                    for resource in syntax.inside("resource_specification").filter(|one| one.has("=")) {
                        b.local(resource, resource, VariableRole::Local, |b| b.lower_all(resource.field("value")));
                    }
                    b.statements(syntax.inside("block"));
                });
                b.lower_all(syntax.all("catch_clause").chain(syntax.all("finally_clause")));
            }),
            "catch_clause" => b.scoped(Kind::Catch, syntax, |b| {
                if let Some(parameter) = syntax.find("catch_formal_parameter") {
                    let types =
                        |b: &mut Builder<Self>| parameter.inside("catch_type").for_each(|one| b.written_type(one));
                    b.local(parameter, parameter, VariableRole::Local, types);
                }
                b.slot(field("body"));
            }),
            "finally_clause" => b.wrap(Kind::Finally, syntax),
            "ERROR" => b.node(Kind::Unknown, syntax, |b| b.statements(syntax.children())),
            _ => b.expression(syntax),
        }
    }
}

impl Builder<Java> {
    fn top_level(&mut self, parent: Syntax) {
        for syntax in parent.children() {
            let path = || syntax.children().find(|part| part.kind().ends_with("identifier"));
            match syntax.kind() {
                "package_declaration" => self.outline.package = path().map(Syntax::name).unwrap_or_default(),
                "import_declaration" => {
                    let Some(path) = path() else { continue };
                    let last = || Name::from(path.text().rsplit('.').next().unwrap_or_default());
                    let binds = (!syntax.has("asterisk")).then(last);
                    self.outline.imports.push(Import { path: path.name(), binds });
                }
                "ERROR" => self.top_level(syntax),
                _ => self.member(syntax),
            }
        }
    }

    /// Unlike `lower`, this adds any number of nodes for a statement.
    fn statements<'t>(&mut self, statements: impl IntoIterator<Item = Syntax<'t>>) {
        for syntax in statements {
            match syntax.kind() {
                "local_variable_declaration" => self.declarators(syntax, VariableRole::Local),
                kind if kind.ends_with("_declaration") => self.member(syntax),
                _ => self.lower(syntax),
            }
        }
    }

    fn conditional_loop(&mut self, kind: LoopKind, syntax: Syntax) {
        self.scoped(Kind::Loop(kind), syntax, |b| {
            b.node(Kind::Block, syntax, |b| b.statements(syntax.fields("init")));
            b.slot(syntax.field("condition"));
            b.node(Kind::Block, syntax, |b| b.lower_all(syntax.fields("update")));
            b.slot(syntax.field("body"));
        });
    }

    fn case(&mut self, syntax: Syntax) {
        self.node(Kind::Case, syntax, |b| {
            b.node(Kind::List, syntax, |b| b.lower_all(syntax.all("switch_label").flat_map(Syntax::children)));
            b.node(Kind::Block, syntax, |b| b.statements(syntax.children().filter(|s| s.kind() != "switch_label")));
        });
    }
}
