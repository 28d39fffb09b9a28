//! Types, modifiers and annotations.

use super::Kotlin;
use crate::builder::{Builder, Header};
use crate::concrete::{Syntax, dotted};
use crate::{Flags, Kind, VariableRole};

impl Builder<Kotlin> {
    /// Adds each type that is written directly in `holder`.
    pub(super) fn types_in(&mut self, holder: Syntax) {
        self.modified_types_in(holder, None);
    }

    fn modified_types_in<'t>(&mut self, holder: Syntax<'t>, mut modifiers: Option<Syntax<'t>>) {
        for part in holder.children() {
            match part.kind() {
                "type_modifiers" => modifiers = Some(part),
                "user_type" => self.node(Kind::Type(dotted(part.all("type_identifier"))), part, |b| {
                    part.all("type_arguments").last().inspect(|&arguments| b.type_arguments(arguments));
                }),
                "function_type" => self.function_type(part, modifiers.take()),
                "nullable_type" | "parenthesized_type" | "not_nullable_type" => {
                    self.modified_types_in(part, modifiers.take());
                }
                _ => {}
            }
        }
    }

    pub(super) fn type_arguments(&mut self, arguments: Syntax) {
        for argument in arguments.operands() {
            match argument.first() {
                Some(_) => self.types_in(argument),
                None => self.leaf(Kind::Type(Default::default()), argument),
            }
        }
    }

    fn function_type(&mut self, syntax: Syntax, modifiers: Option<Syntax>) {
        let modifiers = || modifiers.into_iter().flat_map(Syntax::parts);
        self.node(Kind::FunctionType(modifiers().map(|part| Flags::of(part.text())).collect()), syntax, |b| {
            modifiers().filter(|part| part.kind() == "annotation").for_each(|part| b.annotation(part));
            b.receiver(syntax);
            if let Some(parameters) = syntax.find("function_type_parameters") {
                b.types_in(parameters);
                parameters.all("parameter").for_each(|named| b.types_in(named));
            }
            b.types_in(syntax);
        });
    }

    pub(super) fn receiver(&mut self, declaration: Syntax) {
        if let Some(receiver) = declaration.find("receiver_type") {
            self.node(Kind::Receiver, receiver, |b| b.types_in(receiver));
        }
    }

    pub(super) fn type_parameters(&mut self, declaration: Syntax) {
        for parameter in declaration.inside("type_parameters") {
            let header = Header::new(parameter, parameter.find("type_identifier"));
            self.node(header.variable(VariableRole::TypeParameter), parameter, |b| b.types_in(parameter));
        }
    }

    pub(super) fn annotations(&mut self, modifiers: Option<Syntax>) {
        modifiers.into_iter().flat_map(|modifiers| modifiers.all("annotation")).for_each(|one| self.annotation(one));
    }

    pub(super) fn annotation(&mut self, syntax: Syntax) {
        let call = syntax.find("constructor_invocation").unwrap_or(syntax);
        let name = dotted(call.inside("user_type").filter(|part| part.kind() == "type_identifier"));
        self.node(Kind::Annotation(name), syntax, |b| b.lower_all(call.inside("value_arguments")));
    }
}

/// The header of a declaration, named by its first identifier.
pub(super) fn header(declaration: Syntax) -> Header {
    let named = declaration.find("variable_declaration").unwrap_or(declaration);
    let name = named.children().find(|part| matches!(part.kind(), "simple_identifier" | "type_identifier"));
    let is_mutable = declaration.find("binding_pattern_kind").is_some_and(|keyword| keyword.text() == "var");
    Header::new(declaration, name).with(flags(declaration.find("modifiers"))).with_if(is_mutable, Flags::MUTABLE)
}

pub(super) fn flags(modifiers: Option<Syntax>) -> Flags {
    modifiers.into_iter().flat_map(Syntax::children).map(|modifier| Flags::of(modifier.text())).collect()
}
