//! Functions, classes and interfaces.

use super::JavaScript;
use super::variables::Bind;
use crate::builder::{Builder, Header, Visible};
use crate::concrete::Syntax;
use crate::{ClassRole, Flags, FunctionRole, Kind, VariableRole};

impl Builder<JavaScript> {
    pub(super) fn function_literal(&mut self, syntax: Syntax) {
        self.decorated_function(syntax, &[]);
    }

    /// TypeScript puts a method's decorators before it, and JavaScript inside it.
    fn decorated_function(&mut self, syntax: Syntax, decorators: &[Syntax]) {
        let header = header(syntax);
        let role = match syntax.kind() {
            "arrow_function" => FunctionRole::Lambda,
            _ if syntax.has("get") => FunctionRole::Getter,
            _ if syntax.has("set") => FunctionRole::Setter,
            _ if header.name == "constructor" => FunctionRole::Constructor,
            _ => FunctionRole::Plain,
        };
        let index = self.next_index();
        self.function(header.function(role), syntax, |b| {
            if syntax.kind() == "function_expression" {
                b.bind(header.name, index, Visible::InBlock);
            }
            b.decorators(decorators.iter().copied().chain(syntax.all("decorator")));
            let patterns: Vec<_> = parameters(syntax).filter_map(|parameter| b.parameter(parameter)).collect();
            b.type_annotation(syntax.field("return_type"));
            let Some(body) = syntax.field("body") else { return };
            b.node(Kind::Block, body, |b| {
                patterns.into_iter().for_each(|(pattern, whole)| b.destructure(pattern, Bind::LET, whole));
                parameters(syntax).filter(declares_field).for_each(|parameter| b.assign_field(parameter));
                match body.kind() {
                    "statement_block" => b.statements(body.children()),
                    _ => b.slots(Kind::Return, body, [Some(body)]),
                }
            });
        });
    }

    /// Returns the pattern that still has to be taken apart, with the variable that holds its value.
    fn parameter<'t>(&mut self, syntax: Syntax<'t>) -> Option<(Syntax<'t>, u32)> {
        let target = syntax.field("pattern").or(syntax.field("left")).unwrap_or(syntax);
        let is_rest = target.kind() == "rest_pattern";
        let target = if is_rest { target.first()? } else { target };
        if target.kind() == "this" {
            return None;
        }
        let name = Some(target).filter(|target| target.kind() == "identifier");
        let header = Header::new(syntax, name).with(Flags::MUTABLE).with_if(is_rest, Flags::REST);
        let index = self.variable(header, VariableRole::Parameter, Visible::InBlock, syntax, |b| {
            b.decorators(syntax.all("decorator"));
            b.type_annotation(syntax.field("type"));
            b.lower_all(syntax.field("value").or(syntax.field("right")));
        });
        name.is_none().then_some((target, index))
    }

    /// The `this.x = x` that a parameter property stands for.
    fn assign_field(&mut self, parameter: Syntax) {
        let Some(name) = parameter.field("pattern") else { return };
        self.node(Kind::Assign(None), parameter, |b| {
            b.node(Kind::Member(name.name()), name, |b| b.leaf(Kind::This(None), name));
            b.mention(name);
        });
    }

    pub(super) fn class(&mut self, syntax: Syntax, export: Option<Syntax>) {
        let role = if syntax.kind() == "interface_declaration" { ClassRole::Interface } else { ClassRole::Class };
        let members = || syntax.field("body").into_iter().flat_map(Syntax::children);
        self.scoped(header(syntax).class(role), syntax, |b| {
            b.decorators(export.into_iter().chain([syntax]).flat_map(|holder| holder.all("decorator")));
            b.heritage(syntax);
            for flags in [Flags::empty(), Flags::STATIC] {
                let state = members().filter(|m| holds_state(*m) && m.has("static") == flags.contains(Flags::STATIC));
                if state.clone().next().is_some() {
                    let initializer = Header::implicit(syntax, "").with(flags).function(FunctionRole::Initializer);
                    b.function(initializer, syntax, |b| {
                        b.node(Kind::Block, syntax, |b| state.for_each(|m| b.state(m)))
                    });
                }
            }
            let mut decorators = Vec::new();
            for member in members() {
                match member.kind() {
                    "decorator" => decorators.push(member),
                    "method_definition" | "abstract_method_signature" => {
                        b.decorated_function(member, &std::mem::take(&mut decorators));
                    }
                    "method_signature" if role == ClassRole::Interface => b.function_literal(member),
                    _ => {}
                }
            }
        });
    }

    fn heritage(&mut self, class: Syntax) {
        for clause in class.inside("class_heritage").chain(class.find("extends_type_clause")) {
            if matches!(clause.kind(), "implements_clause" | "extends_type_clause") {
                clause.operands().for_each(|supertype| self.type_annotation(Some(supertype)));
            } else if let Some(base) = if clause.kind() == "extends_clause" { clause.first() } else { Some(clause) } {
                let name = if base.kind() == "identifier" { base.name() } else { Default::default() };
                self.slots(Kind::Type(name), base, [Some(base)]);
            }
        }
    }

    fn state(&mut self, member: Syntax) {
        if member.kind() == "class_static_block" {
            return self.slot(member.field("body"));
        }
        let header = header(member).with_if(!member.has("readonly"), Flags::MUTABLE);
        self.node(header.variable(VariableRole::Field), member, |b| {
            b.decorators(member.all("decorator"));
            b.type_annotation(member.field("type"));
            b.lower_all(member.field("value"));
        });
    }

    fn decorators<'t>(&mut self, decorators: impl Iterator<Item = Syntax<'t>>) {
        for decorator in decorators {
            let Some(call) = decorator.first() else { continue };
            let name = call.field("function").unwrap_or(call).name();
            self.node(Kind::Annotation(name), decorator, |b| b.lower_all(call.inside("arguments")));
        }
    }
}

fn header(syntax: Syntax) -> Header {
    let flags = syntax.parts().filter(|part| !part.is_named()).map(|token| Flags::of(token.kind())).collect();
    Header::new(syntax, syntax.field("name").or(syntax.field("property"))).with(flags)
}

fn parameters(function: Syntax) -> impl Iterator<Item = Syntax> {
    function.field("parameters").into_iter().flat_map(Syntax::operands).chain(function.field("parameter"))
}

fn declares_field(parameter: &Syntax) -> bool {
    parameter.has("accessibility_modifier") || parameter.has("readonly")
}

fn holds_state(member: Syntax) -> bool {
    matches!(
        member.kind(),
        "field_definition" | "public_field_definition" | "property_signature" | "class_static_block"
    )
}
