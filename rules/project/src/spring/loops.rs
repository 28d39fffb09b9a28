//! How often a loop goes round.

use runorder_syntax::{Kind, LoopKind, Node, Op};

use super::World;
use crate::flow::Frames;
use crate::guards::{guards, loop_exits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turns {
    Exactly(f64),
    /// Up to a constant, as retries are.
    Limited,
    /// Once for each item, page or message.
    PerItem,
    Endless,
}

impl<'a> World<'_, 'a> {
    pub(super) fn turns(&self, a_loop: Node<'a>, frames: &Frames<'a>) -> Turns {
        let has_exit = loop_exits(a_loop).next().is_some();
        let count = match a_loop.kind() {
            Kind::Loop(LoopKind::Each) => {
                let item = a_loop.child(0).and_then(|set_up| set_up.own_code().find(|it| it.kind() == Kind::Item));
                item.and_then(|item| self.length(item.child(0)?, frames))
            }
            _ => self.count(a_loop, frames),
        };
        let is_always_true = a_loop.kind() != Kind::Loop(LoopKind::Each)
            && a_loop.child(1).is_none_or(|it| it.kind() == Kind::Bool(true));
        match count {
            Some(count) if !has_exit => Turns::Exactly(count),
            Some(_) => Turns::Limited,
            None if is_always_true && !has_exit => Turns::Endless,
            None if self.has_counter(a_loop, frames) => Turns::Limited,
            None => Turns::PerItem,
        }
    }

    /// The same for the lambda of `repeat`, `forEach` and their like.
    pub(super) fn turns_of_call(&self, call: Node<'a>, frames: &Frames<'a>) -> Turns {
        let count =
            call.receiver().map_or_else(|| self.number(call.argument(0)?, frames), |items| self.length(items, frames));
        count.map_or(Turns::PerItem, Turns::Exactly)
    }

    /// The length of a constant range, or of a list that is written in place.
    fn length(&self, items: Node<'a>, frames: &Frames<'a>) -> Option<f64> {
        let between = |first: Option<Node<'a>>, last: Option<Node<'a>>| {
            Some(self.number(last?, frames)? - self.number(first?, frames)?)
        };
        let length = match (items.kind(), items.word()) {
            (Kind::Binary(Op::Through), _) => between(items.child(0), items.child(1))? + 1.0,
            (Kind::Binary(Op::Until), _) => between(items.child(0), items.child(1))?,
            (Kind::Call, "until") => between(items.receiver(), items.argument(0))?,
            (Kind::Call, "downTo") => between(items.argument(0), items.receiver())? + 1.0,
            (Kind::Call, "range") => between(items.argument(0), items.argument(1))?,
            (Kind::Call, "rangeClosed") => between(items.argument(0), items.argument(1))? + 1.0,
            (Kind::Call, "listOf" | "setOf" | "arrayOf" | "of") if items.arguments().count() > 1 => {
                items.arguments().count() as f64
            }
            _ => return None,
        };
        Some(length.max(0.0))
    }

    /// `for (int i = a; i < b; i++)`.
    fn count(&self, a_loop: Node<'a>, frames: &Frames<'a>) -> Option<f64> {
        let (condition, update) = (a_loop.child(1)?, a_loop.child(2)?.child(0)?);
        let counter =
            condition.child(0)?.binding().filter(|&it| update.child(0).and_then(Node::binding) == Some(it))?;
        let distance = self.number(condition.child(1)?, frames)? - self.number(counter.value()?, frames)?;
        let step = self.number(update.child(1)?, frames).filter(|step| *step > 0.0)?;
        let turns = match (condition.kind(), update.kind()) {
            (Kind::Binary(Op::Less), Kind::Assign(Some(Op::Add))) => (distance / step).ceil(),
            (Kind::Binary(Op::LessOrEqual), Kind::Assign(Some(Op::Add))) => (distance / step).floor() + 1.0,
            (Kind::Binary(Op::Greater), Kind::Assign(Some(Op::Subtract))) => (-distance / step).ceil(),
            (Kind::Binary(Op::GreaterOrEqual), Kind::Assign(Some(Op::Subtract))) => (-distance / step).floor() + 1.0,
            _ => return None,
        };
        Some(turns.max(0.0))
    }

    /// Whether the loop can end by comparing a constant with a variable that it counts up or down by one.
    fn has_counter(&self, a_loop: Node<'a>, frames: &Frames<'a>) -> bool {
        let is_step = |it: &Node| {
            matches!(it.kind(), Kind::Assign(Some(_))) && it.child(1).is_some_and(|by| by.kind() == Kind::Number(1.0))
        };
        let counters: Vec<_> = a_loop.own_code().filter(is_step).filter_map(|step| step.child(0)?.binding()).collect();
        let counts = |side: Node| side.subtree().filter_map(Node::binding).any(|it| counters.contains(&it));
        let conditions = loop_exits(a_loop)
            .flat_map(|exit| guards(exit, a_loop))
            .map(|guard| guard.condition)
            .chain(a_loop.child(1));
        conditions.flat_map(Node::own_code).any(|test| match (test.kind(), test.child(0), test.child(1)) {
            (
                Kind::Binary(Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual | Op::Equal),
                Some(left),
                Some(right),
            ) => {
                counts(left) && self.number(right, frames).is_some()
                    || counts(right) && self.number(left, frames).is_some()
            }
            _ => false,
        })
    }
}
