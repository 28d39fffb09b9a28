//! Imports and exports. Both module systems become reads of [`Kind::Import`] and writes to [`Kind::Exports`].

use super::JavaScript;
use super::expressions::key;
use super::variables::{Bind, Source};
use crate::builder::{Builder, Visible};
use crate::concrete::Syntax;
use crate::{Kind, Name};

impl Builder<JavaScript> {
    pub(super) fn import(&mut self, syntax: Syntax) {
        let require = syntax.find("import_require_clause");
        let Some(source) = require.unwrap_or(syntax).field("source") else { return };
        let mut declare = |local: Option<Syntax>, member: Option<Name>| {
            let Some(local) = local else { return };
            self.pattern(local, Bind::CONST, Some(&|b| b.imported(source, member, local)));
        };
        declare(require.and_then(Syntax::first), None);
        for part in syntax.inside("import_clause") {
            match part.kind() {
                "identifier" => declare(Some(part), Some(Name::from("default"))),
                "namespace_import" => declare(part.first(), None),
                _ => part.all("import_specifier").for_each(|one| declare(one.last(), key(one.first()))),
            }
        }
        if require.is_none() && !syntax.has("import_clause") {
            self.imported(source, None, source);
        }
    }

    /// The module that `source` names, or one of its members.
    pub(super) fn imported(&mut self, source: Syntax, member: Option<Name>, at: Syntax) {
        let module = key(Some(source)).map_or(Kind::Unknown, Kind::Import);
        match member {
            Some(member) => self.node(Kind::Member(member), at, |b| b.leaf(module, source)),
            None => self.leaf(module, at),
        }
    }

    pub(super) fn export(&mut self, syntax: Syntax) {
        let default = syntax.has("default").then(|| Name::from("default"));
        let source = syntax.field("source");
        if let Some(declaration) = syntax.field("declaration") {
            if declaration.kind().ends_with("class_declaration") {
                self.declaration(declaration, Some(syntax));
            } else {
                self.statements([declaration]);
            }
            for name in declared_names(declaration) {
                self.export_as(default.or(Some(name.name())), name, &|b| b.mention(name));
            }
        } else if let Some(value) = syntax.field("value").or(syntax.after("=")) {
            self.export_as(default, value, &|b| b.lower(value));
        } else if let Some(clause) = syntax.find("export_clause") {
            for specifier in clause.all("export_specifier") {
                self.export_as(key(specifier.last()), specifier, &|b| match source {
                    Some(source) => b.imported(source, key(specifier.first()), specifier),
                    None => b.slot(specifier.first()),
                });
            }
        } else if let Some(source) = source {
            let module = |b: &mut Self| b.imported(source, None, source);
            match key(syntax.inside("namespace_export").next()) {
                Some(name) => self.export_as(Some(name), syntax, &module),
                None => self.node(Kind::Reexport, syntax, module),
            }
        }
    }

    /// `exports.name = value`, or with no name `module.exports = value`.
    fn export_as(&mut self, name: Option<Name>, at: Syntax, value: Source) {
        self.node(Kind::Assign(None), at, |b| {
            match name {
                Some(name) => b.node(Kind::Member(name), at, |b| b.leaf(Kind::Exports, at)),
                None => b.leaf(Kind::Exports, at),
            }
            value(b);
        });
    }

    /// `namespace N { export const a = 1 }` is a block that ends in `{ a }`.
    pub(super) fn namespace(&mut self, syntax: Syntax) {
        let statements = || syntax.inside("statement_block");
        let exported = |statement: Syntax<'_>| statement.kind() == "export_statement";
        let object = |b: &mut Self| {
            b.scoped(Kind::Block, syntax, |b| {
                b.statements(statements().filter_map(|s| if exported(s) { s.field("declaration") } else { Some(s) }));
                b.node(Kind::Object, syntax, |b| {
                    for name in statements().filter_map(|s| s.field("declaration")).flat_map(declared_names) {
                        b.node(Kind::Named(name.name()), name, |b| b.mention(name));
                    }
                });
            });
        };
        match syntax.field("name").filter(|name| !self.is_bound(name.name(), Visible::InBlock)) {
            Some(name) => self.pattern(name, Bind::CONST, Some(&object)),
            None => object(self),
        }
    }
}

fn declared_names(syntax: Syntax) -> Vec<Syntax> {
    match syntax.kind() {
        "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" => vec![syntax],
        "function_signature" | "ambient_declaration" => Vec::new(),
        "lexical_declaration" | "variable_declaration" | "object_pattern" | "array_pattern" | "rest_pattern" => {
            syntax.operands().flat_map(declared_names).collect()
        }
        "pair_pattern" => syntax.field("value").map(declared_names).unwrap_or_default(),
        _ => syntax.field("name").or(syntax.field("left")).map(declared_names).unwrap_or_default(),
    }
}
