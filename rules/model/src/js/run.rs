//! One run of a function, split into moments: the stretches of code that the event loop runs without a break.

use runorder_project::catalogue::js::{Does, Runs};
use runorder_project::constant::fold;
use runorder_project::flow::Frames;
use runorder_project::guards::are_exclusive;
use runorder_project::js::{Js, Runtime};
use runorder_project::only;
use runorder_syntax::{Flags, Kind, Node, Op};
use rustc_hash::FxHashMap;

use super::queues::{self, Fork, Wait};
use crate::{Grade, Order};

/// Calls are followed this deep. What lies beyond may pause, so the code after it has an unknown moment.
const MAX_CALL_DEPTH: usize = 3;
const MAX_NESTING: usize = 32;
/// One function is walked at most this often in a run, which keeps the walk linear.
const MAX_WALKS: usize = 8;

/// Moments are numbered in the order in which the walk met them. The first is where the run starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MomentId(usize);

pub struct Moment<'a> {
    pub parent: MomentId,
    pub wait: Wait,
    /// The call that queues it, or whose result it awaits.
    pub site: Node<'a>,
    /// The calls through which the run came to `site`.
    pub through: Vec<Node<'a>>,
    /// The timer, immediate or tick that it follows with nothing but microtasks between. That may be itself.
    pub timer: Option<MomentId>,
}

pub struct Run<'j, 'a> {
    js: &'j Js<'a>,
    pub runtime: Option<Runtime>,
    moments: Vec<Moment<'a>>,
    /// Each name and call that the run passes, with its moment.
    pub steps: Vec<(Node<'a>, MomentId)>,
    /// The functions being walked, and the calls that lead to them.
    stack: Vec<(Node<'a>, Node<'a>)>,
    walks: FxHashMap<Node<'a>, usize>,
}

/// Where the walk is in one function.
struct Cursor<'a> {
    now: MomentId,
    frames: Frames<'a>,
    /// The earliest that the function's result is fulfilled, over the ways out that the walk has passed.
    returned: Option<MomentId>,
    /// One of those results may be a promise that the walk knows nothing of.
    may_be_later: bool,
}

impl<'j, 'a> Run<'j, 'a> {
    pub fn of(js: &'j Js<'a>, function: Node<'a>) -> Self {
        let start =
            Moment { parent: MomentId(0), wait: Wait::Unknown, site: function, through: Vec::new(), timer: None };
        let (steps, stack, walks) = Default::default();
        let mut run = Self { js, runtime: js.runtime(function), moments: vec![start], steps, stack, walks };
        run.enter(function, function, MomentId(0), Frames::default());
        run
    }

    pub fn moment(&self, id: MomentId) -> &Moment<'a> {
        &self.moments[id.0]
    }

    pub fn moments(&self) -> impl Iterator<Item = (MomentId, &Moment<'a>)> {
        self.moments.iter().enumerate().map(|(position, moment)| (MomentId(position), moment))
    }

    /// The call that sets a timer. Where a helper such as `sleep` does that, it is the call of the helper.
    pub fn scheduling_call(&self, timer: MomentId, step: Node<'a>) -> Node<'a> {
        let Moment { site, through, .. } = self.moment(timer);
        let calls = [site].into_iter().chain(through.iter().rev());
        let is_helper = |call: &&Node<'a>| {
            call.owner().parameters().any(|it| self.js.references(it).iter().any(|&name| call.contains(name)))
                && !call.owner().contains(step)
        };
        *calls.clone().find(|call| !is_helper(call)).or(calls.last()).unwrap_or(site)
    }

    /// The moments from the start, which is left out, down to this one.
    pub fn path(&self, id: MomentId) -> Vec<MomentId> {
        let mut path: Vec<_> =
            std::iter::successors(Some(id), |&id| Some(self.moment(id).parent)).take_while(|id| id.0 > 0).collect();
        path.reverse();
        path
    }

    /// The paths to two moments, from where they part.
    pub fn fork(&self, a: MomentId, b: MomentId) -> (Vec<MomentId>, Vec<MomentId>) {
        let (a, b) = (self.path(a), self.path(b));
        let shared = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
        (a[shared..].to_vec(), b[shared..].to_vec())
    }

    pub fn waits(&self, path: &[MomentId]) -> Vec<Wait> {
        path.iter().map(|&id| self.moment(id).wait).collect()
    }

    /// The least time that these moments wait in all.
    pub fn delay_ms(&self, path: &[MomentId]) -> Option<f64> {
        queues::known_start(&self.waits(path)).iter().map(|wait| wait.delay_ms(self.runtime)).sum()
    }

    /// Whether `a` comes before `b`. There is no answer if that is unknown, or if they never both run.
    pub fn order(&self, a: MomentId, b: MomentId) -> Option<Order> {
        let (to_a, to_b) = self.fork(a, b);
        let (first_a, first_b) = match (to_a.first(), to_b.first()) {
            (None, None) => return None,
            (Some(&a), Some(&b)) => (a, b),
            (a, _) => {
                let surely_waits =
                    to_a.iter().chain(&to_b).any(|&id| !matches!(self.moment(id).wait, Wait::Perhaps { .. }));
                return surely_waits.then_some(Order {
                    is_as_given: a.is_none(),
                    grade: Grade::Guaranteed,
                    reason: "one of them queues the other",
                });
            }
        };
        let sites = |id| self.moment(id).through.iter().chain([&self.moment(id).site]).copied();
        if sites(first_a).any(|a| sites(first_b).any(|b| a.owner() == b.owner() && are_exclusive(a, b))) {
            return None;
        }

        let shared = self.moment(first_a).parent;
        // An emitter may fire in any phase of the loop.
        let is_listener = matches!(self.moment(shared).site.word(), "on" | "once");
        let inside = (shared.0 > 0 && !is_listener).then(|| self.moment(shared).wait);
        let order = |earlier, later| {
            queues::order(&Fork {
                earlier: &self.waits(earlier),
                later: &self.waits(later),
                inside,
                runtime: self.runtime,
            })
        };
        if first_a < first_b { order(&to_a, &to_b) } else { order(&to_b, &to_a).map(Order::reversed) }
    }

    fn queue(&mut self, parent: MomentId, wait: Wait, site: Node<'a>) -> MomentId {
        let through = self.stack.iter().skip(1).map(|&(_, call)| call).collect();
        let id = MomentId(self.moments.len());
        let timer = match wait {
            Wait::Timeout(_) | Wait::Immediate | Wait::Tick => Some(id),
            Wait::Microtask | Wait::Reaction => self.moment(parent).timer,
            Wait::Io | Wait::Unknown | Wait::Perhaps { .. } => None,
        };
        self.moments.push(Moment { parent, wait, site, through, timer });
        id
    }

    /// The moment of code that runs at one of two moments.
    fn either(&mut self, a: MomentId, b: MomentId, site: Node<'a>) -> MomentId {
        let (to_a, to_b) = if a == b { return a } else { self.fork(a, b) };
        let mut apart = to_a.iter().chain(&to_b).map(|&id| self.moment(id)).peekable();
        let shared = apart.peek().map_or(a, |first| first.parent);
        let io = apart.find(|moment| moment.wait.may_be_io()).map(|moment| moment.site);
        self.queue(shared, Wait::Perhaps { may_be_io: io.is_some() }, io.unwrap_or(site))
    }

    /// Notes a way out of the function. `fulfilled` is `None` for a result that may be any promise.
    fn leave(&mut self, fulfilled: Option<MomentId>, site: Node<'a>, cursor: &mut Cursor<'a>) {
        let moment = fulfilled.unwrap_or(cursor.now);
        cursor.returned = Some(self.either(cursor.returned.unwrap_or(moment), moment, site));
        cursor.may_be_later |= fulfilled.is_none();
    }

    /// Walks a function, and returns the moment at which its result, taken as a promise, is fulfilled.
    fn enter(&mut self, function: Node<'a>, call: Node<'a>, now: MomentId, frames: Frames<'a>) -> Option<MomentId> {
        let is_lazy = function.flags().contains(Flags::GENERATOR) && !self.stack.is_empty();
        let is_recursive = self.stack.iter().any(|&(outer, _)| outer == function);
        let walks = self.walks.entry(function).or_default();
        *walks += 1;
        if is_lazy
            || is_recursive
            || frames.len() > MAX_CALL_DEPTH
            || *walks > MAX_WALKS
            || self.stack.len() > MAX_NESTING
        {
            return None;
        }
        let mut cursor = Cursor { now, frames, returned: None, may_be_later: false };
        let body = function.body()?;
        self.stack.push((function, call));
        self.walk(body, &mut cursor);
        if !body.exits() {
            self.leave(Some(cursor.now), call, &mut cursor);
        }
        self.stack.pop();
        let returned = cursor.returned?;
        if cursor.may_be_later {
            (returned != now).then(|| self.queue(returned, Wait::Unknown, call))
        } else {
            Some(returned)
        }
    }

    /// Walks code in the order in which it runs. If it is a promise, returns the moment at which that is fulfilled.
    fn walk(&mut self, node: Node<'a>, cursor: &mut Cursor<'a>) -> Option<MomentId> {
        match node.kind() {
            Kind::Function { .. } | Kind::Class { .. } | Kind::Type(_) => return None,
            Kind::Await | Kind::Yield => {
                let operand = node.child(0);
                let settled =
                    operand.and_then(|operand| self.walk(operand, cursor)).filter(|_| node.kind() == Kind::Await);
                let is_plain = operand.is_some_and(|it| node.kind() == Kind::Await && self.js.constant(it).is_some());
                let wait = match operand.filter(|_| settled.is_some() || is_plain) {
                    Some(operand) => self.reaction_to(operand),
                    None => Wait::Unknown,
                };
                cursor.now = self.queue(settled.unwrap_or(cursor.now), wait, operand.unwrap_or(node));
                return None;
            }
            Kind::Return => {
                let settled = node.child(0).and_then(|value| self.walk(value, cursor));
                let is_plain = node.child(0).is_none_or(|value| self.is_no_promise(value));
                self.leave(settled.or(is_plain.then_some(cursor.now)), node, cursor);
            }
            Kind::Assign(None) => {
                let (target, value) = (node.child(0)?, node.child(1)?);
                self.walk(value, cursor);
                self.walk(target, cursor);
                if self.js.property_callback(target).is_some_and(|callback| callback.is_io) {
                    let moment = self.queue(cursor.now, Wait::Io, target);
                    self.run_callbacks([value], target, moment, cursor);
                }
            }
            Kind::If | Kind::Switch | Kind::Loop(_) | Kind::Try | Kind::Binary(Op::And | Op::Or | Op::Coalesce) => {
                self.walk_branches(node, cursor)
            }
            Kind::Call | Kind::New => return self.call(node, cursor),
            Kind::Cast => return self.walk(node.child(0)?, cursor),
            kind => {
                node.children().for_each(|child| _ = self.walk(child, cursor));
                if matches!(kind, Kind::Local(_) | Kind::Member(_)) {
                    self.steps.push((node, cursor.now));
                }
            }
        }
        None
    }

    /// Any part may be skipped or cut short, except that the first always runs unless it is tried.
    fn walk_branches(&mut self, node: Node<'a>, cursor: &mut Cursor<'a>) {
        let mut parts = node.children();
        if node.kind() != Kind::Try
            && let Some(first) = parts.next()
        {
            self.walk(first, cursor);
        }
        let (start, mut after) = (cursor.now, cursor.now);
        for part in parts {
            // Only the arms of an `if` never run one after the other.
            cursor.now = if node.kind() == Kind::If { start } else { after };
            self.walk(part, cursor);
            if cursor.now != start {
                after = self.either(after, cursor.now, node);
            }
        }
        cursor.now = after;
    }

    /// Only a reaction to what is fulfilled already joins the microtasks at once.
    fn reaction_to(&self, awaited: Node<'a>) -> Wait {
        let is_resolved = awaited.is_call() && self.js.does(awaited) == Some(Does::Resolve);
        if is_resolved || !awaited.is_call() && self.js.constant(awaited).is_some() {
            Wait::Microtask
        } else {
            Wait::Reaction
        }
    }

    fn is_no_promise(&self, value: Node<'a>) -> bool {
        match value.kind() {
            Kind::Await | Kind::List | Kind::Template | Kind::Unary(_) | Kind::Function { .. } => true,
            Kind::Object => value.named("then").is_none(),
            Kind::Assign(None) => value.child(1).is_some_and(|stored| self.is_no_promise(stored)),
            _ => !value.is_call() && self.js.constant(value).is_some(),
        }
    }

    fn call(&mut self, call: Node<'a>, cursor: &mut Cursor<'a>) -> Option<MomentId> {
        let js = self.js;
        let receiver = call.receiver().and_then(|receiver| self.walk(receiver, cursor));
        match call.callee() {
            Some(method) if call.receiver().is_some() => self.steps.push((method, cursor.now)),
            callee => _ = callee.map(|callee| self.walk(callee, cursor)),
        }
        call.arguments().for_each(|argument| _ = self.walk(argument, cursor));
        let now = cursor.now;
        self.steps.push((call, now));
        let delay = |position| match call.argument(position) {
            Some(delay) => fold(delay, &|name| js.meaning(name, &cursor.frames)).and_then(|it| it.number()),
            None => Some(0.0),
        };
        let (callback, does) = (js.callback(call, None), js.does(call));
        let has_callback = callback.is_some()
            && call.arguments().any(|argument| !js.functions_in(argument, &cursor.frames).is_empty());
        let handles_failure = callback.and_then(|it| call.argument(it.on_failure_at?)).is_some();
        let (parent, wait) = match (callback, does) {
            (_, Some(Does::Sleep)) => return Some(self.queue(now, Wait::Timeout(delay(0)), call)),
            (_, Some(Does::Resolve)) if call.argument(0).is_none_or(|it| js.constant(it).is_some()) => {
                return Some(now);
            }
            (_, Some(Does::Io | Does::ReadFile | Does::WriteFile))
                if !has_callback && js.blocking_call(call).is_none() =>
            {
                return Some(self.queue(receiver.unwrap_or(now), Wait::Io, call));
            }
            (Some(callback), _) => match callback.runs {
                Runs::Executor => return self.executor(call, cursor),
                Runs::Now => return self.run_callbacks(call.arguments(), call, now, cursor).and(None),
                Runs::Timeout => (now, Wait::Timeout(delay(1))),
                Runs::Immediate => (now, Wait::Immediate),
                Runs::Tick => (now, Wait::Tick),
                Runs::Microtask => (now, Wait::Microtask),
                Runs::Settled => match receiver.zip(call.receiver()) {
                    // A promise may be rejected at any time before it would be fulfilled.
                    Some((fulfilled, _)) if handles_failure => (self.either(now, fulfilled, call), Wait::Reaction),
                    Some((fulfilled, promise)) => (fulfilled, self.reaction_to(promise)),
                    None => (now, Wait::Unknown),
                },
                _ if callback.is_io => (now, Wait::Io),
                _ => (now, Wait::Perhaps { may_be_io: false }),
            },
            (None, _) => return self.run_callee(call, cursor),
        };
        if !has_callback && call.argument(0).is_none_or(|first| first.binding().is_none()) {
            return None;
        }
        let moment = self.queue(parent, wait, call);
        // A function given by name may be the `resolve` of an executor.
        self.steps.extend(call.argument(0).filter(|first| first.binding().is_some()).map(|first| (first, moment)));
        let settled = self.run_callbacks(call.arguments(), call, moment, cursor);
        // What a handler of failures returns says nothing, because it may not run.
        receiver
            .filter(|_| callback.is_some_and(|it| it.runs == Runs::Settled))
            .map(|_| settled.filter(|_| !handles_failure).unwrap_or_else(|| self.queue(moment, Wait::Unknown, call)))
    }

    fn run_callee(&mut self, call: Node<'a>, cursor: &Cursor<'a>) -> Option<MomentId> {
        // Past an unknown pause in a callee nothing can be timed from here, and that callee's own run looks further.
        let is_lost = matches!(self.moment(cursor.now).wait, Wait::Unknown | Wait::Perhaps { may_be_io: false });
        if self.stack.len() > 1 && cursor.now.0 > 0 && is_lost && !call.callee().is_some_and(Node::is_function) {
            return None;
        }
        let given = call
            .callee()
            .filter(|it| it.binding().is_some_and(Node::is_parameter))
            .map(|it| self.js.functions_in(it, &cursor.frames));
        let callee = only(given.unwrap_or_else(|| self.js.callees(call)))?;
        self.enter(callee, call, cursor.now, cursor.frames.entering(callee, call)).filter(|_| call.kind() == Kind::Call)
    }

    fn run_callbacks(
        &mut self,
        values: impl IntoIterator<Item = Node<'a>>,
        call: Node<'a>,
        moment: MomentId,
        cursor: &Cursor<'a>,
    ) -> Option<MomentId> {
        let callbacks: Vec<_> = values.into_iter().flat_map(|it| self.js.functions_in(it, &cursor.frames)).collect();
        let settled = callbacks.into_iter().map(|callback| self.enter(callback, call, moment, cursor.frames.clone()));
        only(settled.collect::<Vec<_>>()).flatten()
    }

    /// A promise is fulfilled where its `resolve` is used, if that is one place.
    fn executor(&mut self, call: Node<'a>, cursor: &Cursor<'a>) -> Option<MomentId> {
        let before = self.steps.len();
        self.run_callbacks(call.arguments(), call, cursor.now, cursor);
        let resolve = call.argument(0)?.parameters().next()?;
        let &only_use = only(self.js.references(resolve))?;
        let &(_, moment) = self.steps[before..].iter().rfind(|(step, _)| *step == only_use)?;
        // A promise that is resolved with another waits for that one.
        let may_adopt = only_use.called().and_then(|it| it.argument(0)).is_some_and(|it| !self.is_no_promise(it));
        Some(if may_adopt { self.queue(moment, Wait::Unknown, call) } else { moment })
    }
}
