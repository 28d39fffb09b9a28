//! The threads behind a dispatcher, scope, executor or Handler.

use runorder_syntax::{Kind, Name, Node, Op};

use super::Jvm;
use super::inference::COROUTINE_SCOPE;
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Operand, Threads};
use crate::flow::Frames;

/// Ends scopes that are defined by each other.
const MAX_DEPTH: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thread<'a> {
    pub kind: Threads,
    /// The call that makes a pool or a limited view. The shared pools have none.
    pub pool: Option<Node<'a>>,
    pub is_single: bool,
    pub is_immediate: bool,
}

impl Thread<'_> {
    pub const fn of(kind: Threads) -> Self {
        Self { kind, pool: None, is_single: false, is_immediate: false }
    }
}

/// Where a coroutine goes.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Dispatch<'a> {
    To(Thread<'a>),
    /// The context names no dispatcher.
    Unchanged,
    /// It starts on the thread of whoever starts it.
    Unconfined,
    /// Wherever this lambda, whose receiver is the scope, runs.
    Like(Node<'a>, Frames<'a>),
}

impl Dispatch<'_> {
    const UNKNOWN: Self = Self::To(Thread::of(Threads::Unknown));
}

impl<'a> Jvm<'a> {
    /// The context that a builder, `withContext` or `runBlocking` is given.
    pub(super) fn context_argument(&self, call: Node<'a>, frames: &Frames<'a>) -> Dispatch<'a> {
        let first =
            call.arguments().next().filter(|first| !matches!(first.kind(), Kind::Named(_)) && !first.is_last_child());
        call.named("context").or(first).map_or(Dispatch::Unchanged, |context| self.dispatcher(context, frames, 0))
    }

    /// Where the coroutine of a builder runs. An extension of a scope has one answer for each caller.
    pub(super) fn spawned_on(&self, builder: Node<'a>, frames: &Frames<'a>) -> Vec<Dispatch<'a>> {
        match self.context_argument(builder, frames) {
            Dispatch::Unchanged => self.scopes(builder.receiver(), builder, frames, 0),
            chosen => vec![chosen],
        }
    }

    /// The scope in `value`, or else the implicit one at `place`.
    pub(super) fn scopes(
        &self,
        value: Option<Node<'a>>,
        place: Node<'a>,
        frames: &Frames<'a>,
        depth: u8,
    ) -> Vec<Dispatch<'a>> {
        let (place, frames) = value.map_or((place, frames.clone()), |value| self.origin(value, frames));
        if depth > MAX_DEPTH {
            return Vec::new();
        }
        if value.is_some() && !matches!(place.kind(), Kind::This(_)) {
            return vec![self.dispatcher(place, &frames, depth)];
        }
        let Some((holder, _)) =
            self.implicit_receivers(place).find(|(_, receiver)| self.is_a(receiver, COROUTINE_SCOPE))
        else {
            return vec![Dispatch::UNKNOWN];
        };
        if holder.is_class() {
            return vec![self.context_of_class(holder, depth)];
        }
        if holder.is_lambda() {
            return match self.scope_function_operand(holder, |facts| facts.this) {
                Some(scope) => self.scopes(Some(scope), scope, &frames, depth + 1),
                None => vec![Dispatch::Like(holder, frames)],
            };
        }
        let calls = frames.call_of(holder).map_or_else(|| self.callers(holder), |call| vec![call]);
        let outside = calls.into_iter().filter(|call| !holder.contains(*call));
        outside
            .flat_map(|call| self.scopes(call.receiver(), call, &frames, depth + 4))
            .chain([Dispatch::UNKNOWN])
            .collect()
    }

    fn context_of_class(&self, class: Node<'a>, depth: u8) -> Dispatch<'a> {
        let of = self.class_type(class);
        let is_scope = |field: &Node| field.declared_type().is_some_and(|it| it.simple_name() == "CoroutineScope");
        let delegate = self.members(&of, Name::default()).into_iter().find(is_scope);
        let property = delegate.or(self.members(&of, Name::from("coroutineContext")).first().copied());
        let getter_result = |it: Node<'a>| it.children().filter(|it| it.is_function()).flat_map(Node::results).last();
        match property
            .and_then(|it| it.value().or(getter_result(it)))
            .map(|it| self.dispatcher(it, &Frames::default(), depth + 1))
        {
            Some(Dispatch::Unchanged) => Dispatch::To(Thread::of(Threads::Cpu)),
            other => other.unwrap_or(Dispatch::UNKNOWN),
        }
    }

    pub(super) fn dispatcher(&self, value: Node<'a>, frames: &Frames<'a>, depth: u8) -> Dispatch<'a> {
        let (origin, frames) = self.origin(value, frames);
        let part =
            |part: Option<Node<'a>>| part.map_or(Dispatch::UNKNOWN, |part| self.dispatcher(part, &frames, depth + 1));
        if depth > MAX_DEPTH {
            return Dispatch::UNKNOWN;
        }
        if origin.kind() == Kind::Binary(Op::Add) {
            return match part(origin.child(1)) {
                Dispatch::Unchanged => part(origin.child(0)),
                right => right,
            };
        }
        let Some(known) = self.fact(&catalogue().jvm.context, origin) else {
            let is_other_element = self.type_of(value).is_some_and(|of| {
                self.library_types(&of)
                    .iter()
                    .any(|name| name.ends_with("Job") || name.ends_with("Handler") || name.ends_with("Name"))
            });
            return if is_other_element { Dispatch::Unchanged } else { Dispatch::UNKNOWN };
        };
        let inner = match known.from {
            Some(Operand::Argument) => part(origin.argument(0)),
            Some(_) if origin.receiver().is_none() => {
                self.scopes(None, origin, &frames, depth + 1).pop().unwrap_or(Dispatch::UNKNOWN)
            }
            Some(_) => part(origin.receiver()),
            None if known.is_unconfined => Dispatch::Unconfined,
            None => Dispatch::Unchanged,
        };
        let mut thread = match (inner, known.thread) {
            (Dispatch::To(thread), _) => thread,
            (Dispatch::Unchanged, Some(kind)) => Thread::of(kind),
            (other, _) => return other,
        };
        thread.is_immediate |= known.is_immediate;
        if known.width.is_some() || known.width_at.is_some() {
            let asked = known.width_at.and_then(|at| self.constant(origin.argument(at)?, &frames)?.number());
            thread.is_single = asked.or(known.width.map(f64::from)) == Some(1.0);
            thread.pool = Some(origin);
        }
        Dispatch::To(thread)
    }

    pub(super) fn executor_thread(&self, executor: Option<Node<'a>>, frames: &Frames<'a>) -> Thread<'a> {
        match executor.map(|executor| self.dispatcher(executor, frames, 0)) {
            Some(Dispatch::To(thread)) if thread.kind != Threads::Unknown => thread,
            _ => Thread::of(Threads::Own),
        }
    }

    /// A Handler made with no Looper posts to the thread that made it.
    pub(super) fn handler_thread(&self, handler: Option<Node<'a>>, frames: &Frames<'a>) -> Thread<'a> {
        let made = handler
            .map(|handler| self.origin(handler, frames))
            .filter(|(made, _)| made.is_call() && self.declaration(*made).is_none());
        let is_ui = made.is_some_and(|(made, frames)| match made.argument(0).filter(|it| !it.is_lambda()) {
            Some(looper) => self.does(self.origin(looper, &frames).0) == Some(Does::UiLooper),
            None => made.word() == "Handler" && self.contexts(made).iter().any(|it| it.thread.kind == Threads::Ui),
        });
        Thread::of(if is_ui { Threads::Ui } else { Threads::Unknown })
    }

    /// Settles the threads that depend on which server the build names.
    pub(super) fn settled(&self, kind: Threads, place: Node<'a>) -> Thread<'a> {
        let (builds, known) = (self.builds(), &catalogue().jvm.builds);
        let uses = |libraries| builds.uses(self.files.path(place), libraries);
        Thread::of(match kind {
            Threads::WebServer if uses(&known.mvc) => Threads::Own,
            Threads::WebServer if uses(&known.webflux) => Threads::Loop,
            Threads::KtorEngine => match (uses(&known.ktor_netty), uses(&known.ktor_cio)) {
                (true, false) => Threads::Loop,
                (false, true) => Threads::Io,
                _ => Threads::Unknown,
            },
            Threads::WebServer => Threads::Unknown,
            other => other,
        })
    }
}
