//! Classes, methods, variables, types and annotations.

use super::Java;
use crate::builder::{Builder, Header, Visible};
use crate::concrete::Syntax;
use crate::{ClassRole, Flags, FunctionRole, Kind, Name, VariableRole};

impl Builder<Java> {
    pub(super) fn member(&mut self, syntax: Syntax) {
        match syntax.kind() {
            "method_declaration" | "annotation_type_element_declaration" => self.method(syntax, false),
            "class_declaration" | "enum_declaration" | "record_declaration" => self.class(syntax, ClassRole::Class),
            "interface_declaration" => self.class(syntax, ClassRole::Interface),
            "annotation_type_declaration" => self.class(syntax, ClassRole::Annotation),
            "enum_constant" => self.class(syntax, ClassRole::Singleton),
            _ => {}
        }
    }

    pub(super) fn class(&mut self, syntax: Syntax, role: ClassRole) {
        let members = members(syntax.field("body").or(syntax.find("class_body")));
        let is_constructor = |member: &Syntax| member.kind().ends_with("constructor_declaration");
        let extends = syntax.has("superclass");
        self.node(header(syntax, syntax).class(role), syntax, |b| {
            b.annotations(syntax);
            b.type_parameters(syntax);
            let lists = ["super_interfaces", "extends_interfaces"].into_iter().flat_map(|list| syntax.inside(list));
            let supertypes = syntax.inside("superclass").chain(lists.flat_map(Syntax::operands));
            supertypes.chain(syntax.field("type")).for_each(|supertype| b.written_type(supertype));

            let is_static = |member: &Syntax| {
                member.kind() == "static_initializer"
                    || role == ClassRole::Interface
                    || flags(*member).contains(Flags::STATIC)
            };
            let calls_super = role == ClassRole::Anonymous || extends && !members.iter().any(is_constructor);
            b.initializer(syntax, members.iter().copied().filter(|member| !is_static(member)), calls_super);
            let statics = Header::implicit(syntax, "").with(Flags::STATIC).function(FunctionRole::Initializer);
            b.function(statics, syntax, |b| {
                b.node(Kind::Block, syntax, |b| members.iter().copied().filter(is_static).for_each(|m| b.state(m)));
            });
            for member in &members {
                if is_constructor(member) { b.method(*member, extends) } else { b.member(*member) }
            }
        });
    }

    fn initializer<'t>(&mut self, class: Syntax, members: impl Iterator<Item = Syntax<'t>>, calls_super: bool) {
        let components = || class.inside("formal_parameters");
        let header = Header::new(class, class.field("name")).with_if(!class.has("formal_parameters"), Flags::IMPLICIT);
        self.function(header.function(FunctionRole::Initializer), class, |b| {
            components().for_each(|component| b.parameter(component));
            b.node(Kind::Block, class, |b| {
                if calls_super {
                    b.super_call(
                        class.field("name").or(class.field("type")).unwrap_or(class),
                        class.field("arguments"),
                    );
                }
                for (component, name) in components().filter_map(|one| Some((one, one.field("name")?))) {
                    b.parameter_field(Header::new(component, Some(name)), name, |b| b.describe(component));
                }
                members.for_each(|member| b.state(member));
            });
        });
    }

    fn super_call(&mut self, at: Syntax, arguments: Option<Syntax>) {
        self.node(Kind::Call, at, |b| {
            b.leaf(Kind::Super, at);
            b.lower_all(arguments.into_iter().flat_map(Syntax::children));
        });
    }

    fn state(&mut self, member: Syntax) {
        match member.kind() {
            "field_declaration" | "constant_declaration" => self.declarators(member, VariableRole::Field),
            "static_initializer" => self.slot(member.first()),
            "block" => self.lower(member),
            _ => {}
        }
    }

    /// A method, or a constructor. One in a class that `extends` another starts with `super()` unless it says otherwise.
    fn method(&mut self, syntax: Syntax, extends: bool) {
        let role = if syntax.field("type").is_some() { FunctionRole::Plain } else { FunctionRole::Constructor };
        self.function(header(syntax, syntax).function(role), syntax, |b| {
            b.annotations(syntax);
            b.type_parameters(syntax);
            syntax.inside("formal_parameters").for_each(|parameter| b.parameter(parameter));
            syntax.field("type").inspect(|&result| b.written_type(result));
            let Some(body) = syntax.field("body") else { return };
            b.node(Kind::Block, body, |b| {
                if extends && !body.has("explicit_constructor_invocation") {
                    b.super_call(syntax.field("name").unwrap_or(syntax), None);
                }
                b.statements(body.children());
            });
        });
    }

    pub(super) fn parameter(&mut self, syntax: Syntax) {
        match syntax.kind() {
            "identifier" => {
                self.variable(
                    Header::new(syntax, Some(syntax)),
                    VariableRole::Parameter,
                    Visible::After,
                    syntax,
                    |_| {},
                );
            }
            "formal_parameter" => self.local(syntax, syntax, VariableRole::Parameter, |_| {}),
            "spread_parameter" => {
                let header = header(syntax, syntax.last().unwrap_or(syntax)).with(Flags::REST);
                self.variable(header, VariableRole::Parameter, Visible::After, syntax, |_| {});
            }
            _ => {}
        }
    }

    pub(super) fn declarators(&mut self, declaration: Syntax, role: VariableRole) {
        for declarator in declaration.fields("declarator") {
            self.local(declaration, declarator, role, |b| b.lower_all(declarator.field("value")));
        }
    }

    /// A variable with the modifiers and type of `declaration` and the name of `named`.
    pub(super) fn local(
        &mut self,
        declaration: Syntax,
        named: Syntax,
        role: VariableRole,
        rest: impl FnOnce(&mut Self),
    ) {
        let is_constant = declaration.kind() == "constant_declaration";
        let is_final = is_constant || declaration.find("modifiers").is_some_and(|modifiers| modifiers.has("final"));
        let header = header(declaration, named).with_if(!is_final, Flags::MUTABLE).with_if(is_constant, Flags::STATIC);
        let index = self.node_at(header.variable(role), named.span(), |b| {
            b.describe(declaration);
            rest(b);
        });
        if role != VariableRole::Field {
            self.bind(header.name, index, Visible::After);
        }
    }

    fn describe(&mut self, declaration: Syntax) {
        self.annotations(declaration);
        let written = declaration.field("type").or(declaration.field("right"));
        written.filter(|written| written.text() != "var").inspect(|&written| self.written_type(written));
    }

    pub(super) fn written_type(&mut self, syntax: Syntax) {
        match syntax.kind() {
            "generic_type" => self.node(Kind::Type(syntax.first().unwrap_or(syntax).name()), syntax, |b| {
                syntax.inside("type_arguments").for_each(|argument| b.written_type(argument));
            }),
            "array_type" => self.node(Kind::Type(Name::from("Array")), syntax, |b| {
                syntax.field("element").inspect(|&element| b.written_type(element));
            }),
            "wildcard" | "annotated_type" => match syntax.last() {
                Some(bound) => self.written_type(bound),
                None => self.leaf(Kind::Type(Name::default()), syntax),
            },
            _ => self.leaf(Kind::Type(syntax.name()), syntax),
        }
    }

    fn type_parameters(&mut self, declaration: Syntax) {
        for parameter in declaration.inside("type_parameters") {
            let header = Header::new(parameter, parameter.find("type_identifier"));
            self.node(header.variable(VariableRole::TypeParameter), parameter, |b| {
                parameter.inside("type_bound").next().inspect(|&bound| b.written_type(bound));
            });
        }
    }

    fn annotations(&mut self, declaration: Syntax) {
        declaration.inside("modifiers").for_each(|annotation| self.annotation(annotation));
    }

    pub(super) fn annotation(&mut self, syntax: Syntax) {
        let name = syntax.field("name").map(Syntax::name).unwrap_or_default();
        self.node(Kind::Annotation(name), syntax, |b| b.lower_all(syntax.inside("annotation_argument_list")));
    }
}

fn header(declaration: Syntax, named: Syntax) -> Header {
    Header::new(named, named.field("name")).with(flags(declaration))
}

fn flags(declaration: Syntax) -> Flags {
    let modifiers = declaration.find("modifiers").into_iter().flat_map(Syntax::parts);
    modifiers.map(|part| if part.text() == "@Override" { Flags::OVERRIDE } else { Flags::of(part.kind()) }).collect()
}

fn members(body: Option<Syntax>) -> Vec<Syntax> {
    let nested = |member| match Syntax::kind(member) {
        "enum_body_declarations" | "ERROR" => members(Some(member)),
        _ => vec![member],
    };
    body.into_iter().flat_map(Syntax::children).flat_map(nested).collect()
}
