//! Functions, properties and classes.

use super::types::{flags, header};
use super::{Kotlin, statements};
use crate::builder::{Builder, Header, Visible};
use crate::concrete::Syntax;
use crate::{ClassRole, Flags, FunctionRole, Kind, VariableRole};

/// A property's getter and setter.
type Accessors<'t> = [Option<Syntax<'t>>; 2];

impl Builder<Kotlin> {
    pub(super) fn declaration(&mut self, syntax: Syntax) {
        match syntax.kind() {
            "function_declaration" => self.named_function(syntax, FunctionRole::Plain),
            "secondary_constructor" => self.named_function(syntax, FunctionRole::Constructor),
            "class_declaration" if syntax.has("interface") => self.class(syntax, ClassRole::Interface),
            "class_declaration" if syntax.inside("modifiers").any(|modifier| modifier.text() == "annotation") => {
                self.class(syntax, ClassRole::Annotation);
            }
            "class_declaration" => self.class(syntax, ClassRole::Class),
            "object_declaration" | "enum_entry" => self.class(syntax, ClassRole::Singleton),
            "companion_object" => self.class(syntax, ClassRole::Companion),
            "type_alias" => self.node(header(syntax).variable(VariableRole::TypeAlias), syntax, |b| b.types_in(syntax)),
            _ => {}
        }
    }

    pub(super) fn local_declaration(&mut self, syntax: Syntax) {
        self.bind(header(syntax).name, self.next_index(), Visible::After);
        self.declaration(syntax);
    }

    pub(super) fn named_function(&mut self, syntax: Syntax, role: FunctionRole) {
        let header = if syntax.kind() == "anonymous_function" { Header::new(syntax, None) } else { header(syntax) };
        self.function(header.function(role), syntax, |b| {
            b.annotations(syntax.find("modifiers"));
            b.type_parameters(syntax);
            b.receiver(syntax);
            syntax.find("function_value_parameters").inspect(|&list| b.parameters(list));
            syntax.all("parameter_with_optional_type").for_each(|only| b.parameter(only, None, None));
            b.types_in(syntax);
            match syntax.find("function_body") {
                Some(body) if body.has("=") => {
                    b.node(Kind::Block, body, |b| b.slots(Kind::Return, body, [body.last()]))
                }
                Some(body) => b.block(body, statements(body)),
                None if role == FunctionRole::Constructor => b.node(Kind::Block, syntax, |b| {
                    if let Some(call) = syntax.find("constructor_delegation_call") {
                        b.delegate_to(if call.has("this") { Kind::This(None) } else { Kind::Super }, call);
                    }
                    b.lower_all(statements(syntax));
                }),
                None => {}
            }
        });
    }

    /// Modifiers and default values are siblings of the parameter that they belong to.
    fn parameters(&mut self, list: Syntax) {
        let parts: Vec<_> = list.parts().collect();
        for (at, &parameter) in parts.iter().enumerate().filter(|(_, part)| part.kind() == "parameter") {
            let modifiers = parts[..at].last().filter(|before| before.kind() == "parameter_modifiers");
            let default = parts.get(at + 1).filter(|after| after.kind() == "=").and(parts.get(at + 2));
            self.parameter(parameter, modifiers.copied(), default.copied());
        }
    }

    pub(super) fn parameter(&mut self, syntax: Syntax, modifiers: Option<Syntax>, default: Option<Syntax>) {
        self.variable(header(syntax).with(flags(modifiers)), VariableRole::Parameter, Visible::After, syntax, |b| {
            b.annotations(modifiers);
            b.types_in(syntax);
            b.lower_all(default);
        });
    }

    /// A call of another constructor.
    fn delegate_to(&mut self, target: Kind, call: Syntax) {
        self.node(Kind::Call, call, |b| {
            b.leaf(target, call.find("user_type").unwrap_or(call));
            b.lower_all(call.inside("value_arguments"));
        });
    }

    pub(super) fn property(&mut self, syntax: Syntax, [getter, setter]: Accessors) {
        let header = header(syntax).with_if(syntax.has("property_delegate"), Flags::DELEGATED);
        self.node(header.variable(VariableRole::Field), syntax, |b| {
            b.annotations(syntax.find("modifiers"));
            b.type_parameters(syntax);
            b.receiver(syntax);
            syntax.find("variable_declaration").inspect(|&variable| b.types_in(variable));
            b.lower_all(initial_value(syntax));
            for (accessor, role) in [(getter, FunctionRole::Getter), (setter, FunctionRole::Setter)] {
                accessor.filter(|accessor| accessor.has("function_body")).inspect(|&it| b.named_function(it, role));
            }
        });
    }

    pub(super) fn local_property(&mut self, syntax: Syntax) {
        let value = |b: &mut Self| b.lower_all(initial_value(syntax));
        match syntax.find("variable_declaration") {
            Some(variable) => self.local(syntax, variable, value),
            None => self.node(Kind::Block, syntax, |b| b.locals(syntax, value)),
        }
    }

    /// Declares the variable of `declaration`, whose type is written in `typed`.
    pub(super) fn local(&mut self, declaration: Syntax, typed: Syntax, value: impl FnOnce(&mut Self)) {
        let header = header(declaration).with_if(declaration.has("property_delegate"), Flags::DELEGATED);
        self.variable(header, VariableRole::Local, Visible::After, declaration, |b| {
            b.types_in(typed);
            value(b);
        });
    }

    /// Declares one variable, or each of `(a, b)`, whose values are not followed.
    pub(super) fn locals(&mut self, holder: Syntax, value: impl FnOnce(&mut Self)) {
        match holder.find("variable_declaration") {
            Some(variable) => self.local(variable, variable, value),
            None => {
                value(self);
                holder.inside("multi_variable_declaration").for_each(|part| self.local(part, part, |_| {}));
            }
        }
    }

    pub(super) fn class(&mut self, syntax: Syntax, role: ClassRole) {
        let header = match header(syntax) {
            unnamed if role == ClassRole::Companion && unnamed.name.is_empty() => Header::implicit(syntax, "Companion"),
            header => header,
        };
        let body = syntax.find("class_body").or(syntax.find("enum_class_body"));
        let members: Vec<_> = body.map(with_accessors).unwrap_or_default();
        self.node(header.class(role), syntax, |b| {
            b.annotations(syntax.find("modifiers"));
            b.type_parameters(syntax);
            for supertype in syntax.all("delegation_specifier") {
                let wrapper = supertype.find("constructor_invocation").or(supertype.find("explicit_delegation"));
                b.types_in(wrapper.unwrap_or(supertype));
            }
            b.initializer(syntax, header, &members);
            members.iter().for_each(|&(member, _)| b.declaration(member));
        });
    }

    fn initializer(&mut self, class: Syntax, named: Header, members: &[(Syntax, Accessors)]) {
        let parameters = || class.inside("primary_constructor").filter(|part| part.kind() == "class_parameter");
        let is_implicit = !class.has("primary_constructor");
        let mut named = named;
        named.flags = if is_implicit { Flags::IMPLICIT } else { Flags::empty() };
        self.function(named.function(FunctionRole::Initializer), class, |b| {
            b.annotations(class.find("primary_constructor").and_then(|constructor| constructor.find("modifiers")));
            parameters()
                .for_each(|parameter| b.parameter(parameter, parameter.find("modifiers"), parameter.after("=")));
            b.node(Kind::Block, class, |b| {
                for supertype in class.all("delegation_specifier") {
                    supertype.find("constructor_invocation").inspect(|&call| b.delegate_to(Kind::Super, call));
                    supertype.find("explicit_delegation").inspect(|&by| b.interface_delegate(by));
                }
                if class.has("value_arguments") {
                    b.node(Kind::Unknown, class, |b| b.lower_all(class.inside("value_arguments")));
                }
                for parameter in parameters().filter(|parameter| parameter.has("binding_pattern_kind")) {
                    let Some(name) = parameter.find("simple_identifier") else { continue };
                    b.parameter_field(header(parameter), name, |b| {
                        b.annotations(parameter.find("modifiers"));
                        b.types_in(parameter);
                    });
                }
                for &(member, accessors) in members {
                    match member.kind() {
                        "property_declaration" => b.property(member, accessors),
                        "anonymous_initializer" => b.block(member, statements(member)),
                        _ => {}
                    }
                }
            });
        });
    }

    /// `Interface by value` is a field with no name.
    fn interface_delegate(&mut self, syntax: Syntax) {
        self.node(Header::implicit(syntax, "").variable(VariableRole::Field), syntax, |b| {
            b.types_in(syntax);
            b.slot(syntax.after("by"));
        });
    }
}

fn initial_value(property: Syntax) -> Option<Syntax> {
    property.after("=").or(property.find("property_delegate").and_then(Syntax::last))
}

/// The children of a file or class body. The grammar puts a property's accessors inside it or after it.
pub(super) fn with_accessors(parent: Syntax) -> Vec<(Syntax, Accessors)> {
    let mut declarations: Vec<(Syntax, Accessors)> = Vec::new();
    for child in parent.children() {
        match (child.kind(), declarations.last_mut()) {
            ("getter", Some((_, accessors))) => accessors[0] = Some(child),
            ("setter", Some((_, accessors))) => accessors[1] = Some(child),
            ("ERROR", _) => declarations.extend(with_accessors(child)),
            _ => declarations.push((child, [child.find("getter"), child.find("setter")])),
        }
    }
    declarations
}
