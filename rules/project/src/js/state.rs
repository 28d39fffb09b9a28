//! Mutable state: which variable or field an expression means, and what the code does with it there.

use runorder_syntax::{FunctionRole, Kind, Name, Node, Op};

use super::Js;
use crate::catalogue::js::Does;
use crate::flow::Links;
use crate::search::Search;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access<'a> {
    /// The assignment or call that stores something in it.
    Fill(Node<'a>),
    /// Makes it, or a part of it, empty again.
    Clear,
    /// Copes with its being empty.
    Test,
    Use,
}

impl<'a> Js<'a> {
    /// The variable, or the first definition of the member, that a name means.
    pub fn state(&self, name: Node<'a>) -> Option<Node<'a>> {
        let origins = Search::all(name, |&name| match name.kind() {
            Kind::Local(_) => name.binding(),
            // Imports and exports are other names for the same state.
            Kind::Variable { .. } => name.value().filter(|value| is_imported(*value)),
            Kind::Member(_) => match name.assignment().and_then(|assignment| assignment.child(1)) {
                Some(exported) if name.receiver()?.kind() == Kind::Exports && exported.binding().is_some() => {
                    Some(exported)
                }
                _ => self
                    .definitions(name)
                    .into_iter()
                    .min_by_key(|it| (matches!(it.kind(), Kind::Member(_)), !is_set_up(*it), *it)),
            },
            _ => None,
        });
        let state = *origins.last()?;
        let is_state = match state.kind() {
            Kind::Member(_) => state.assignment().is_some(),
            kind => matches!(kind, Kind::Variable { .. } | Kind::Named(_)),
        };
        is_state.then_some(state)
    }

    /// The name of [`Self::state`], found without resolving a member's object.
    pub fn state_name(&self, name: Node<'a>) -> Option<Name> {
        let imported = name.binding().and_then(Node::value).filter(|value| is_imported(*value));
        imported.unwrap_or(name).name()
    }

    /// Every name in the project that means this state, and writes it in a wanted way.
    pub fn writes(&self, state: Node<'a>, is_wanted: impl Fn(Access<'a>) -> bool) -> Vec<Node<'a>> {
        let is_access = |&name: &Node<'a>| {
            !name.is_variable() && self.write(name).is_some_and(&is_wanted) && self.state(name) == Some(state)
        };
        if !state.is_variable() || state.is_field() {
            let mentions = self.index.mentions(state.name().unwrap_or_default()).iter().copied();
            return mentions.filter(is_access).collect();
        }
        let names = Search::all(state, |&place| match place.parent() {
            _ if place.is_variable() => self.references(place).to_vec(),
            Some(export) if export.kind() == Kind::Assign(None) && !place.is_first_child() => {
                export.child(0).map(|target| self.readers(target)).unwrap_or_default()
            }
            Some(alias) if alias.is_variable() && self.state(alias) == Some(state) => vec![alias],
            _ => Vec::new(),
        });
        names.into_iter().filter(is_access).collect()
    }

    /// Whether the state starts with no value, a zero value or an empty collection.
    pub fn starts_empty(&self, state: Node<'a>) -> bool {
        match state.kind() {
            Kind::Named(_) => state.child(0).is_some_and(is_empty_value),
            // A field that no constructor sets starts as `undefined`.
            Kind::Member(_) => !is_set_up(state) || self.access(state) == Access::Clear,
            _ => {
                let is_bound_by_syntax =
                    state.is_parameter() || state.parent().is_some_and(|it| it.kind() == Kind::Catch);
                !is_bound_by_syntax && state.value().is_none_or(is_empty_value)
            }
        }
    }

    pub fn access(&self, name: Node<'a>) -> Access<'a> {
        self.write(name).unwrap_or_else(|| if self.is_tested(name) { Access::Test } else { Access::Use })
    }

    /// The same, if it is a fill or a clear.
    pub fn write(&self, name: Node<'a>) -> Option<Access<'a>> {
        let part = name
            .parent()
            .filter(|parent| matches!(parent.kind(), Kind::Index | Kind::Member(_)) && name.is_first_child());
        if let Some(assignment) = name.assignment().or(part.and_then(Node::assignment)) {
            let clears = assignment.kind() == Kind::Assign(None) && assignment.child(1).is_some_and(is_empty_value);
            return Some(if clears { Access::Clear } else { Access::Fill(assignment) });
        }
        match name.chained_call().map(|call| (call, self.does_on_any_receiver(call))) {
            Some((call, Some(Does::Fill))) => Some(Access::Fill(call)),
            Some((_, Some(Does::Empty))) => Some(Access::Clear),
            _ => (part?.parent()?.kind() == Kind::Unary(Op::Delete)).then_some(Access::Clear),
        }
    }

    fn is_tested(&self, name: Node<'a>) -> bool {
        let Some(parent) = name.parent() else { return false };
        let is_first = name.is_first_child();
        match parent.kind() {
            _ if is_first && parent.is_optional() => true,
            Kind::If | Kind::Switch if is_first => true,
            Kind::Loop(_) => parent.child(1) == Some(name),
            Kind::Binary(Op::And | Op::Or | Op::Coalesce) if is_first => true,
            Kind::Unary(Op::Not | Op::TypeOf) => true,
            Kind::Call if !is_first && self.does(parent) == Some(Does::Cancel) => true,
            Kind::Binary(_) | Kind::Member(_) | Kind::Index | Kind::Call | Kind::Cast => self.is_tested(parent),
            _ => false,
        }
    }
}

pub(super) fn is_empty_value(value: Node) -> bool {
    match value.kind() {
        Kind::Null | Kind::Bool(false) | Kind::Number(0.0) | Kind::Unary(Op::Void) => true,
        Kind::Text(text) => text.is_empty(),
        Kind::List | Kind::Object => value.children().next().is_none(),
        Kind::New => matches!(value.word(), "Map" | "Set" | "WeakMap" | "WeakSet") && value.argument(0).is_none(),
        Kind::Cast => value.child(0).is_some_and(is_empty_value),
        _ => false,
    }
}

/// Whether an assignment to a member is written in a constructor or at the top level.
pub(super) fn is_set_up(target: Node) -> bool {
    matches!(target.owner().function_role(), Some(FunctionRole::Constructor | FunctionRole::Module))
}

fn is_imported(value: Node) -> bool {
    value.receiver().is_some_and(|it| matches!(it.kind(), Kind::Import(_))) && !value.is_call()
}
