//! Reads the parts of functions, classes and variables.

use crate::{ClassRole, Flags, FunctionRole, Kind, Node, VariableRole};

impl<'a> Node<'a> {
    pub fn is_function(self) -> bool {
        matches!(self.kind(), Kind::Function { .. })
    }

    pub fn is_class(self) -> bool {
        matches!(self.kind(), Kind::Class { .. })
    }

    pub fn is_variable(self) -> bool {
        matches!(self.kind(), Kind::Variable { .. })
    }

    pub fn is_declaration(self) -> bool {
        self.is_function() || self.is_class() || self.is_variable()
    }

    /// A constructor, or the initialisers that run with it.
    pub fn is_constructor(self) -> bool {
        matches!(self.function_role(), Some(FunctionRole::Constructor | FunctionRole::Initializer))
    }

    pub fn is_type(self) -> bool {
        matches!(self.kind(), Kind::Type(_) | Kind::FunctionType(_))
    }

    pub fn is_lambda(self) -> bool {
        self.function_role() == Some(FunctionRole::Lambda)
    }

    pub fn is_parameter(self) -> bool {
        self.variable_role() == Some(VariableRole::Parameter)
    }

    pub fn is_field(self) -> bool {
        self.variable_role() == Some(VariableRole::Field)
    }

    pub fn function_role(self) -> Option<FunctionRole> {
        if let Kind::Function { role, .. } = self.kind() { Some(role) } else { None }
    }

    pub fn class_role(self) -> Option<ClassRole> {
        if let Kind::Class { role, .. } = self.kind() { Some(role) } else { None }
    }

    pub fn variable_role(self) -> Option<VariableRole> {
        if let Kind::Variable { role, .. } = self.kind() { Some(role) } else { None }
    }

    pub fn flags(self) -> Flags {
        match self.kind() {
            Kind::Function { flags, .. } | Kind::Class { flags, .. } | Kind::Variable { flags, .. } => flags,
            Kind::FunctionType(flags) => flags,
            _ => Flags::empty(),
        }
    }

    /// `async` or `suspend`.
    pub fn is_async(self) -> bool {
        self.flags().contains(Flags::ASYNC)
    }

    pub fn is_static(self) -> bool {
        self.flags().contains(Flags::STATIC)
    }

    pub fn annotations(self) -> impl Iterator<Item = Self> + Clone {
        self.children().take_while(|child| matches!(child.kind(), Kind::Annotation(_)))
    }

    /// The annotation with this simple name.
    pub fn annotation(self, name: &str) -> Option<Self> {
        self.annotations().find(|annotation| annotation.simple_name() == name)
    }

    /// The last part of a dotted name.
    pub fn simple_name(self) -> &'static str {
        self.word().rsplit('.').next().unwrap_or_default()
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_parameter())
    }

    pub fn type_parameters(self) -> impl Iterator<Item = Self> {
        self.children()
            .take_while(|child| !child.is_function())
            .filter(|child| child.variable_role() == Some(VariableRole::TypeParameter))
    }

    /// A class's supertypes, a type's or call's arguments, or a function type's parameters and result.
    pub fn types(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_type())
    }

    /// The type written on a variable, the result type of a function, or the target of a cast.
    pub fn declared_type(self) -> Option<Self> {
        self.types().last()
    }

    pub fn receiver_type(self) -> Option<Self> {
        self.children().find(|child| child.kind() == Kind::Receiver)?.child(0)
    }

    /// The body of a function, loop, case or clause.
    pub fn body(self) -> Option<Self> {
        self.children().last().filter(|last| !self.is_function() || last.kind() == Kind::Block)
    }

    /// A variable's initial or default value.
    pub fn value(self) -> Option<Self> {
        self.children().filter(|_| self.is_variable()).find(|child| {
            let is_accessor = matches!(child.function_role(), Some(FunctionRole::Getter | FunctionRole::Setter));
            let describes = matches!(child.kind(), Kind::Annotation(_) | Kind::Receiver) || child.is_type();
            !is_accessor && !describes && !child.is_variable()
        })
    }

    /// The first child function with this role: an accessor of a property, or a constructor of a class.
    pub fn function_with(self, role: FunctionRole) -> Option<Self> {
        self.children().find(|child| child.function_role() == Some(role) && !child.is_static())
    }

    /// The fields, methods and nested classes of a class.
    pub fn members(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_function() || child.is_class()).flat_map(|child| {
            let is_initializer = child.function_role() == Some(FunctionRole::Initializer);
            let statements = is_initializer.then(|| child.body()).flatten().into_iter().flat_map(Self::children);
            statements.filter(|node| node.is_field()).chain((!is_initializer).then_some(child))
        })
    }

    /// The class of which this function, field or class is a member.
    pub fn declaring_class(self) -> Option<Self> {
        let holder = if self.is_field() { self.owner() } else { self };
        holder.parent().filter(|parent| parent.is_class())
    }

    /// The expressions that a function can return.
    pub fn results(self) -> impl Iterator<Item = Self> {
        self.own_code().filter(|node| node.kind() == Kind::Return).filter_map(|node| node.child(0))
    }
}
