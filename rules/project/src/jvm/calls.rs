//! Which functions a call runs.

use std::rc::Rc;

use runorder_syntax::{ClassRole, FunctionRole, Kind, Name, Node};

use super::{Jvm, Of, is_kotlin};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Lambda, Operand};
use crate::flow::Frames;

/// With more implementations than this, a call says little about any one of them.
const MAX_IMPLEMENTATIONS: usize = 3;
const FLOW: &str = "kotlinx.coroutines.flow.Flow";

/// A function that a call runs, seen from the call.
pub struct Callee<'a> {
    pub function: Node<'a>,
    pub frames: Frames<'a>,
    /// How the library runs it, if it is an argument of a library call.
    pub facts: Option<&'static Lambda>,
}

impl<'a> Jvm<'a> {
    /// The project functions that a call, property access or function reference runs.
    pub fn targets(&self, site: Node<'a>) -> Rc<[Node<'a>]> {
        self.targets.get(site, || {
            let all = self.all_targets(site);
            if all.len() > MAX_IMPLEMENTATIONS { Rc::default() } else { all.into() }
        })
    }

    /// The same, however many implementations there are.
    pub fn all_targets(&self, site: Node<'a>) -> Vec<Node<'a>> {
        if self.does(site) == Some(Does::Close) {
            return self.method_of(site.receiver(), "close");
        }
        let resolved = self.resolve(site);
        let mut targets = Vec::new();
        if resolved.declarations.is_empty() && site.is_call() {
            targets
                .extend(resolved.receiver.iter().flat_map(|receiver| self.library_overrides(receiver, resolved.name)));
        }
        for declaration in self.surely_run(resolved.declarations.clone()) {
            if declaration.is_class() {
                let is_made = site.is_call() || matches!(site.kind(), Kind::Reference(_));
                targets.extend(if is_made {
                    self.surely_run(self.constructors(declaration, site))
                } else {
                    Vec::new()
                });
                continue;
            }
            let is_write =
                site.assignment().is_some() || site.is_call() && site.word().starts_with("set") && !is_kotlin(site);
            let role = if is_write { FunctionRole::Setter } else { FunctionRole::Getter };
            let members = self.dispatch(declaration, site).into_iter();
            targets.extend(
                members
                    .filter_map(|member| if member.is_function() { Some(member) } else { member.function_with(role) }),
            );
            if declaration.is_variable() && is_kotlin(site) {
                targets.extend(self.method_of(site.callee(), "invoke"));
            }
        }
        targets.retain(|target| target.body().is_some());
        targets
    }

    /// The implementations of a method that the language calls on a value without naming it.
    fn method_of(&self, value: Option<Node<'a>>, name: &str) -> Vec<Node<'a>> {
        let Some(of) = value.and_then(|value| self.type_of(value)) else { return Vec::new() };
        let method = self.members(&of, Name::from(name)).into_iter().find(|member| member.is_function());
        method.map_or_else(
            || self.library_overrides(&of, Name::from(name)),
            |method| self.implementations(method, of.of, value),
        )
    }

    /// The declarations that a use of a member may end up in.
    pub(super) fn dispatch(&self, member: Node<'a>, site: Node<'a>) -> Vec<Node<'a>> {
        match self.resolve(site).receiver.as_ref().filter(|_| site.receiver().is_none_or(|it| it.kind() != Kind::Super))
        {
            Some(receiver) => self.implementations(member, receiver.of, site.receiver()),
            None => vec![member],
        }
    }

    fn implementations(&self, member: Node<'a>, of: Of<'a>, receiver: Option<Node<'a>>) -> Vec<Node<'a>> {
        let mut overrides = self.overrides(member);
        if overrides.is_empty() {
            return vec![member];
        }
        let is_under =
            |it: Node<'a>, of| it.declaring_class().is_some_and(|class| self.is_subtype(Of::Class(class), of));
        if let Some(built) = receiver.and_then(|receiver| self.built_class(receiver)) {
            let own = self.members(&self.class_type(built), member.name().unwrap_or_default());
            return own.into_iter().filter(|it| *it == member || overrides.contains(it)).take(1).collect();
        }
        // An `actual` class is no subtype of its `expect`, but has its name.
        let is_actual = |it: Node<'a>| it.declaring_class().map(Node::name) == member.declaring_class().map(Node::name);
        overrides.retain(|&it| is_under(it, of) || is_actual(it) || matches!(of, Of::Parameter(_)));
        overrides.push(member);
        overrides.retain(|it| {
            it.body().is_some() && it.is_function()
                || it.value().is_some()
                || it.function_with(FunctionRole::Getter).is_some()
        });
        overrides
    }

    /// The class that an expression is seen to be made from.
    fn built_class(&self, value: Node<'a>) -> Option<Node<'a>> {
        let (origin, _) = self.origin(value, &Frames::default());
        let made = if origin.is_class() { Some(origin) } else { self.declaration(origin) };
        let is_built = |class: &Node| {
            origin.is_call() && class.class_role() == Some(ClassRole::Class)
                || matches!(class.class_role(), Some(ClassRole::Singleton | ClassRole::Anonymous))
        };
        made.filter(is_built)
    }

    /// Everything that a call runs and that can be told: project functions, function values, and lambdas in arguments.
    pub fn callees(&self, site: Node<'a>, frames: &Frames<'a>, targets: &[Node<'a>]) -> Vec<Callee<'a>> {
        // Going forwards, the calls that were made long ago only make values unknown when they are forgotten.
        let outer = if frames.is_full() { &Frames::default() } else { frames };
        let mut callees: Vec<_> = targets
            .iter()
            .map(|&function| Callee { function, frames: outer.entering(function, site), facts: None })
            .collect();
        let mut add = |value: Node<'a>, facts| {
            let (origin, frames) = self.origin(value, frames);
            let functions = match origin.kind() {
                Kind::Reference(_) => self.targets(origin).to_vec(),
                Kind::Class { .. } => {
                    origin.members().filter(|it| it.is_function() && matches!(it.word(), "run" | "call")).collect()
                }
                _ => Vec::from_iter(origin.is_function().then_some(origin)),
            };
            callees.extend(functions.into_iter().map(|function| Callee { function, frames: frames.clone(), facts }));
        };
        if !site.is_call() {
            return callees;
        }
        match self.declaration(site) {
            Some(variable) if variable.is_variable() => add(site.callee().unwrap_or(site), None),
            _ if targets.is_empty() && self.is_invocation(site) => {
                site.receiver().into_iter().for_each(|value| add(value, None))
            }
            _ => {}
        }
        if let Some(facts) = self.lambda_facts(site) {
            site.arguments().for_each(|argument| add(argument.unnamed(), Some(facts)));
        }
        callees
    }

    /// Whether `value.name()` runs the value, given that it is a lambda.
    pub(super) fn is_invocation(&self, call: Node<'a>) -> bool {
        match self.declaration(call) {
            Some(method) => method.is_function() && method.body().is_none(),
            None if call.word() == "apply" => !is_kotlin(call) || call.argument(0).is_some_and(|it| !it.is_lambda()),
            None => matches!(call.word(), "invoke" | "run" | "call" | "get" | "accept" | "test"),
        }
    }

    pub(super) fn is_flow(&self, value: Node<'a>) -> bool {
        self.type_of(value).is_some_and(|of| self.is_a(&of, FLOW))
    }

    /// The operand that a library call's result is, or for a lambda, what that returns.
    pub(super) fn handed_back(&self, call: Node<'a>) -> Option<Node<'a>> {
        let only_lambda = call
            .argument(0)
            .filter(|it| it.is_lambda() && it.is_last_child() && call.word().starts_with(char::is_uppercase));
        let returns = self.fact(&catalogue().jvm.result, call).filter(|returns| returns.is_same);
        match returns.and_then(|returns| returns.of) {
            Some(Operand::Receiver) => call.receiver(),
            Some(Operand::Argument) => call.argument(0),
            Some(_) => call.arguments().last()?.unnamed().results().last(),
            // `Runnable { … }` and its like convert a lambda.
            None => only_lambda.filter(|_| match self.declaration(call) {
                Some(class) => class.class_role() == Some(ClassRole::Interface),
                None => self.lambda_facts(call).is_none(),
            }),
        }
    }
}
