//! The questions that resolution asks itself. They depend on each other in circles: a parameter on its function's
//! callers, and a caller on its callee's value.

use std::rc::Rc;

use runorder_syntax::{Name, Node};

use super::{Js, Value};

/// An expression that may be more things than this is as good as unknown.
const MAX_VALUES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question<'a> {
    Values(Node<'a>),
    Definitions(Value<'a>, Name),
    Bases(Value<'a>),
    Callers(Node<'a>),
    /// The accesses of a member, by their definitions and by the instances that they are made on.
    Accesses(Name),
    /// The assignments to a member, by their object.
    Assignments(Name),
    /// The calls of `Object.assign`, by their target.
    Merges,
    /// The calls of `table[key]`, by their table.
    Lookups,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Answer<'a> {
    #[default]
    Nothing,
    Values(Rc<[Value<'a>]>),
    /// Sorted, so that a common name is gone through once, and not once for each object that has it.
    ByValue(Rc<[(Value<'a>, Node<'a>)]>),
}

impl<'a> Js<'a> {
    pub(super) fn ask(&self, question: Question<'a>) -> Rc<[Value<'a>]> {
        if let Answer::Values(values) = self.answer(question) { values } else { Rc::default() }
    }

    pub(super) fn ask_nodes(&self, question: Question<'a>) -> Vec<Node<'a>> {
        self.ask(question).iter().filter_map(|value| value.written()).collect()
    }

    /// The nodes that the answer files under `key`.
    pub(super) fn ask_under(&self, question: Question<'a>, key: Value<'a>) -> Vec<Node<'a>> {
        let Answer::ByValue(pairs) = self.answer(question) else { return Vec::new() };
        let from_key = &pairs[pairs.partition_point(|pair| pair.0 < key)..];
        from_key.iter().take_while(|pair| pair.0 == key).map(|pair| pair.1).collect()
    }

    fn answer(&self, question: Question<'a>) -> Answer<'a> {
        self.solver.get(question, &|question| match question {
            Question::Values(node) => values(self.find_values(node), MAX_VALUES),
            Question::Definitions(holder, name) => values(self.find_definitions(holder, name), usize::MAX),
            Question::Bases(value) => values(self.find_bases(value), usize::MAX),
            Question::Callers(function) => {
                values(self.find_callers(function).into_iter().map(Value::Written).collect(), usize::MAX)
            }
            Question::Accesses(name) => by_value(self.index.mentions(name), |access| self.keys_of(access)),
            Question::Assignments(name) => {
                by_value(self.assigned.get(&(name, None)).map_or(&[], Vec::as_slice), |it| {
                    self.values_of(it.receiver())
                })
            }
            Question::Merges => by_value(&self.find_merges(), |merge| self.values_of(merge.argument(0))),
            Question::Lookups => by_value(&self.called_lookups, |lookup| self.values_of(lookup.child(0))),
        })
    }
}

fn values(mut values: Vec<Value>, most: usize) -> Answer {
    values.sort_unstable();
    values.dedup();
    values.truncate(most);
    if values.is_empty() { Answer::Nothing } else { Answer::Values(values.into()) }
}

fn by_value<'a>(nodes: &[Node<'a>], keys: impl Fn(Node<'a>) -> Vec<Value<'a>>) -> Answer<'a> {
    let mut pairs: Vec<_> = nodes.iter().flat_map(|&node| keys(node).into_iter().map(move |key| (key, node))).collect();
    pairs.sort_unstable();
    if pairs.is_empty() { Answer::Nothing } else { Answer::ByValue(pairs.into()) }
}
