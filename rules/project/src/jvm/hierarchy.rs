//! Supertypes, subclasses, members and overrides.

use std::rc::Rc;

use runorder_syntax::{ClassRole, Flags, FunctionRole, Name, Node};
use rustc_hash::FxHashMap;

use super::{Jvm, Of, Type, is_kotlin};
use crate::catalogue::catalogue;
use crate::search::Search;

impl<'a> Jvm<'a> {
    /// A type and all its supertypes, nearest first.
    pub fn lineage(&self, of: &Type<'a>) -> Vec<Type<'a>> {
        let substitution = of.substitution();
        let inherit = |supertype: &Type<'a>| match of.of {
            // The catalogue's types pass their arguments on unchanged.
            Of::Library(_) => Type { arguments: of.arguments.clone(), ..supertype.clone() },
            _ => supertype.substituted(&substitution),
        };
        [of.clone()].into_iter().chain(self.supertypes(of.of).iter().map(inherit)).collect()
    }

    fn supertypes(&self, of: Of<'a>) -> Rc<[Type<'a>]> {
        self.lineages.get(of, || {
            let direct: Vec<_> = match of {
                Of::Class(declaration) | Of::Parameter(declaration) => {
                    declaration.types().filter_map(|it| self.type_of(it)).collect()
                }
                Of::Library(name) => {
                    catalogue().jvm.types.get(name.as_str()).into_iter().flatten().map(|it| Type::library(it)).collect()
                }
                Of::Function(_) => Vec::new(),
            };
            let mut all: Vec<Type> = Vec::new();
            for supertype in direct.iter().flat_map(|supertype| self.lineage(supertype)) {
                if supertype.of != of && all.iter().all(|known| known.of != supertype.of) {
                    all.push(supertype);
                }
            }
            all.into()
        })
    }

    /// The library types among a type and its supertypes.
    pub fn library_types(&self, of: &Type<'a>) -> Vec<Name> {
        of.library_name().into_iter().chain(self.supertypes(of.of).iter().filter_map(Type::library_name)).collect()
    }

    pub fn is_a(&self, of: &Type<'a>, library_type: &str) -> bool {
        self.library_types(of).iter().any(|name| name == library_type)
    }

    pub(super) fn is_subtype(&self, of: Of<'a>, supertype: Of<'a>) -> bool {
        of == supertype || self.supertypes(of).iter().any(|found| found.of == supertype)
    }

    pub fn class_type(&self, class: Node<'a>) -> Type<'a> {
        Type::new(Of::Class(class))
    }

    fn own_members(&self, class: Node<'a>, name: Name) -> Vec<Node<'a>> {
        let table = self.member_tables.get(class, || {
            let mut table = FxHashMap::<_, Vec<_>>::default();
            for member in class.members().filter(|member| member.function_role() != Some(FunctionRole::Constructor)) {
                table.entry(member.name().unwrap_or_default()).or_default().push(member);
            }
            Rc::new(table)
        });
        table.get(&name).cloned().unwrap_or_default()
    }

    /// A type's members of this name, nearest first. An overridden one comes after its override.
    pub(super) fn members(&self, of: &Type<'a>, name: Name) -> Vec<Node<'a>> {
        let supertypes = self.supertypes(of.of);
        let classes = of.class().into_iter().chain(supertypes.iter().filter_map(Type::class));
        let companion = |class: Node<'a>| class.children().find(|it| it.class_role() == Some(ClassRole::Companion));
        let with_companions = classes.flat_map(|class| [Some(class), of.is_static.then(|| companion(class)).flatten()]);
        with_companions.flatten().flat_map(|class| self.own_members(class, name)).collect()
    }

    pub(super) fn nested_class(&self, class: Node<'a>, name: Name) -> Option<Node<'a>> {
        self.members(&self.class_type(class).as_static(true), name).into_iter().find(|member| member.is_class())
    }

    /// The classes that extend or implement this one, at any distance. An `actual` class counts as a subclass.
    pub fn subclasses(&self, class: Node<'a>) -> Rc<[Node<'a>]> {
        self.subclasses.get(class, || {
            let direct = |&class: &Node<'a>| {
                let name = class.name().unwrap_or_default();
                let written = self
                    .mentions_named(name)
                    .into_iter()
                    .filter(|it| it.is_type() && it.parent().is_some_and(Node::is_class));
                let extending = written.filter(move |&it| self.type_of(it).and_then(|it| it.class()) == Some(class));
                let is_expected = is_kotlin(class) && class.flags().contains(Flags::ABSTRACT);
                let twins =
                    self.top_level.get(&(class.outline().package, name)).filter(|_| is_expected).into_iter().flatten();
                extending.filter_map(Node::parent).chain(twins.copied().filter(|twin| twin.is_class()))
            };
            Search::all(class, direct)[1..].into()
        })
    }

    /// The members of subclasses that override this one.
    pub(super) fn overrides(&self, member: Node<'a>) -> Vec<Node<'a>> {
        let can_be =
            !member.flags().intersects(Flags::PRIVATE | Flags::STATIC) && (member.is_function() || is_kotlin(member));
        let Some(class) = member.declaring_class().filter(|_| can_be) else { return Vec::new() };
        let name = member.name().unwrap_or_default();
        let candidates =
            self.subclasses(class).iter().flat_map(|&subclass| self.own_members(subclass, name)).collect::<Vec<_>>();
        candidates.into_iter().filter(|&candidate| self.has_same_signature(candidate, member)).collect()
    }

    /// The same for a method that a project type only inherits from a library.
    pub(super) fn library_overrides(&self, of: &Type<'a>, name: Name) -> Vec<Node<'a>> {
        let subclasses = of
            .class()
            .filter(|_| !self.library_types(of).is_empty())
            .map(|class| self.subclasses(class))
            .unwrap_or_default();
        let members = subclasses.iter().flat_map(|&subclass| self.own_members(subclass, name));
        members.filter(|it| it.is_function() && it.flags().contains(Flags::OVERRIDE)).collect()
    }

    pub(super) fn has_same_signature(&self, a: Node<'a>, b: Node<'a>) -> bool {
        let is_generic =
            |parameter: Node<'a>| matches!(self.type_of(parameter).map(|it| it.of), None | Some(Of::Parameter(_)));
        let written = |parameter: Node<'a>| parameter.declared_type().map(|it| it.simple_name().to_ascii_lowercase());
        let is_alike = |(x, y): (Node<'a>, Node<'a>)| {
            is_kotlin(x) != is_kotlin(y) || written(x) == written(y) || is_generic(x) || is_generic(y)
        };
        a.is_function() == b.is_function()
            && a.parameters().count() == b.parameters().count()
            && a.parameters().zip(b.parameters()).all(is_alike)
    }
}
