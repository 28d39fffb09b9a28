//! Which functions a call runs, and who calls a function.

use std::rc::Rc;

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Name, Node};

use super::overloads::pairs;
use super::{Jvm, Of, capitalized, is_kotlin, property_name};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Lambda, Operand, Runs};
use crate::flow::{Frames, Links};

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

    /// The calls, accesses and references that may mean a declaration, or a member that it overrides.
    pub(super) fn sites_for(&self, declaration: Node<'a>) -> Rc<[Node<'a>]> {
        self.mentions.get(declaration, || {
            let names =
                self.names_for(declaration).into_iter().filter(|name| !matches!(name.kind(), Kind::Annotation(_)));
            let mut sites: Vec<_> =
                names.filter_map(|name| name.called().or(Some(name).filter(|it| !it.is_type()))).collect();
            sites.sort_unstable();
            sites.dedup();
            sites.into()
        })
    }

    fn names_for(&self, declaration: Node<'a>) -> Vec<Node<'a>> {
        let name = declaration.word();
        let mut names = self.index.references(declaration).to_vec();
        let is_local = declaration.declaring_class().is_none() && declaration.parent() != declaration.root().body();
        if is_local && !declaration.is_class() {
            let as_extension =
                declaration.receiver_type().or(declaration.declared_type().and_then(Node::receiver_type));
            let members = self
                .index
                .mentions(name)
                .iter()
                .filter(|it| as_extension.is_some() && declaration.owner().contains(**it));
            names.extend(members);
            // An inner lambda with no parameter of its own sees the outer `it`.
            let inner_its = declaration
                .owner()
                .subtree()
                .filter(|it| declaration.flags().contains(Flags::IMPLICIT) && it.binding().is_some());
            names.extend(inner_its.filter(|it| it.word() == name));
            return names;
        }
        names.extend(self.mentions_named(name));
        if declaration.is_field() {
            names.extend(
                ["get", "set"]
                    .into_iter()
                    .flat_map(|prefix| self.mentions_named(format!("{prefix}{}", capitalized(name)))),
            );
        } else if declaration.is_class() {
            let subclasses = self.subclasses(declaration);
            let constructors = subclasses
                .iter()
                .chain([&declaration])
                .flat_map(|class| class.children())
                .filter(|it| is_constructor(*it));
            names.extend(
                constructors
                    .flat_map(Node::own_code)
                    .filter(|it| matches!(it.kind(), Kind::This(_) | Kind::Super) && it.called().is_some()),
            );
        } else {
            names.extend(
                property_name(name)
                    .filter(|_| !is_kotlin(declaration))
                    .map(|it| self.mentions_named(it))
                    .unwrap_or_default(),
            );
            match name {
                "close" => names.extend(self.mentions_named("use")),
                "invoke" => names.extend(self.callable_values(declaration)),
                _ => {}
            }
        }
        names
    }

    /// The uses of variables that are declared with the class of an `invoke`, or with one of its supertypes.
    fn callable_values(&self, invoke: Node<'a>) -> Vec<Node<'a>> {
        let lineage = invoke.declaring_class().map(|class| self.lineage(&self.class_type(class))).unwrap_or_default();
        let mentions = lineage.iter().filter_map(|it| it.class()?.name()).flat_map(|name| self.mentions_named(name));
        let variables = mentions
            .filter_map(|mention| mention.ancestors().take_while(|it| !it.is_class()).find(|it| it.is_variable()));
        variables.flat_map(|variable| self.names_for(variable)).filter(|name| name.called().is_some()).collect()
    }

    /// The calls, property accesses and function references that run a function.
    pub fn callers(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let sites = self.sites_for(named_as(function));
        sites.iter().copied().filter(|&site| self.targets(site).contains(&function)).collect()
    }

    /// Whether the project calls a function in a way that cannot be followed.
    pub(super) fn may_be_called(&self, function: Node<'a>) -> bool {
        self.sites_for(named_as(function)).iter().filter(|site| !function.contains(**site)).any(|&site| {
            let resolved = self.resolve(site);
            let is_unresolved =
                resolved.declarations.is_empty() && (site.receiver().is_none() || resolved.receiver.is_none());
            is_unresolved && site.is_call() || self.all_targets(site).contains(&function)
        })
    }

    /// Everything that a call runs and that can be told: project functions, function values, and lambdas in arguments.
    pub fn callees(&self, site: Node<'a>, frames: &Frames<'a>, targets: &[Node<'a>]) -> Vec<Callee<'a>> {
        let mut callees: Vec<_> = targets
            .iter()
            .map(|&function| Callee { function, frames: frames.entering(function, site), facts: None })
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
        for argument in site.arguments() {
            if let Some(facts) = self.lambda_facts(site, argument) {
                add(argument.unnamed(), Some(facts));
            }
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
                None => self.lambda_facts(call, call).is_none(),
            }),
        }
    }
}

impl<'a> Links<'a> for Jvm<'a> {
    fn readers(&self, place: Node<'a>) -> Vec<Node<'a>> {
        let Some(variable) =
            (if place.is_variable() { Some(place) } else { self.declaration(place) }).filter(|it| it.is_variable())
        else {
            return Vec::new();
        };
        let means_it = |site: &Node<'a>| {
            self.declaration(*site).is_some_and(|found| {
                found == variable || found.is_field() && self.dispatch(found, *site).contains(&variable)
            })
        };
        let sites = self.sites_for(variable);
        let reads = sites.iter().copied().filter(|site| site.assignment().is_none()).filter(means_it);
        // A call of the variable reads it first, while a call of its getter is the read.
        reads
            .map(|site| site.callee().filter(|_| is_kotlin(site) && site.name() == variable.name()).unwrap_or(site))
            .collect()
    }

    fn results_at(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let Some((call, argument)) = self.call_around(function) else { return self.callers(function) };
        let is_result =
            self.fact(&catalogue().jvm.result, call).is_some_and(|it| it.is_same && it.of == Some(Operand::Lambda));
        // The flows that `flatMapLatest` and its like are given are collected with the result.
        let is_flattened = call.word().starts_with("flatMap")
            && self.lambda_facts(call, argument).is_some_and(|it| it.runs == Runs::Upstream);
        Vec::from_iter((is_result || is_flattened).then_some(call))
    }

    fn parameters_for(&self, call: Node<'a>, argument: Node<'a>) -> Vec<Node<'a>> {
        let targets = self.targets(call);
        let pairs = targets.iter().flat_map(|&function| pairs(function, call));
        pairs.filter(|pair| pair.0 == argument && !pair.1.flags().contains(Flags::REST)).map(|pair| pair.1).collect()
    }

    fn hands_back(&self, call: Node<'a>, operand: Node<'a>) -> bool {
        let is_operator = || {
            !self.does(call).is_some_and(|does| matches!(does, Does::FlowOn | Does::CollectInScope))
                && self.declaration(call).is_none()
        };
        self.handed_back(call) == Some(operand.unnamed())
            || self.is_flow(call) && self.is_flow(operand.unnamed()) && is_operator()
    }
}

fn is_constructor(function: Node) -> bool {
    matches!(function.function_role(), Some(FunctionRole::Constructor | FunctionRole::Initializer))
}

/// The declaration whose name a caller writes: the class of a constructor, or the property of an accessor.
fn named_as(function: Node) -> Node {
    let is_unnamed = is_constructor(function)
        || matches!(function.function_role(), Some(FunctionRole::Getter | FunctionRole::Setter));
    function.parent().filter(|_| is_unnamed).unwrap_or(function)
}
