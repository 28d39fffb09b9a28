//! Who calls a function, found by its name and then confirmed by resolving each mention.

use std::rc::Rc;

use runorder_syntax::{Flags, FunctionRole, Kind, Node};

use super::{Jvm, capitalized, is_kotlin, property_name};

impl<'a> Jvm<'a> {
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
            let (scope, function_type) = (declaration.owner(), declaration.declared_type());
            if declaration.receiver_type().or(function_type.and_then(Node::receiver_type)).is_some() {
                names.extend(self.index.mentions(name).iter().filter(|it| scope.contains(**it)));
            }
            // An inner lambda with no parameter of its own sees the outer `it`.
            if declaration.flags().contains(Flags::IMPLICIT) {
                names.extend(scope.subtree().filter(|it| it.binding().is_some() && it.word() == name));
            }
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
                .filter(|it| it.is_constructor());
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
}

/// The declaration whose name a caller writes: the class of a constructor, or the property of an accessor.
fn named_as(function: Node) -> Node {
    let is_unnamed = function.is_constructor()
        || matches!(function.function_role(), Some(FunctionRole::Getter | FunctionRole::Setter));
    function.parent().filter(|_| is_unnamed).unwrap_or(function)
}
