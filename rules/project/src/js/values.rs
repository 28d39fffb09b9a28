//! What an expression may evaluate to.

use std::rc::Rc;

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Name, Node, Op};

use super::{Js, Question};
use crate::catalogue::js::{Does, Runs};
use crate::flow::{Frames, alternatives};

/// Ends the paths that a loop such as `node = node.next` would grow for ever.
const MAX_PATH_PARTS: usize = 6;
const GLOBAL: &str = "global";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value<'a> {
    /// The function, class, object or list that is written at this node.
    Written(Node<'a>),
    /// An instance, or the prototype, of this class or constructor function.
    Instance(Node<'a>),
    /// The exports of the file with this root.
    Exports(Node<'a>),
    /// Something from outside the project, by its path in the catalogue.
    Library(Name),
}

impl<'a> Value<'a> {
    pub fn written(self) -> Option<Node<'a>> {
        if let Self::Written(node) = self { Some(node) } else { None }
    }

    pub fn library(self) -> Option<Name> {
        if let Self::Library(path) = self { Some(path) } else { None }
    }

    pub(super) fn global() -> Self {
        Self::Library(Name::from(GLOBAL))
    }

    pub(super) fn library_member(path: Name, name: &str) -> Option<Self> {
        let is_itself =
            name == "default" || path == GLOBAL && matches!(name, "window" | "globalThis" | "global" | "self");
        if is_itself {
            return Some(Self::Library(path));
        }
        (path.split('.').count() < MAX_PATH_PARTS).then(|| Self::Library(Name::from(&[&path, ".", name].concat())))
    }

    /// What `new`, or a type annotation, makes of this value.
    pub(super) fn instance(self) -> Option<Self> {
        match self {
            Self::Written(node) if node.is_class() || node.is_function() => Some(Self::Instance(node)),
            Self::Library(path) if !path.ends_with("()") => Some(Self::Library(Name::from(&[&path, "()"].concat()))),
            Self::Exports(_) => None,
            _ => Some(self),
        }
    }
}

impl<'a> Js<'a> {
    pub fn values(&self, node: Node<'a>) -> Rc<[Value<'a>]> {
        self.ask(Question::Values(node.binding().unwrap_or(node)))
    }

    /// The project functions that an expression may be.
    pub fn functions(&self, node: Node<'a>) -> Vec<Node<'a>> {
        self.values(node).iter().filter_map(|value| value.written()).filter(|node| node.is_function()).collect()
    }

    /// The same, where `frames` tell what parameters were given.
    pub fn functions_in(&self, node: Node<'a>, frames: &Frames<'a>) -> Vec<Node<'a>> {
        let given = |name: &Node<'a>| {
            let parameter = name.binding().filter(|it| it.is_parameter())?;
            self.argument_for(frames.call_of(parameter.owner())?, parameter)
                .filter(|argument| !parameter.owner().contains(*argument))
        };
        match std::iter::successors(Some(node), given).take(frames.len() + 1).last() {
            Some(value) if !value.binding().is_some_and(Node::is_parameter) => self.functions(value),
            _ => Vec::new(),
        }
    }

    pub(super) fn values_of(&self, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Value<'a>> {
        nodes.into_iter().fold(Vec::new(), |mut all, node| {
            all.extend_from_slice(&self.values(node));
            all
        })
    }

    pub(super) fn find_values(&self, node: Node<'a>) -> Vec<Value<'a>> {
        match node.kind() {
            Kind::Function { .. } | Kind::Class { .. } | Kind::Object | Kind::List => vec![Value::Written(node)],
            Kind::Variable { .. } => self.variable_values(node),
            Kind::Name(_) | Kind::Member(_) => self.member_values(node),
            Kind::This(_) => self.this_values(node),
            Kind::Super => self.this_values(node).into_iter().flat_map(|this| self.bases(this).to_vec()).collect(),
            Kind::Exports => self.module_values(node.root()),
            Kind::Import(specifier) => match self.targets.get(&node).and_then(|&file| self.files.root(file)) {
                Some(root) => self.module_values(root),
                None if specifier.starts_with('.') => Vec::new(),
                None => vec![Value::Library(Name::from(specifier.trim_start_matches("node:")))],
            },
            Kind::Call => self.result_values(node),
            Kind::New => self.values_of(node.callee()).into_iter().filter_map(Value::instance).collect(),
            Kind::Type(name) => match name.as_str() {
                "Promise" | "Readonly" | "Partial" | "Required" | "NonNullable" | "Pick" | "Omit" => {
                    self.values_of(node.types().next())
                }
                "Array" | "ReadonlyArray" => vec![Value::Written(node)],
                _ => self.values_of(node.child(0)).into_iter().filter_map(Value::instance).collect(),
            },
            Kind::Cast => self.values_of(node.children()),
            Kind::Index | Kind::Item => self.items(node.child(0)),
            _ => self.values_of(alternatives(node).unwrap_or_default()),
        }
    }

    /// What a list of a declared type holds.
    fn items(&self, list: Option<Node<'a>>) -> Vec<Value<'a>> {
        let types = self.values_of(list).into_iter().filter_map(Value::written).filter(|node| node.is_type());
        self.values_of(types.filter_map(Node::declared_type))
    }

    fn module_values(&self, root: Node<'a>) -> Vec<Value<'a>> {
        let exports = self.whole_exports.get(&root.file()).into_iter().flatten();
        let mut values = self.values_of(exports.filter_map(|assignment| assignment.child(1)));
        values.push(Value::Exports(root));
        values
    }

    fn variable_values(&self, variable: Node<'a>) -> Vec<Value<'a>> {
        let mut values = self.values_of(variable.value());
        if variable.flags().contains(Flags::MUTABLE) {
            let assignments = self.references(variable).iter().filter_map(|name| name.assignment());
            let stores =
                assignments.filter(|one| matches!(one.kind(), Kind::Assign(None | Some(Op::Or | Op::Coalesce))));
            values.extend(self.values_of(stores.filter_map(|assignment| assignment.child(1))));
        }
        let declared = self.values_of(variable.declared_type());
        let is_interface =
            |value: &Value| matches!(value, Value::Instance(of) if of.class_role() == Some(ClassRole::Interface));
        if variable.is_parameter() && declared.iter().all(is_interface) {
            values.extend(self.common_argument(variable));
        }
        // A value that is seen to be made says more than its annotation.
        if values.iter().all(|value| value.library().is_some()) {
            values.extend(declared);
        }
        values
    }

    /// What a parameter gets, if that is the same at every resolved call.
    fn common_argument(&self, parameter: Node<'a>) -> Vec<Value<'a>> {
        let function = parameter.owner();
        if let Some(call) = function.parent().filter(|call| call.is_call() && !function.is_first_child()) {
            let is_item = self.callback(call, None).is_some_and(|callback| callback.runs == Runs::Now);
            return if is_item && function.parameters().next() == Some(parameter) {
                self.items(call.receiver())
            } else {
                Vec::new()
            };
        }
        // Tests pass stand-ins.
        let calls = self
            .callers(function)
            .into_iter()
            .filter(|&call| call.file() == function.file() || !self.has_test_path(call));
        let arguments = calls.filter_map(|call| self.argument_for(call, parameter));
        same(arguments.filter(|argument| argument.binding() != Some(parameter)).map(|argument| self.values(argument)))
    }

    fn this_values(&self, node: Node<'a>) -> Vec<Value<'a>> {
        let Some(function) = node.enclosing_method() else {
            return Vec::new();
        };
        match function.parent().map(|parent| (parent.kind(), parent)) {
            Some((Kind::Class { .. }, class)) if function.is_static() => vec![Value::Written(class)],
            Some((Kind::Class { .. }, class)) => vec![Value::Instance(class)],
            Some((Kind::Named(_), property)) => property.parent().map(Value::Written).into_iter().collect(),
            Some((Kind::Assign(_), assignment)) if assignment.child(0).and_then(Node::receiver).is_some() => {
                self.values_of(assignment.child(0).and_then(Node::receiver))
            }
            Some((Kind::Member(name), bind)) if name == "bind" => {
                self.values_of(bind.called().and_then(|c| c.argument(0)))
            }
            Some(_) => vec![Value::Instance(function)],
            None => Vec::new(),
        }
    }

    fn result_values(&self, call: Node<'a>) -> Vec<Value<'a>> {
        if call.word() == "bind" && call.receiver().is_some() {
            return self.values_of(call.receiver());
        }
        let mut values = Vec::new();
        for callee in self.values_of(call.callee()) {
            match callee {
                Value::Written(function) if function.is_function() => values.extend(self.returned(function)),
                Value::Library(_) => values.extend(callee.instance()),
                _ => {}
            }
        }
        let wrapped = || self.values_of(call.argument(0));
        if self.does(call) == Some(Does::Promisify) {
            let promisified = |value| match value {
                Value::Library(path) => Value::library_member(path, "__promisify__"),
                _ => Some(value),
            };
            return wrapped().into_iter().filter_map(promisified).collect();
        }
        if self.returns_its_argument(call) { wrapped() } else { values }
    }

    /// What a function returns, if that is always the same.
    pub(super) fn returned(&self, function: Node<'a>) -> Vec<Value<'a>> {
        let results = function.results().filter(|result| result.kind() != Kind::Null);
        let values = same(results.map(|result| self.values(result)));
        let is_generator = function.flags().contains(Flags::GENERATOR);
        if values.is_empty() || is_generator { self.values_of(function.declared_type()) } else { values }
    }

    /// The values that a definition gives to its member.
    pub(super) fn stored(&self, definition: Node<'a>) -> Vec<Value<'a>> {
        let value = match definition.kind() {
            Kind::Named(_) => definition.child(0),
            Kind::Member(_) => definition.assignment().and_then(|assignment| assignment.child(1)),
            _ => Some(definition),
        };
        match value.map(|value| (value, value.function_role())) {
            Some((getter, Some(FunctionRole::Getter))) => self.returned(getter),
            Some((_, Some(FunctionRole::Setter))) => Vec::new(),
            _ => self.values_of(value),
        }
    }
}

fn same<'a>(mut sets: impl Iterator<Item = Rc<[Value<'a>]>>) -> Vec<Value<'a>> {
    sets.next()
        .filter(|first| !first.is_empty() && sets.all(|set| set == *first))
        .map_or(Vec::new(), |set| set.to_vec())
}
