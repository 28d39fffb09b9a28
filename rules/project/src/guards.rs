//! The conditions under which a piece of code runs.

use runorder_syntax::{Kind, Language, LoopKind, Node, Op};

use crate::constant::{Lookup, fold};

/// The code runs only if `condition` comes out as `holds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guard<'a> {
    pub condition: Node<'a>,
    pub holds: bool,
}

impl<'a> Guard<'a> {
    pub fn is_contradicted(self, lookup: Lookup<'_, 'a>) -> bool {
        fold(self.condition, lookup).is_some_and(|value| value.is_truthy() != self.holds)
    }

    /// The simplest guards that follow from this one, with `!`, `&&` and `||` taken apart.
    pub fn parts(self, lookup: Lookup<'_, 'a>) -> Vec<Self> {
        let sides = self.condition.children().map(|condition| Self { condition, ..self });
        match self.condition.kind() {
            Kind::Unary(Op::Not) => sides.flat_map(|side| Self { holds: !self.holds, ..side }.parts(lookup)).collect(),
            Kind::Binary(op @ (Op::And | Op::Or)) => {
                let possible: Vec<_> = sides.filter(|side| !side.is_contradicted(lookup)).collect();
                let all_follow = (op == Op::And) == self.holds || possible.len() == 1;
                possible.into_iter().filter(|_| all_follow).flat_map(|side| side.parts(lookup)).collect()
            }
            _ => vec![self],
        }
    }
}

/// The guards of `node` that are written inside `scope`: branches around it, and early exits before it.
pub fn guards<'a>(node: Node<'a>, scope: Node<'a>) -> Vec<Guard<'a>> {
    let mut guards = Vec::new();
    let mut child = node;
    for parent in node.ancestors().take_while(|&ancestor| scope.contains(ancestor)) {
        let mut add =
            |condition: Option<Node<'a>>, holds| guards.extend(condition.map(|condition| Guard { condition, holds }));
        let earlier = || parent.children().take_while(move |&sibling| sibling != child);
        match parent.kind() {
            _ if child.is_first_child() => {}
            Kind::If => add(parent.child(0), !child.is_last_child()),
            Kind::Binary(Op::And) | Kind::Assign(Some(Op::And)) => add(parent.child(0), true),
            Kind::Binary(Op::Or | Op::Coalesce) | Kind::Assign(Some(Op::Or | Op::Coalesce)) => {
                add(parent.child(0), false)
            }
            Kind::Loop(LoopKind::While) if child.is_last_child() => add(parent.child(1), true),
            Kind::Switch => {
                let falls_in = |case: Node| case.kind() == Kind::Case && !case.body().is_some_and(Node::exits);
                if parent.outline().language == Language::Kotlin || !earlier().last().is_some_and(falls_in) {
                    earlier().skip(1).for_each(|case| add(Some(case), false));
                    add(Some(child), true);
                }
            }
            Kind::Block => {
                child.earlier_exits().for_each(|branch| add(branch.child(0), !branch.child(1).is_some_and(Node::exits)))
            }
            _ => {}
        }
        child = parent;
    }
    guards
}

/// Whether `node` cannot run, given what `lookup` knows.
pub fn is_ruled_out<'a>(node: Node<'a>, scope: Node<'a>, lookup: Lookup<'_, 'a>) -> bool {
    guards(node, scope).into_iter().any(|guard| guard.is_contradicted(lookup))
}

/// Whether two places lie on opposite sides of one condition.
pub fn are_exclusive<'a>(a: Node<'a>, b: Node<'a>) -> bool {
    let of_b = guards(b, b.owner());
    guards(a, a.owner()).into_iter().any(|guard| of_b.contains(&Guard { holds: !guard.holds, ..guard }))
}

/// The `break`, `return` and `throw` statements that leave a loop.
pub fn loop_exits(a_loop: Node) -> impl Iterator<Item = Node> {
    let ends_at_break = |node: &Node| {
        matches!(node.kind(), Kind::Loop(_))
            || node.kind() == Kind::Switch && node.outline().language != Language::Kotlin
    };
    a_loop.own_code().filter(move |node| match node.kind() {
        Kind::Break => node.ancestors().find(ends_at_break) == Some(a_loop),
        kind => matches!(kind, Kind::Return | Kind::Throw),
    })
}

/// Whether two expressions are written alike and mean the same variables.
pub fn are_same(a: Node, b: Node) -> bool {
    let is_same_node = |(x, y): (Node, Node)| x.kind() == y.kind() && x.kind() != Kind::Unknown;
    a.file() == b.file() && a.subtree().count() == b.subtree().count() && a.subtree().zip(b.subtree()).all(is_same_node)
}
