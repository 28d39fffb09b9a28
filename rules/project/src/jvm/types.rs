//! Types, and what a written type name means.

use std::rc::Rc;

use runorder_syntax::{Flags, Kind, Name, Node, VariableRole};

use super::{Jvm, is_kotlin};
use crate::catalogue::{catalogue, matches_any};
use crate::paths;

#[derive(Clone, Debug, PartialEq)]
pub struct Type<'a> {
    pub of: Of<'a>,
    pub arguments: Rc<[Option<Type<'a>>]>,
    /// A class or package that is used as a qualifier, and not an instance.
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Of<'a> {
    Class(Node<'a>),
    /// Qualified if its package could be told.
    Library(Name),
    /// A written function type, or a lambda.
    Function(Node<'a>),
    Parameter(Node<'a>),
}

/// What type parameters stand for.
pub(super) type Substitution<'a> = Vec<(Node<'a>, Type<'a>)>;

impl<'a> Type<'a> {
    pub(super) fn new(of: Of<'a>) -> Self {
        Self { of, arguments: Rc::default(), is_static: false }
    }

    pub(super) fn library(name: &str) -> Self {
        Self::new(Of::Library(Name::from(name)))
    }

    pub(super) fn with(self, arguments: impl IntoIterator<Item = Option<Self>>) -> Self {
        Self { arguments: arguments.into_iter().collect(), ..self }
    }

    pub(super) fn as_static(&self, is_static: bool) -> Self {
        Self { is_static, ..self.clone() }
    }

    pub fn class(&self) -> Option<Node<'a>> {
        if let Of::Class(class) = self.of { Some(class) } else { None }
    }

    pub fn library_name(&self) -> Option<Name> {
        if let Of::Library(name) = self.of { Some(name) } else { None }
    }

    /// What a collection, map, flow or holder holds.
    pub(super) fn element(&self) -> Option<Self> {
        self.arguments.last()?.clone()
    }

    /// The arguments of this type, by the parameters of its class.
    pub(super) fn substitution(&self) -> Substitution<'a> {
        let parameters = self.class().into_iter().flat_map(Node::type_parameters);
        parameters
            .zip(self.arguments.iter())
            .filter_map(|(parameter, argument)| Some((parameter, argument.clone()?)))
            .collect()
    }

    pub(super) fn substituted(&self, substitution: &Substitution<'a>) -> Self {
        match substitution.iter().find(|(parameter, _)| self.of == Of::Parameter(*parameter)) {
            Some((_, argument)) => argument.clone(),
            None if substitution.is_empty() => self.clone(),
            None => self.clone().with(self.arguments.iter().map(|it| Some(it.as_ref()?.substituted(substitution)))),
        }
    }
}

impl<'a> Jvm<'a> {
    pub(super) fn written_type(&self, node: Node<'a>) -> Option<Type<'a>> {
        let Kind::Type(path) = node.kind() else { return Some(Type::new(Of::Function(node))) };
        let mut parts = path.as_str().split('.').map(Name::from);
        let head = self.type_named(parts.next().filter(|head| !head.is_empty())?, node)?;
        let named = parts.try_fold(head, |outer, name| self.nested_type(&outer, name, node))?;
        let arguments: Vec<_> = node.types().map(|argument| self.type_of(argument)).collect();
        Some(if arguments.is_empty() { named } else { named.with(arguments) })
    }

    /// The type that a simple name means at `place`.
    pub(super) fn type_named(&self, name: Name, place: Node<'a>) -> Option<Type<'a>> {
        let is_named = |node: &Node| node.name() == Some(name);
        // A supertype is looked up outside the class that it is written on.
        let header_of = place.parent().filter(|parent| parent.is_class() && place.is_type());
        for scope in place.ancestors() {
            let found = match scope.kind() {
                Kind::Function { .. } | Kind::Variable { .. } => scope.type_parameters().find(is_named),
                Kind::Class { .. } if Some(scope) == header_of => None,
                Kind::Class { .. } => scope.type_parameters().find(is_named).or_else(|| self.nested_class(scope, name)),
                Kind::Block => self.local_classes.get(&(scope, name)).copied(),
                _ => None,
            };
            if let Some(found) = found {
                return self.declared_as(found);
            }
        }
        match self.visible(name, place).into_iter().find(|&found| is_type_declaration(found)) {
            Some(declaration) => self.declared_as(declaration),
            None => Some(Type::new(Of::Library(self.qualified(name, place)))),
        }
    }

    /// The project's own class of an annotation.
    pub fn annotation_class(&self, annotation: Node<'a>) -> Option<Node<'a>> {
        self.visible(annotation.name()?, annotation).into_iter().find(|it| it.is_class())
    }

    pub(super) fn declared_as(&self, declaration: Node<'a>) -> Option<Type<'a>> {
        match declaration.variable_role() {
            Some(VariableRole::TypeAlias) => self.type_of(declaration.declared_type()?),
            Some(_) => Some(Type::new(Of::Parameter(declaration))),
            None => Some(Type::new(Of::Class(declaration))),
        }
    }

    fn nested_type(&self, outer: &Type<'a>, name: Name, place: Node<'a>) -> Option<Type<'a>> {
        match outer.of {
            Of::Class(class) => self.declared_as(self.nested_class(class, name)?),
            Of::Library(path) => {
                match self.in_package(path, name, place).into_iter().find(|&it| is_type_declaration(it)) {
                    Some(declaration) => self.declared_as(declaration),
                    None => Some(Type::library(&format!("{path}.{name}"))),
                }
            }
            _ => None,
        }
    }

    /// The full name of something that the project does not declare.
    pub(super) fn qualified(&self, name: Name, place: Node<'a>) -> Name {
        let (outline, known) = (place.outline(), &catalogue().jvm);
        if let Some(import) = outline.imports.iter().find(|import| import.binds == Some(name)) {
            return import.path;
        }
        if self.facades.contains(&(outline.package, name)) {
            return Name::from(&format!("{}.{name}", outline.package));
        }
        if name == "Array" {
            return Name::from("kotlin.Array");
        }
        let candidates = || open_packages(place).map(|package| format!("{package}.{name}"));
        let has_entries =
            |path: &String| known.entry.iter().any(|entry| entry.on != ["**"] && matches_any(&entry.on, path));
        let found = candidates().find(|path| known.types.contains_key(path));
        let from_stars = || star_imports(place).map(|package| format!("{package}.{name}")).find(has_entries);
        found.or_else(from_stars).map_or(name, |path| Name::from(&path))
    }

    /// The declarations that a file can use by this simple name: imported, in its package, or under a star import.
    pub(super) fn visible(&self, name: Name, place: Node<'a>) -> Vec<Node<'a>> {
        let outline = place.outline();
        let imports = outline.imports.iter().filter(|import| import.binds == Some(name));
        let mut found: Vec<_> = imports.clone().flat_map(|import| self.at_path(import.path.as_str(), place)).collect();
        // An import hides a class of the package, but functions overload across both.
        let is_hidden = |node: &Node| imports.clone().next().is_some() && !node.is_function();
        found.extend(self.in_package(outline.package, name, place).into_iter().filter(|node| !is_hidden(node)));
        if found.is_empty() && imports.clone().next().is_none() {
            found.extend(star_imports(place).flat_map(|package| self.under(package, name, place)));
        }
        found
    }

    fn at_path(&self, path: &str, place: Node<'a>) -> Vec<Node<'a>> {
        let (holder, name) = path.rsplit_once('.').unwrap_or(("", path));
        Name::from_existing(name).map(|name| self.under(holder, name, place)).unwrap_or_default()
    }

    /// The declarations of this name in a package or class.
    fn under(&self, holder: &str, name: Name, place: Node<'a>) -> Vec<Node<'a>> {
        if !holder.contains(char::is_uppercase) {
            return self.in_package(Name::from(holder), name, place);
        }
        let classes = self.at_path(holder, place).into_iter().filter(|node| node.is_class());
        let members = classes.flat_map(|class| self.members(&Type::new(Of::Class(class)).as_static(true), name));
        members.chain(self.in_package(Name::from(holder), name, place)).collect()
    }

    /// Modules and build flavours may declare one name several times; the nearest ones count.
    pub(super) fn in_package(&self, package: Name, name: Name, place: Node<'a>) -> Vec<Node<'a>> {
        let through_facade = || {
            let (package, facade) = package.as_str().rsplit_once('.')?;
            let package = Name::from(package);
            self.facades.contains(&(package, Name::from(facade))).then(|| self.top_level.get(&(package, name)))?
        };
        let Some(all) = self.top_level.get(&(package, name)).or_else(|| through_facade().filter(|_| !is_kotlin(place)))
        else {
            return Vec::new();
        };
        let is_visible = |node: &Node| node.file() == place.file() || !node.flags().contains(Flags::PRIVATE);
        let mut found: Vec<_> = all.iter().copied().filter(is_visible).collect();
        let from = self.files.path(place);
        found.sort_by_key(|&node| std::cmp::Reverse(paths::closeness(from, self.files.path(node))));
        found
    }
}

pub(super) fn is_type_declaration(node: Node) -> bool {
    node.is_class() || node.variable_role() == Some(VariableRole::TypeAlias)
}

fn star_imports(place: Node) -> impl Iterator<Item = &'static str> {
    place.outline().imports.iter().filter(|import| import.binds.is_none()).map(|import| import.path.as_str())
}

/// The packages whose every name a file can use.
pub(super) fn open_packages(place: Node) -> impl Iterator<Item = &'static str> {
    let known = &catalogue().jvm;
    let defaults = if is_kotlin(place) { &known.kotlin_imports } else { &known.java_imports };
    star_imports(place).chain(defaults.iter().map(String::as_str))
}
