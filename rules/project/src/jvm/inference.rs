//! The type of an expression or declaration.

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Name, Node, Op};

use super::overloads::pairs;
use super::types::{Substitution, is_type_declaration};
use super::{Jvm, Of, Type, is_kotlin};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::Operand;
use crate::flow::{alternatives, call_around};
use crate::guards::guards;

pub(super) const COROUTINE_SCOPE: &str = "kotlinx.coroutines.CoroutineScope";

impl<'a> Jvm<'a> {
    /// For a function it is the result's type, and for a written type its meaning.
    pub fn type_of(&self, node: Node<'a>) -> Option<Type<'a>> {
        self.types.get(node, || match node.kind() {
            Kind::Type(_) | Kind::FunctionType(_) => self.written_type(node),
            Kind::Text(_) | Kind::Template => Some(Type::library("java.lang.String")),
            Kind::Number(_) => Some(Type::library("Int")),
            Kind::Bool(_) => Some(Type::library("Boolean")),
            Kind::Variable { .. } => self.variable_type(node),
            Kind::Function { role: FunctionRole::Lambda, .. } | Kind::Reference(_) => {
                Some(Type::new(Of::Function(node)))
            }
            Kind::Function { .. } => self.result_type(node),
            Kind::Class { .. } => Some(self.class_type(node)),
            Kind::Local(_) | Kind::Name(_) | Kind::Member(_) => self.narrowed(node).or_else(|| self.site_type(node)),
            Kind::Call => self.site_type(node),
            Kind::New => self.type_of(node.callee()?),
            Kind::Cast => self.type_of(node.declared_type()?),
            Kind::This(label) => {
                let is_meant = |scope: Node| {
                    label.is_none()
                        || scope.name() == label
                        || scope.parent().is_some_and(|it| it.is_call() && it.name() == label)
                };
                self.implicit_receivers(node).find(|(scope, _)| is_meant(*scope)).map(|(_, receiver)| receiver)
            }
            Kind::Super => self.lineage(&self.class_type(node.enclosing_class()?)).into_iter().nth(1),
            Kind::Index | Kind::Item => self.element_type(&self.type_of(node.child(0)?)?),
            Kind::Binary(Op::Add) => self.type_of(node.child(0)?),
            _ => {
                alternatives(node)?.into_iter().filter_map(|it| self.type_of(it)).reduce(|a, b| self.common_type(a, &b))
            }
        })
    }

    /// The nearest supertype of two project classes, or else the first type.
    fn common_type(&self, first: Type<'a>, second: &Type<'a>) -> Type<'a> {
        let shared =
            second.class().and_then(|_| self.lineage(&first).into_iter().find(|it| self.is_subtype(second.of, it.of)));
        shared.unwrap_or(first)
    }

    fn element_type(&self, of: &Type<'a>) -> Option<Type<'a>> {
        self.lineage(of).iter().filter(|it| it.library_name().is_some()).find_map(Type::element)
    }

    /// A Kotlin smart cast.
    fn narrowed(&self, name: Node<'a>) -> Option<Type<'a>> {
        if !is_kotlin(name) || name.binding().is_none() || !name.is_first_child() {
            return None;
        }
        let parts = guards(name, name.binding()?.owner()).into_iter().flat_map(|guard| guard.parts(&|_| None));
        parts.filter(|guard| guard.holds).find_map(|guard| {
            let (subject, test) = match guard.condition.kind() {
                Kind::Case => (
                    guard.condition.parent()?.child(0)?,
                    guard.condition.child(0)?.child(0).filter(|it| it.is_last_child())?,
                ),
                _ => (guard.condition.child(0)?, guard.condition),
            };
            let is_about_name = subject.binding().unwrap_or(subject) == name.binding()?;
            (test.kind() == Kind::Is && is_about_name).then(|| self.type_of(test.declared_type()?))?
        })
    }

    fn variable_type(&self, variable: Node<'a>) -> Option<Type<'a>> {
        if let Some(written) = variable.declared_type() {
            let written = self.type_of(written);
            return if variable.flags().contains(Flags::REST) {
                Some(Type::library("kotlin.Array").with([written]))
            } else {
                written
            };
        }
        if variable.is_parameter() {
            return self.lambda_parameter_type(variable);
        }
        match variable.value() {
            Some(delegate) if variable.flags().contains(Flags::DELEGATED) => {
                let delegate = self.type_of(delegate)?;
                delegate.element().or(delegate
                    .class()
                    .is_some()
                    .then_some(delegate)
                    .filter(|it| self.members(it, Name::from("getValue")).is_empty()))
            }
            Some(value) => self.type_of(value).map(|it| it.as_static(false)),
            None => self.type_of(variable.function_with(FunctionRole::Getter)?),
        }
    }

    fn result_type(&self, function: Node<'a>) -> Option<Type<'a>> {
        match function.declared_type() {
            Some(written) => self.type_of(written),
            None => function.results().last().and_then(|result| self.type_of(result)).map(|it| it.as_static(false)),
        }
    }

    /// The type of a name or call.
    fn site_type(&self, site: Node<'a>) -> Option<Type<'a>> {
        let resolved = self.resolve(site);
        let Some(&declaration) = resolved.declarations.first() else { return self.library_type(site) };
        if is_type_declaration(declaration) {
            let named = self.declared_as(declaration)?;
            let is_instance = site.is_call() || site.word() == "INSTANCE";
            let arguments: Vec<_> = site.types().map(|it| self.type_of(it)).collect();
            return Some(if is_instance {
                named.with(arguments)
            } else {
                named.as_static(declaration.class_role() != Some(ClassRole::Singleton))
            });
        }
        let declared = self.type_of(declaration)?.substituted(&self.substitution(site, declaration));
        match declared.of {
            _ if !site.is_call()
                || declaration.is_function()
                || !is_kotlin(site)
                || declaration.name() != site.name() =>
            {
                Some(declared)
            }
            Of::Function(function) if function.is_type() => self.type_of(function.declared_type()?),
            Of::Function(lambda) => self.result_type(lambda),
            Of::Class(_) => self.type_of(*self.members(&declared, Name::from("invoke")).first()?),
            _ => declared.element(),
        }
    }

    /// What the receiver, the type arguments and the plain arguments say about a declaration's type parameters.
    fn substitution(&self, site: Node<'a>, declaration: Node<'a>) -> Substitution<'a> {
        let mut substitution = self.substitution_before_lambdas(site, declaration);
        if declaration.type_parameters().next().is_some() {
            for (argument, parameter) in
                pairs(declaration, site).into_iter().filter(|pair| pair.0.unnamed().is_lambda())
            {
                let result = parameter.declared_type().and_then(Node::declared_type);
                self.unify(
                    result.and_then(|it| self.type_of(it)),
                    || self.result_type(argument.unnamed()),
                    &mut substitution,
                );
            }
        }
        substitution
    }

    fn substitution_before_lambdas(&self, site: Node<'a>, declaration: Node<'a>) -> Substitution<'a> {
        let receiver = self.resolve(site).receiver.clone();
        let lineage = receiver.iter().flat_map(|receiver| self.lineage(receiver));
        let mut substitution: Substitution = lineage.flat_map(|it| it.substitution()).collect();
        if declaration.type_parameters().next().is_some() {
            substitution.extend(
                declaration
                    .type_parameters()
                    .zip(site.types())
                    .filter_map(|(it, given)| Some((it, self.type_of(given)?))),
            );
            self.unify(declaration.receiver_type().and_then(|it| self.type_of(it)), || receiver, &mut substitution);
            for (argument, parameter) in
                pairs(declaration, site).into_iter().filter(|pair| !pair.0.unnamed().is_lambda())
            {
                self.unify(self.type_of(parameter), || self.type_of(argument.unnamed()), &mut substitution);
            }
        }
        substitution
    }

    fn unify(&self, wanted: Option<Type<'a>>, given: impl FnOnce() -> Option<Type<'a>>, into: &mut Substitution<'a>) {
        let Some(wanted) = wanted else { return };
        if let Of::Parameter(parameter) = wanted.of {
            into.extend(given().map(|given| (parameter, given.as_static(false))));
        } else if let Some(Of::Parameter(parameter)) = wanted.element().map(|element| element.of) {
            into.extend(given().and_then(|given| given.element()).map(|element| (parameter, element)));
        }
    }

    fn library_type(&self, site: Node<'a>) -> Option<Type<'a>> {
        let resolved = self.resolve(site);
        let is_class_name = resolved.name.starts_with(char::is_uppercase);
        if let Some(returns) = self.fact(&catalogue().jvm.result, site).filter(|_| site.is_call() || !is_class_name) {
            let operand = returns.of.and_then(|operand| self.operand_type(site, operand));
            return match &returns.class {
                Some(class) => Some(Type::library(class).with([operand])),
                None => operand,
            };
        }
        let path = match (site.receiver(), &resolved.receiver) {
            (Some(_), Some(Type { of: Of::Library(outer), is_static: true, .. }))
                if is_class_name || !site.is_call() =>
            {
                format!("{outer}.{}", resolved.name)
            }
            (None, _) if is_class_name => self.qualified(site.name()?, site).to_string(),
            (None, _) if !site.is_call() && catalogue().jvm.package_roots.iter().any(|root| root == site.word()) => {
                site.word().into()
            }
            _ => return None,
        };
        Some(Type::library(&path).with(site.types().map(|it| self.type_of(it))).as_static(!site.is_call()))
    }

    fn operand_type(&self, site: Node<'a>, operand: Operand) -> Option<Type<'a>> {
        let written = || self.type_of(site.types().last().filter(|_| site.is_call())?);
        let receiver = || match site.receiver() {
            Some(receiver) => self.type_of(receiver),
            None => self.implicit_receivers(site).next().map(|(_, receiver)| receiver),
        };
        let of = match operand {
            Operand::Receiver => receiver(),
            Operand::Element => self.element_type(&receiver()?),
            Operand::Argument => written().or_else(|| self.type_of(site.argument(0)?)),
            Operand::Lambda => {
                written().or_else(|| self.result_type(site.arguments().last()?.unnamed()).filter(|_| site.is_call()))
            }
            Operand::TypeArgument => {
                written().or_else(|| self.type_of(site.argument(0).filter(|it| it.word() == "class")?.receiver()?))
            }
            Operand::Scope => Some(Type::library(COROUTINE_SCOPE)),
        };
        of.map(|it| it.as_static(false))
    }

    /// The function type or functional method that the project declares for a lambda, with what its parameters stand for.
    pub(super) fn expected_signature(&self, lambda: Node<'a>) -> Option<(Node<'a>, Substitution<'a>)> {
        let (expected, substitution) = match call_around(lambda) {
            Some((call, argument)) => {
                let declaration = self.declaration(call)?;
                let function = if declaration.is_class() {
                    self.constructors(declaration, call).first().copied()
                } else {
                    Some(declaration)
                };
                match function.and_then(|function| pairs(function, call).into_iter().find(|pair| pair.0 == argument)) {
                    Some((_, parameter)) => {
                        (self.type_of(parameter)?, self.substitution_before_lambdas(call, declaration))
                    }
                    None => (self.declared_as(Some(declaration).filter(|it| it.is_class())?)?, Vec::new()),
                }
            }
            None => {
                let holder = lambda
                    .parent()
                    .map(|parent| if parent.kind() == Kind::Return { parent.owner() } else { parent })?;
                (self.type_of(holder.declared_type().filter(|_| !holder.is_call())?)?, Vec::new())
            }
        };
        match expected.of {
            Of::Function(signature) => Some((signature, substitution)),
            Of::Class(interface) => {
                let method = interface.members().find(|member| member.is_function() && member.body().is_none())?;
                Some((method, expected.substituted(&substitution).substitution()))
            }
            _ => None,
        }
    }

    pub(super) fn lambda_receiver(&self, lambda: Node<'a>) -> Option<Type<'a>> {
        self.receivers.get(lambda, || {
            if let Some((signature, substitution)) = self.expected_signature(lambda) {
                return Some(self.type_of(signature.receiver_type()?)?.substituted(&substitution));
            }
            let (call, facts) = self.library_call_around(lambda)?;
            self.operand_type(call, facts.this?)
        })
    }

    /// Whether a lambda with no parameter list has an `it`.
    pub(super) fn takes_parameter(&self, lambda: Node<'a>) -> bool {
        match self.expected_signature(lambda) {
            Some((signature, _)) => !parameter_types(signature).is_empty(),
            None => self.library_call_around(lambda).is_none_or(|(_, facts)| facts.it.is_some() || facts.for_each),
        }
    }

    fn lambda_parameter_type(&self, parameter: Node<'a>) -> Option<Type<'a>> {
        let lambda = parameter.owner();
        if let Some((signature, substitution)) = self.expected_signature(lambda) {
            let position = lambda.parameters().position(|other| other == parameter)?;
            return Some(self.type_of(*parameter_types(signature).get(position)?)?.substituted(&substitution));
        }
        let (call, facts) =
            self.library_call_around(lambda).filter(|_| lambda.parameters().last() == Some(parameter))?;
        self.operand_type(call, facts.it?)
    }
}

/// The parameters of a method, or the parameter types of a function type.
fn parameter_types(signature: Node) -> Vec<Node> {
    if signature.is_function() {
        signature.parameters().collect()
    } else {
        signature.types().filter(|it| !it.is_last_child()).collect()
    }
}
