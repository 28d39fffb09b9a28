//! Recognises code that runs once, to fill a cache.

use runorder_syntax::{Kind, Node, Op};

use super::state::{is_empty_value, is_set_up};
use super::{Access, Js};
use crate::guards::{Guard, are_same, guards};
use crate::search::Search;

impl<'a> Js<'a> {
    /// Whether `site` runs only while some outer state is unset, and its function then sets that state for good, or to
    /// what the site gives.
    pub(super) fn fills_once(&self, site: Node<'a>) -> bool {
        let function = site.owner();
        let parts =
            guards(site, function).into_iter().flat_map(|guard| guard.parts(&|name| self.meaning_in_production(name)));
        parts.filter_map(unset_subject).filter_map(|subject| outer_place(subject, function)).any(|place| {
            let stores =
                function.subtree().filter(|&node| are_same(node, place)).filter_map(|node| match self.access(node) {
                    Access::Fill(store) => Some(store),
                    _ => None,
                });
            let stores: Vec<_> = stores.collect();
            stores.iter().any(|&store| self.is_made_from(store, site))
                || !stores.is_empty() && !self.is_ever_cleared(place)
        })
    }

    fn is_ever_cleared(&self, place: Node<'a>) -> bool {
        match self.state(place) {
            Some(state) => self.writes(state, |access| access == Access::Clear).into_iter().any(|it| !is_set_up(it)),
            None => place
                .root()
                .subtree()
                .any(|it| are_same(it, place) && self.access(it) == Access::Clear && !is_set_up(it)),
        }
    }

    /// Whether an expression holds the result of `call`, itself or through the function's variables.
    fn is_made_from(&self, expression: Node<'a>, call: Node<'a>) -> bool {
        let sources = Search::all(expression, |source| {
            let variables = source.own_code().filter_map(Node::binding).filter(|it| it.owner() == call.owner());
            let writes =
                |variable| self.references(variable).iter().filter_map(|name| name.assignment()).chain([variable]);
            variables.flat_map(writes).collect::<Vec<_>>()
        });
        // A timer's handle is not what its callback computes.
        self.callback(call, None).is_none_or(|callback| !callback.runs.is_deferred() || self.does(call).is_some())
            && sources.iter().any(|source| source.contains(call))
    }
}

/// The expression that a guard finds to be unset.
fn unset_subject(guard: Guard) -> Option<Node> {
    let condition = guard.condition;
    match condition.kind() {
        Kind::Binary(op @ (Op::Equal | Op::NotEqual)) if guard.holds == (op == Op::Equal) => {
            let (left, right) = (condition.child(0)?, condition.child(1)?);
            match left.kind() {
                Kind::Unary(Op::TypeOf) => left.child(0).filter(|_| right.text() == Some("undefined")),
                _ if is_empty_value(right) => Some(left),
                _ => Some(right).filter(|_| is_empty_value(left)),
            }
        }
        _ if guard.holds => None,
        // `key in cache`, and `cache.length > 0`.
        Kind::Binary(Op::Other) => condition.child(1),
        Kind::Binary(Op::Greater) => condition.child(0).filter(|_| condition.child(1).is_some_and(is_empty_value)),
        _ => Some(condition),
    }
}

/// The state outside `function` that an expression reads, as it is written.
fn outer_place<'a>(expression: Node<'a>, function: Node<'a>) -> Option<Node<'a>> {
    let is_inner = |name: &Node| name.binding().is_some_and(|variable| function.contains(variable));
    match (expression.kind(), expression.word()) {
        (Kind::Call, "has" | "get" | "includes") | (Kind::Member(_), "length" | "size") => {
            outer_place(expression.receiver()?, function)
        }
        (Kind::Index | Kind::Await | Kind::Cast, _) => outer_place(expression.child(0)?, function),
        (Kind::Local(_), _) if is_inner(&expression) => outer_place(
            expression.binding()?.value().filter(|value| *value < expression && !value.contains(expression))?,
            function,
        ),
        (Kind::Local(_) | Kind::Name(_) | Kind::Member(_), _) => {
            (!expression.subtree().any(|part| is_inner(&part))).then_some(expression)
        }
        _ => None,
    }
}
