//! Where a property is defined, and who reads it. A definition is a method, field, object key or assignment target.

use std::rc::Rc;

use runorder_syntax::{Kind, Name, Node};

use super::{Js, Question, Value};
use crate::catalogue::js::Does;
use crate::search::Search;

impl<'a> Js<'a> {
    /// The definitions that a member access or a global name may refer to.
    pub(super) fn definitions(&self, access: Node<'a>) -> Vec<Node<'a>> {
        self.lookup(access).into_iter().filter_map(Value::written).collect()
    }

    fn holders_of(&self, access: Node<'a>) -> Vec<Value<'a>> {
        if let Kind::Name(_) = access.kind() { vec![Value::global()] } else { self.values_of(access.receiver()) }
    }

    fn lookup(&self, access: Node<'a>) -> Vec<Value<'a>> {
        let name = access.name().unwrap_or_default();
        self.holders_of(access)
            .into_iter()
            .flat_map(|holder| self.ask(Question::Definitions(holder, name)).to_vec())
            .collect()
    }

    pub(super) fn member_values(&self, access: Node<'a>) -> Vec<Value<'a>> {
        if access.word() == "prototype" {
            return self.holders_of(access).into_iter().filter_map(Value::instance).collect();
        }
        let found = self.lookup(access);
        // The default import of a CommonJS module is the module.
        if found.is_empty() && access.word() == "default" {
            return self.holders_of(access);
        }
        found
            .into_iter()
            .flat_map(|found| found.written().map_or(vec![found], |definition| self.stored(definition)))
            .collect()
    }

    /// Each definition as a written value, or the library member that stands in for one.
    pub(super) fn find_definitions(&self, holder: Value<'a>, name: Name) -> Vec<Value<'a>> {
        let assigned = |owner| self.assigned.get(&(name, owner)).into_iter().flatten().copied();
        let is_named = |node: &Node| node.name() == Some(name);
        let mut found: Vec<_> = match holder {
            Value::Written(node) if node.kind() == Kind::Object => {
                node.children().filter(|key| matches!(key.kind(), Kind::Named(_))).filter(is_named).collect()
            }
            Value::Written(class) if class.is_class() => {
                class.members().filter(|m| m.is_static()).filter(is_named).collect()
            }
            Value::Instance(class) => {
                class.members().filter(|m| !m.is_static()).filter(is_named).chain(assigned(Some(class))).collect()
            }
            Value::Exports(root) => assigned(Some(root)).collect(),
            Value::Written(_) | Value::Library(_) => Vec::new(),
        };
        // All values from one library call share a path, so only the global object can be told to have gained a member.
        if holder.library().is_none() || holder == Value::global() {
            found.extend(self.ask_under(Question::Assignments(name), holder));
        }
        let is_declared = found.iter().any(|definition| !matches!(definition.kind(), Kind::Member(_)));
        let mut found: Vec<_> = found.into_iter().map(Value::Written).collect();
        match holder {
            Value::Library(path) => found.extend(Value::library_member(path, &name)),
            // `export *` leaves out the default.
            Value::Exports(_) if name == "default" || !found.is_empty() => {}
            _ if is_declared => {}
            _ => found.extend(
                self.bases(holder).iter().flat_map(|&base| self.ask(Question::Definitions(base, name)).to_vec()),
            ),
        }
        found
    }

    /// The values whose members this one inherits or copies.
    pub(super) fn bases(&self, value: Value<'a>) -> Rc<[Value<'a>]> {
        self.ask(Question::Bases(value))
    }

    pub(super) fn find_bases(&self, value: Value<'a>) -> Vec<Value<'a>> {
        let operands = |nodes: Vec<Node<'a>>| self.values_of(nodes.into_iter().filter_map(|node| node.child(0)));
        let mut bases = match value {
            Value::Instance(class) if class.is_class() => self.values_of(class.types()),
            Value::Written(class) if class.is_class() => operands(class.types().take(1).collect()),
            Value::Written(object) => operands(object.children().filter(|part| part.kind() == Kind::Spread).collect()),
            Value::Exports(root) => {
                let exports = self.whole_exports.get(&root.file()).into_iter().flatten();
                operands(exports.filter(|export| export.kind() == Kind::Reexport).copied().collect())
            }
            Value::Instance(_) | Value::Library(_) => Vec::new(),
        };
        let merges = self.ask_under(Question::Merges, value);
        bases.extend(self.values_of(merges.into_iter().flat_map(|merge| merge.arguments().skip(1))));
        bases
    }

    pub(super) fn find_merges(&self) -> Vec<Node<'a>> {
        let on_global = self.index.mentions("Object").iter().filter_map(|object| object.chained_call());
        on_global.filter(|&call| self.does(call) == Some(Does::Merge)).collect()
    }

    pub(super) fn find_readers(&self, place: Node<'a>) -> Vec<Node<'a>> {
        let place = place.binding().unwrap_or(place);
        let is_member = place.declaring_class().is_some() || matches!(place.kind(), Kind::Member(_) | Kind::Named(_));
        let mut readers: Vec<_> = match place.kind() {
            Kind::Exports => {
                let imports = self.importers(place.file()).iter().copied();
                imports
                    .flat_map(|import| [Some(import), import.parent().filter(|p| p.word() == "default")])
                    .flatten()
                    .collect()
            }
            _ if is_member => {
                let accesses = |key| self.ask_under(Question::Accesses(place.name().unwrap_or_default()), key);
                let tables = self.values_of(place.receiver()).into_iter().filter(|table| table.library().is_none());
                let lookups = tables.flat_map(|table| self.ask_under(Question::Lookups, table));
                [Value::Written(place)]
                    .into_iter()
                    .chain(self.overridden_in(place))
                    .flat_map(accesses)
                    .chain(lookups)
                    .collect()
            }
            _ => self.references(place).to_vec(),
        };
        readers.retain(|reader| reader.assignment().is_none_or(|assignment| assignment.kind() != Kind::Assign(None)));
        readers
    }

    pub(super) fn keys_of(&self, access: Node<'a>) -> Vec<Value<'a>> {
        let object = access.receiver().filter(|object| object.kind() != Kind::Super);
        let instances = self.values_of(object).into_iter().filter(|it| matches!(it, Value::Instance(_)));
        self.definitions(access).into_iter().map(Value::Written).chain(instances).collect()
    }

    /// The instances of the supertypes of a member's class. A call on any of them may end up in the member.
    fn overridden_in(&self, member: Node<'a>) -> Vec<Value<'a>> {
        let Some(class) = member.declaring_class().filter(|_| !member.is_static()) else { return Vec::new() };
        let in_project = |base: &Value| matches!(base, Value::Instance(_));
        Search::all(Value::Instance(class), |&value| {
            self.bases(value).iter().copied().filter(in_project).collect::<Vec<_>>()
        })
    }
}

/// The class or file that an object expression plainly is: `this` in a method, or `exports`.
pub(super) fn plain_holder(object: Node) -> Option<Node> {
    match object.kind() {
        Kind::Exports => Some(object.root()),
        Kind::This(_) => {
            let method = object.enclosing_method()?;
            method.declaring_class().filter(|_| !method.is_static())
        }
        _ => None,
    }
}
