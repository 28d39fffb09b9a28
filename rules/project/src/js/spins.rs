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

/// What one turn of a loop runs, through its resolved calls.
struct Turn<'a> {
    a_loop: Node<'a>,
    code: Vec<Node<'a>>,
    /// The part of the code that decides whether the loop goes on.
    tests: Vec<Node<'a>>,
    /// The state that the tests read, and the turn's own writes to it.
    states: Vec<Node<'a>>,
    writes: Vec<Node<'a>>,
}

impl<'a> Js<'a> {
    pub fn spin(&self, a_loop: Node<'a>) -> Option<Spin<'a>> {
        let turn = self.turn(a_loop)?;
        match turn.code.iter().find(|&&node| self.is_poll(node)) {
            Some(&poll) => self.only_polls(&turn).then(|| Spin::Polls { poll, lasts_ms: self.lasts_ms(a_loop, poll) }),
            None => self.hang(&turn),
        }
    }

    /// `None` for a loop that plainly moves its own exit, or that pauses or does unknown work.
    fn turn(&self, a_loop: Node<'a>) -> Option<Turn<'a>> {
        let body = a_loop.body().filter(|_| a_loop.kind() != Kind::Loop(LoopKind::Each))?;
        let exits: Vec<_> = loop_exits(a_loop).map(|exit| guards(exit, body)).collect();
        let conditions: Vec<_> = exits.iter().flatten().map(|guard| guard.condition).chain(a_loop.child(1)).collect();
        // Most loops count, which shows without resolving anything.
        let is_counter =
            |variable| self.references(variable).iter().any(|&name| a_loop.contains(name) && is_step(name));
        let mut variables = conditions.iter().flat_map(|condition| condition.own_code()).filter_map(Node::binding);
        if exits.iter().any(Vec::is_empty) || variables.any(is_counter) {
            return None;
        }
        let (code, tests) = (self.code_run_by(a_loop.children().skip(1))?, self.code_run_by(conditions)?);
        let states: Vec<_> =
            tests.iter().filter(|name| name.called().is_none()).filter_map(|&name| self.state(name)).collect();
        let write_at = |&node: &Node<'a>| match node.kind() {
            Kind::Variable { .. } => (a_loop.contains(node) && states.contains(&node)).then_some(node),
            Kind::Local(_) | Kind::Member(_) if self.write(node).is_some() => {
                states.contains(&self.state(node)?).then(|| node.assignment().unwrap_or(node))
            }
            _ => None,
        };
        let writes = code.iter().filter_map(write_at).collect();
        Some(Turn { a_loop, code, tests, states, writes })
    }

    fn is_poll(&self, node: Node<'a>) -> bool {
        node.is_call() && matches!(self.does(node), Some(Does::ReadClock | Does::PollFile))
    }

    /// Whether only a poll can end the loop, and the loop does nothing besides.
    fn only_polls(&self, Turn { a_loop, code, tests, writes, .. }: &Turn<'a>) -> bool {
        let has_poll = |code: &[Node<'a>]| code.iter().any(|&node| self.is_poll(node));
        let stores_poll = |&write: &Node<'a>| {
            let is_derived =
                write.is_variable() && write.subtree().filter_map(Node::binding).any(|it| a_loop.contains(it));
            is_derived || self.code_run_by([write]).is_some_and(|code| has_poll(&code))
        };
        let is_work = |&node: &Node<'a>| match self.does(node) {
            Some(Does::Compute) => !tests.contains(&node) && !writes.iter().any(|write| write.contains(node)),
            Some(Does::Log) => true,
            _ => node.kind() == Kind::Index && node.assignment().is_some(),
        };
        (has_poll(tests) || !writes.is_empty()) && writes.iter().all(stores_poll) && !code.iter().any(is_work)
    }

    fn hang(&self, Turn { a_loop, tests, states, writes, .. }: &Turn<'a>) -> Option<Spin<'a>> {
        // A global, or a slot of a shared array, may change in ways that the source does not show.
        let is_opaque =
            |name: &Node| matches!(name.kind(), Kind::Name(_) | Kind::Index) && name.chained_call().is_none();
        if !writes.is_empty() || tests.iter().any(is_opaque) {
            return None;
        }
        let writes =
            states.iter().flat_map(|&state| self.writes(state, |_| true).into_iter().map(move |name| (state, name)));
        writes.filter(|(_, name)| name.owner() != a_loop.owner()).find_map(|(state, name)| {
            Some(Spin::Hangs { state, write: name.assignment().unwrap_or(name), deferred_by: self.deferred_by(name)? })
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
