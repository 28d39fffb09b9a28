//! Follows a value back to the one expression that makes it, and folds constants.

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Node};

use super::Jvm;
use super::overloads::argument_for;
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Lambda, Operand};
use crate::constant::{Constant, Meaning, fold};
use crate::flow::Frames;
use crate::only;

impl<'a> Jvm<'a> {
    /// Goes through variables, getters, arguments, defaults, results and injection, for as long as there is one way.
    pub fn origin(&self, value: Node<'a>, frames: &Frames<'a>) -> (Node<'a>, Frames<'a>) {
        let frames = frames.around(value);
        let further = self.origins.get((value, frames.clone()), || {
            let (source, frames) = self.source(value, &frames)?;
            Some(self.origin(source, &frames))
        });
        further.unwrap_or((value, frames))
    }

    fn source(&self, value: Node<'a>, frames: &Frames<'a>) -> Option<(Node<'a>, Frames<'a>)> {
        let source = match value.kind() {
            Kind::Cast => value.child(0)?,
            Kind::This(None) => self.receiver_of(value)?,
            Kind::Call | Kind::Local(_) | Kind::Name(_) | Kind::Member(_) => match self.declaration(value) {
                Some(parameter) if parameter.is_parameter() && !value.is_call() => self.given(parameter, frames)?,
                Some(variable) if variable.is_variable() && (!value.is_call() || value.name() != variable.name()) => {
                    self.held(only(self.dispatch(variable, value))?)?
                }
                Some(function) if function.is_function() => {
                    let function = only(self.targets(value).iter().copied()).filter(|_| !frames.is_full())?;
                    return Some((only(function.results())?, frames.entering(function, value)));
                }
                _ if self.is_injection(value) => {
                    self.provided(value.ancestors().find(|it| it.is_variable())?, Some(value))?
                }
                _ => self.handed_back(Some(value).filter(|it| it.is_call())?)?,
            },
            _ => return None,
        };
        Some((source, frames.clone()))
    }

    /// The receiver of a member as written, or else what `apply` and its like make the implicit one.
    pub fn receiver_of(&self, member: Node<'a>) -> Option<Node<'a>> {
        member
            .receiver()
            .or_else(|| self.scope_function_operand(self.implicit_receivers(member).next()?.0, |facts| facts.this))
    }

    /// The value that `let`, `apply`, `with` and their like give a lambda as its `it` or `this`.
    pub(super) fn scope_function_operand(
        &self,
        lambda: Node<'a>,
        which: impl Fn(&Lambda) -> Option<Operand>,
    ) -> Option<Node<'a>> {
        let (call, facts) = self.library_call_around(lambda)?;
        match which(facts)? {
            Operand::Receiver => call.receiver(),
            Operand::Argument => call.argument(0),
            _ => None,
        }
    }

    fn given(&self, parameter: Node<'a>, frames: &Frames<'a>) -> Option<Node<'a>> {
        let function = parameter.owner();
        if function.is_lambda() {
            return self.scope_function_operand(function, |facts| facts.it);
        }
        let at = |call: Node<'a>| match argument_for(call, parameter) {
            Some(request) if self.is_injection(request) => self.provided(parameter, Some(request)),
            argument => argument.or(parameter.value()),
        };
        if let Some(call) = frames.call_of(function) {
            return at(call);
        }
        let callers: Vec<_> = self.callers(function).into_iter().filter(|call| call.is_call()).collect();
        let Some((&first, others)) = callers.split_first() else {
            return self.provided(parameter, None).or(parameter.value());
        };
        let first = at(first)?;
        let made = |value: Node<'a>| self.origin(value, &Frames::default()).0;
        // Each mention of a library constant, such as `Dispatchers.IO`, is a node of its own.
        let is_same_constant = |a: Node<'a>, b: Node<'a>| {
            matches!(a.kind(), Kind::Member(_))
                && self.declaration(a).is_none()
                && self.files.source(a) == self.files.source(b)
        };
        let is_same = |other: Node<'a>| made(other) == made(first) || is_same_constant(made(first), made(other));
        others.iter().all(|&call| at(call).is_some_and(is_same)).then_some(first)
    }

    fn is_injection(&self, call: Node<'a>) -> bool {
        // Inside a Koin definition, `get` is a member of a receiver that the source does not show.
        let is_in_definition = || call.ancestors().any(|outer| outer.is_call() && self.is_definition(outer));
        call.is_call()
            && (self.does(call) == Some(Does::Inject)
                || call.word() == "get" && call.receiver().is_none() && is_in_definition())
    }

    /// The one value that a variable ever holds.
    fn held(&self, variable: Node<'a>) -> Option<Node<'a>> {
        if let Some(getter) = variable.function_with(FunctionRole::Getter) {
            return only(getter.results());
        }
        match self.assigned(variable)[..] {
            [] => self.provided(variable, None),
            [value] => Some(value),
            _ => None,
        }
    }

    /// Every value other than `null` that is put into a variable.
    pub fn assigned(&self, variable: Node<'a>) -> Vec<Node<'a>> {
        let mut values = Vec::from_iter(variable.value());
        if variable.flags().contains(Flags::MUTABLE) || values.is_empty() {
            let sites = self.sites_for(variable);
            let writes =
                sites.iter().filter(|&&site| site.assignment().is_some() && self.declaration(site) == Some(variable));
            // `x += 1` stands for itself, which is no constant.
            values.extend(
                writes
                    .filter_map(|site| site.assignment())
                    .filter_map(|it| if it.kind() == Kind::Assign(None) { it.child(1) } else { Some(it) }),
            );
        }
        values.retain(|value| value.kind() != Kind::Null);
        values
    }

    pub fn constant(&self, node: Node<'a>, frames: &Frames<'a>) -> Option<Constant> {
        fold(node, &|name| self.meaning(name, frames))
    }

    /// What a name or call stands for. A parameter has a meaning only where `frames` tell its call.
    pub fn meaning(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Meaning<'a>> {
        if !matches!(site.kind(), Kind::Local(_) | Kind::Name(_) | Kind::Member(_) | Kind::Call) {
            return None;
        }
        let Some(declaration) = self.declaration(site) else { return self.library_meaning(site, frames) };
        if declaration.class_role() == Some(ClassRole::Singleton) {
            // An enum entry or object equals only itself.
            return Some(Meaning::Is(Constant::Text(declaration.name()?)));
        }
        let value = if declaration.is_parameter() {
            argument_for(frames.call_of(declaration.owner())?, declaration).or(declaration.value())
        } else if declaration.is_variable() {
            // Frameworks set mutable fields where the source does not show it.
            let may_change = declaration.is_field()
                && declaration.flags().contains(Flags::MUTABLE)
                && !declaration.flags().contains(Flags::PRIVATE);
            let starts_with_it = declaration.value().is_some_and(|value| value.kind() != Kind::Null)
                || !declaration.flags().contains(Flags::MUTABLE);
            self.held(only(self.dispatch(declaration, site))?).filter(|_| !may_change && starts_with_it)
        } else {
            let function = only(self.targets(site).iter().copied()).filter(|it| it.parameters().next().is_none())?;
            only(function.results())
        };
        value.map(Meaning::SameAs)
    }

    fn library_meaning(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Meaning<'a>> {
        let known = self.fact(&catalogue().jvm.constant, site)?;
        Some(match (known.of, site.argument(0).filter(|_| site.is_call())) {
            (None, _) => Meaning::Is(Constant::Number(known.factor)),
            // `TimeUnit.SECONDS.toMillis(n)`.
            (Some(Operand::Receiver), Some(amount)) => {
                Meaning::Scaled(amount, self.constant(site.receiver()?, frames)?.number()?)
            }
            (Some(Operand::Receiver), None) => Meaning::Scaled(site.receiver()?, known.factor),
            (Some(_), amount) => Meaning::Scaled(amount?, known.factor),
        })
    }
}
