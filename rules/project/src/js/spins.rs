//! What ends a loop that never pauses.

use runorder_syntax::{FunctionRole, Kind, LoopKind, Node, Op};

use super::Js;
use crate::catalogue::js::Does;
use crate::guards::{guards, loop_exits};
use crate::only;
use crate::search::Search;

/// A loop that calls more functions than this does real work.
const MAX_FUNCTIONS: usize = 8;

pub enum Spin<'a> {
    /// It does nothing but ask the clock or the disk, by the call `poll`.
    Polls { poll: Node<'a>, lasts_ms: Option<f64> },
    /// It ends only by state that a deferred callback writes.
    Hangs { state: Node<'a>, write: Node<'a>, deferred_by: Node<'a> },
}

impl<'a> Js<'a> {
    pub fn spin(&self, a_loop: Node<'a>) -> Option<Spin<'a>> {
        if a_loop.kind() == Kind::Loop(LoopKind::Each) {
            return None;
        }
        let exits: Vec<_> = loop_exits(a_loop).map(|exit| guards(exit, a_loop.body().unwrap_or(a_loop))).collect();
        let conditions: Vec<_> = exits.iter().flatten().map(|guard| guard.condition).chain(a_loop.child(1)).collect();
        // Most loops count, which shows without resolving anything.
        let is_stepped = |name: Node<'a>| {
            name.binding()
                .is_some_and(|it| self.references(it).iter().any(|&use_| a_loop.contains(use_) && is_step(use_)))
        };
        if exits.iter().any(Vec::is_empty) || conditions.iter().flat_map(|it| it.own_code()).any(is_stepped) {
            return None;
        }
        let turn = self.code_run_by(a_loop.children().skip(1))?;
        let tested = self.code_run_by(conditions.iter().copied())?;
        let states: Vec<_> =
            tested.iter().filter(|name| name.called().is_none()).filter_map(|&name| self.state(name)).collect();

        // A variable that is declared in the loop is written by its declaration.
        let writes = turn.iter().filter_map(|&node| match node.kind() {
            Kind::Variable { .. } => Some((node, node)),
            Kind::Local(_) | Kind::Member(_) if self.write(node).is_some() => {
                Some((self.state(node)?, node.assignment().unwrap_or(node)))
            }
            _ => None,
        });
        let writes: Vec<_> = writes.filter(|(state, _)| states.contains(state)).map(|(_, write)| write).collect();
        let is_poll =
            |node: &&Node<'a>| node.is_call() && matches!(self.does(**node), Some(Does::ReadClock | Does::PollFile));
        let polls = |code: Node<'a>| self.code_run_by([code]).is_some_and(|code| code.iter().any(|it| is_poll(&it)));
        if let Some(&poll) = turn.iter().find(is_poll) {
            let is_idle = |call: &Node<'a>| match self.does(*call) {
                Some(Does::Compute) => tested.contains(call) || writes.iter().any(|write| write.contains(*call)),
                does => does != Some(Does::Log),
            };
            let is_derived = |write: Node<'a>| {
                write.is_variable()
                    && write.value().is_some()
                    && !polls(write)
                    && write.subtree().filter_map(Node::binding).any(|it| a_loop.contains(it))
            };
            let ends_by_poll = tested.iter().any(|it| is_poll(&it)) || !writes.is_empty();
            let only_polls = writes
                .iter()
                .all(|&write| polls(write) || is_derived(write) || !a_loop.contains(write) && write.is_variable());
            let keeps_results = turn.iter().any(|it| matches!(it.kind(), Kind::Index) && it.assignment().is_some());
            let is_waiting =
                ends_by_poll && !keeps_results && only_polls && turn.iter().filter(|it| it.is_call()).all(is_idle);
            return is_waiting.then(|| Spin::Polls { poll, lasts_ms: self.lasts_ms(a_loop, poll) });
        }
        let is_known =
            |name: &Node<'a>| !matches!(name.kind(), Kind::Name(_) | Kind::Index) || name.chained_call().is_some();
        if !writes.is_empty() || !tested.iter().all(is_known) {
            return None;
        }
        states.into_iter().find_map(|state| {
            let mut writes = self.writes(state, |_| true).into_iter().filter(|write| write.owner() != a_loop.owner());
            writes.find_map(|write| {
                Some(Spin::Hangs {
                    state,
                    write: write.assignment().unwrap_or(write),
                    deferred_by: self.deferred_by(write)?,
                })
            })
        })
    }

    /// All the code that these expressions run, unless it pauses or calls something that may do anything.
    fn code_run_by(&self, roots: impl IntoIterator<Item = Node<'a>>) -> Option<Vec<Node<'a>>> {
        let mut code: Vec<_> = roots.into_iter().flat_map(Node::own_code).collect();
        let mut functions = Vec::new();
        let mut position = 0;
        while let Some(&node) = code.get(position) {
            position += 1;
            let callee = match node.kind() {
                Kind::Await | Kind::Yield => return None,
                Kind::Call | Kind::New => match self.does(node) {
                    Some(Does::ReadClock | Does::PollFile | Does::Compute | Does::Log) => continue,
                    _ if node.parent().is_some_and(|it| it.kind() == Kind::Throw) => continue,
                    _ => only(self.callees(node))?,
                },
                Kind::Member(_) => match self.getter(node) {
                    Some(getter) => getter,
                    None => continue,
                },
                _ => continue,
            };
            if !functions.contains(&callee) {
                functions.push(callee);
                code.extend(callee.body().filter(|_| functions.len() <= MAX_FUNCTIONS)?.own_code());
            }
        }
        Some(code)
    }

    fn getter(&self, access: Node<'a>) -> Option<Node<'a>> {
        let functions = self.definitions(access).into_iter().map(Node::unnamed);
        functions.into_iter().find(|it| it.function_role() == Some(FunctionRole::Getter))
    }

    /// The `n` of `clock() < start + n` or `clock() - start < n`, where the start may be in a variable.
    fn lasts_ms(&self, a_loop: Node<'a>, poll: Node<'a>) -> Option<f64> {
        let condition = a_loop.child(1).filter(|it| matches!(it.kind(), Kind::Binary(Op::Less | Op::LessOrEqual)))?;
        let (left, right) = (condition.child(0)?, condition.child(1)?);
        let is_milliseconds = |it: Node| {
            it == poll && matches!(poll.word(), "now" | "Date") || it.word() == "getTime" && it.receiver() == Some(poll)
        };
        if left.kind() == Kind::Binary(Op::Subtract) && is_milliseconds(left.child(0)?) {
            return self.constant(right)?.number();
        }
        let deadline = Search::all(right, |it| it.binding().and_then(Node::value))
            .pop()
            .filter(|it| it.kind() == Kind::Binary(Op::Add))?;
        deadline.children().find_map(|side| self.constant(side)?.number()).filter(|_| is_milliseconds(left))
    }
}

fn is_step(name: Node) -> bool {
    name.assignment().is_some_and(|assignment| assignment.kind() != Kind::Assign(None))
}
