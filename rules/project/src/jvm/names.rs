//! What a name in an expression refers to.

use std::rc::Rc;

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Name, Node};

use super::types::open_packages;
use super::{Jvm, Of, Type, capitalized, is_kotlin, property_name};
use crate::catalogue::catalogue;

#[derive(Debug, Default)]
pub(super) struct Resolved<'a> {
    /// The project's declarations that fit best. Overloads that cannot be told apart are all here.
    pub declarations: Vec<Node<'a>>,
    /// The explicit or implicit receiver.
    pub receiver: Option<Type<'a>>,
    /// The name in the library, and the library types and packages that it may come from.
    pub name: Name,
    pub types: Vec<Name>,
    pub packages: Vec<Name>,
}

impl<'a> Jvm<'a> {
    /// Resolves a name, member, reference or call.
    pub(super) fn resolve(&self, site: Node<'a>) -> Rc<Resolved<'a>> {
        let name = site.callee().unwrap_or(site);
        self.resolved.get(name, || {
            let mut resolved = match name.kind() {
                Kind::Local(_) => self.resolve_local(name),
                Kind::Name(_) => self.resolve_plain(name),
                Kind::Reference(_) if name.child(0).is_none() => self.resolve_plain(name),
                Kind::Member(_) | Kind::Reference(_) => self.resolve_member(name),
                Kind::Type(_) | Kind::This(_) | Kind::Super => self.resolve_constructor(name),
                _ => Resolved::default(),
            };
            // A project declaration wins, unless it overrides what the catalogue knows.
            if let Some(declaration) = resolved.declarations.first() {
                resolved.packages.clear();
                if !declaration.flags().contains(Flags::OVERRIDE) {
                    resolved.types.clear();
                }
            }
            Rc::new(resolved)
        })
    }

    /// The project's declaration that a name, member or call refers to.
    pub fn declaration(&self, site: Node<'a>) -> Option<Node<'a>> {
        self.resolve(site).declarations.first().copied()
    }

    fn resolve_local(&self, name: Node<'a>) -> Resolved<'a> {
        let local = self.local(name);
        let is_callable = |local: &Node<'a>| !local.is_variable() || self.is_callable(*local);
        if name.called().is_some() && !local.iter().any(is_callable) {
            let function = self.resolve_plain(name);
            if function.declarations.first().is_none_or(|found| !found.is_variable()) {
                return function;
            }
        }
        Resolved { declarations: local.into_iter().collect(), ..Resolved::default() }
    }

    /// The declaration of a local. An `it` belongs to the nearest lambda that has a parameter.
    fn local(&self, name: Node<'a>) -> Option<Node<'a>> {
        let binding = name.binding()?;
        if !binding.flags().contains(Flags::IMPLICIT) || !binding.is_parameter() {
            return Some(binding);
        }
        let its = binding.ancestors().filter(|outer| outer.is_lambda()).filter_map(|lambda| lambda.parameters().next());
        its.filter(|it| it.name() == binding.name()).find(|it| self.takes_parameter(it.owner())).or(Some(binding))
    }

    fn is_callable(&self, variable: Node<'a>) -> bool {
        self.type_of(variable).is_none_or(|of| match of.of {
            Of::Function(_) | Of::Parameter(_) => true,
            Of::Class(_) => !self.members(&of, Name::from("invoke")).is_empty(),
            Of::Library(name) => name.ends_with("Provider"),
        })
    }

    /// The implicit receivers at a place, innermost first, each with the lambda, function or class that brings it.
    pub(super) fn implicit_receivers(&self, place: Node<'a>) -> impl Iterator<Item = (Node<'a>, Type<'a>)> {
        place.ancestors().filter_map(move |scope| {
            let receiver = match scope.kind() {
                Kind::Class { .. } => Some(self.class_type(scope)),
                Kind::Function { role: FunctionRole::Lambda, .. } if is_kotlin(scope) => self.lambda_receiver(scope),
                Kind::Function { .. } | Kind::Variable { .. } if is_kotlin(scope) => {
                    self.type_of(scope.receiver_type()?)
                }
                _ => None,
            };
            Some((scope, receiver?))
        })
    }

    fn resolve_plain(&self, site: Node<'a>) -> Resolved<'a> {
        let name = site.name().unwrap_or_default();
        let mut resolved = self.imported(name, site);
        for (scope, receiver) in self.implicit_receivers(site) {
            let declarations =
                self.best(self.members_or_accessors(&receiver.as_static(scope.is_class()), name, site), site, None);
            resolved.types.extend(self.library_types(&receiver));
            if !declarations.is_empty() {
                return Resolved { declarations, receiver: Some(receiver), ..resolved };
            }
        }
        resolved.declarations = self.best(self.visible(name, site), site, None);
        if resolved.declarations.is_empty() && site.called().is_none() {
            let local_class = || self.type_named(name, site)?.class();
            resolved.declarations.extend(name.starts_with(char::is_uppercase).then(local_class).flatten());
        }
        resolved
    }

    fn resolve_member(&self, site: Node<'a>) -> Resolved<'a> {
        let name = site.name().unwrap_or_default();
        let receiver = site.receiver().and_then(|receiver| self.type_of(receiver));
        let mut resolved = if is_kotlin(site) || receiver.is_none() {
            self.imported(name, site)
        } else {
            Resolved { name, ..Resolved::default() }
        };
        if let Some(receiver) = &receiver {
            resolved.types = self.library_types(receiver);
            let mut candidates = self.members_or_accessors(receiver, name, site);
            match receiver.of {
                Of::Library(package) if receiver.is_static => candidates.extend(self.in_package(package, name, site)),
                Of::Class(class) if name == "new" || name == "INSTANCE" => candidates.push(class),
                _ => {}
            }
            resolved.declarations = self.best(candidates, site, None);
        }
        if resolved.declarations.is_empty() && is_kotlin(site) {
            resolved.declarations = self.extensions(site, receiver.as_ref(), &resolved);
        }
        Resolved { receiver, ..resolved }
    }

    fn extensions(&self, site: Node<'a>, receiver: Option<&Type<'a>>, library: &Resolved<'a>) -> Vec<Node<'a>> {
        let name = site.name().unwrap_or_default();
        let classes = site.ancestors().filter(|scope| scope.is_class());
        let members = classes.flat_map(|class| self.members(&self.class_type(class).as_static(true), name));
        let functions = site.ancestors().filter(|scope| scope.is_function());
        let locals = functions
            .flat_map(|function| function.parameters().chain(function.body().into_iter().flat_map(Node::children)));
        let nearby = locals.filter(|local| {
            local.is_declaration() && local.name() == Some(name) && local.parent() != site.root().body()
        });
        let known = &catalogue().jvm;
        let is_known = library.is_in(&known.lambda) || library.is_in(&known.blocking) || library.is_in(&known.result);
        let extends = |candidate: &Node<'a>| {
            // A value of a type such as `Scope.() -> Unit` is called like an extension.
            let Some(written) = candidate
                .receiver_type()
                .or_else(|| candidate.declared_type()?.receiver_type().filter(|_| candidate.is_variable()))
            else {
                return false;
            };
            // Where the catalogue knows the name too, it takes a sure fit to win.
            self.fits(receiver, self.type_of(written).as_ref()).unwrap_or(!is_known)
        };
        self.best(nearby.chain(members).chain(self.visible(name, site)).filter(extends).collect(), site, receiver)
    }

    fn resolve_constructor(&self, site: Node<'a>) -> Resolved<'a> {
        let class = site.enclosing_class();
        let made = match site.kind() {
            Kind::This(_) => class.map(|class| self.class_type(class)),
            Kind::Super => class.and_then(|class| {
                let supertypes: Vec<_> = class.types().filter_map(|it| self.type_of(it)).collect();
                let is_class =
                    |it: &&Type| it.class().is_some_and(|class| class.class_role() != Some(ClassRole::Interface));
                supertypes.iter().find(is_class).or(supertypes.first()).cloned()
            }),
            _ => self.type_of(site),
        };
        match made.as_ref().map(|made| made.of) {
            Some(Of::Class(class)) => Resolved { declarations: vec![class], ..Resolved::default() },
            Some(Of::Library(path)) => Resolved::at(path),
            _ => Resolved::default(),
        }
    }

    /// Kotlin's properties and Java's accessors stand for each other, and Lombok makes accessors of fields.
    fn members_or_accessors(&self, receiver: &Type<'a>, name: Name, site: Node<'a>) -> Vec<Node<'a>> {
        let members = self.members(receiver, name);
        if receiver.class().is_none() && members.is_empty() {
            return members;
        }
        let is_called = site.called().is_some() || matches!(site.kind(), Kind::Reference(_));
        if is_called && !members.iter().any(|member| member.is_function()) {
            let fields = property_name(&name).into_iter().flat_map(|property| self.members(receiver, property));
            return members
                .into_iter()
                .chain(fields.filter(|field| field.is_field() && !(is_kotlin(site) && is_kotlin(*field))))
                .collect();
        }
        if !is_called && is_kotlin(site) && members.iter().all(|member| !is_kotlin(*member)) {
            let prefix = if site.assignment().is_some() { "set" } else { "get" };
            let accessor = Name::from_existing(&format!("{prefix}{}", capitalized(&name)));
            let accessors = accessor.into_iter().flat_map(|accessor| self.members(receiver, accessor));
            return accessors.filter(|accessor| !is_kotlin(*accessor)).chain(members).collect();
        }
        members
    }

    /// The library packages that a simple name may come from.
    fn imported(&self, name: Name, place: Node<'a>) -> Resolved<'a> {
        let mut imports =
            place.outline().imports.iter().filter(|import| import.binds == Some(name)).map(|it| Resolved::at(it.path));
        match imports.next() {
            Some(mut first) => {
                first.packages.extend(imports.flat_map(|other| other.packages));
                first
            }
            None => Resolved { name, packages: open_packages(place).map(Name::from).collect(), ..Resolved::default() },
        }
    }
}

impl Resolved<'_> {
    fn at(path: Name) -> Self {
        let (package, name) = path.as_str().rsplit_once('.').unwrap_or(("", &path));
        Self { name: Name::from(name), packages: vec![Name::from(package)], ..Self::default() }
    }
}
