//! One step backwards from a function: everything that makes it run.

use std::rc::Rc;

use runorder_syntax::{ClassRole, Flags, FunctionRole, Kind, Node};

use super::dispatchers::Dispatch;
use super::{Jvm, Thread, display_name};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Runs, Threads};
use crate::flow::{Frames, Links, call_around, holders};
use crate::{Chain, Step};

#[derive(Clone, Debug)]
pub(super) struct Edge<'a> {
    /// The call, or for an entry point the function.
    pub site: Node<'a>,
    pub frames: Frames<'a>,
    pub link: Link,
    /// Set if this edge chooses the thread.
    pub thread: Option<Thread<'a>>,
    /// Otherwise, the code whose thread it is.
    pub like: Node<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    Call,
    /// A library runs it while the caller waits.
    Block {
        is_coroutine: bool,
    },
    Spawn,
    /// A library runs it later.
    Callback {
        is_coroutine: bool,
    },
    Entry,
}

impl<'a> Edge<'a> {
    pub fn new(site: Node<'a>, frames: &Frames<'a>, link: Link) -> Self {
        Self { site, frames: frames.around(site), link, thread: None, like: site }
    }

    pub fn on(self, thread: Thread<'a>) -> Self {
        Self { thread: Some(thread), ..self }
    }

    pub fn dispatched(self, dispatch: Dispatch<'a>) -> Self {
        match dispatch {
            Dispatch::To(thread) => self.on(thread),
            Dispatch::Unchanged | Dispatch::Unconfined => self,
            Dispatch::Like(lambda, frames) => Self { like: lambda.body().unwrap_or(lambda), frames, ..self },
        }
    }

    /// The start of a witness. Where a wrapper chose the thread, its caller comes first.
    pub fn steps(&self) -> Chain<'a> {
        let name = display_name(self.site);
        let written_in = |call: Node<'a>| Step::new(call, format!("`{}` in `{}`", call.word(), display_name(call)));
        match self.link {
            Link::Entry if self.thread.is_some_and(|it| it.kind == Threads::Open) => {
                vec![Step::new(self.site, format!("`{name}`, a suspend function that any thread may call"))]
            }
            Link::Entry => vec![Step::new(self.site, format!("`{name}`"))],
            _ => self.frames.calls().take(1).chain([self.site]).map(written_in).collect(),
        }
    }
}

impl<'a> Jvm<'a> {
    pub(super) fn edges(&self, function: Node<'a>, frames: &Frames<'a>) -> Rc<[Edge<'a>]> {
        self.edges.get((function, frames.around(function)), || self.find_edges(function, frames).into())
    }

    fn find_edges(&self, function: Node<'a>, frames: &Frames<'a>) -> Vec<Edge<'a>> {
        let entry = |thread| Edge::new(function, frames, Link::Entry).on(thread);
        let declared = self.declared_thread(function).map(|kind| entry(self.settled(kind, function)));
        if let Some(call) = frames.call_of(function) {
            return declared.into_iter().chain([Edge::new(call, frames, Link::Call)]).collect();
        }
        let mut edges = Vec::from_iter(declared);
        if function.is_lambda() {
            edges.extend(self.value_edges(function, frames));
            return edges;
        }
        let class = function.declaring_class();
        if function.function_role() == Some(FunctionRole::Initializer) {
            let constructors = class
                .into_iter()
                .flat_map(Node::children)
                .filter(|it| it.function_role() == Some(FunctionRole::Constructor));
            match class.and_then(Node::class_role) {
                Some(ClassRole::Singleton | ClassRole::Companion) => return Vec::new(),
                _ if function.is_static() => return Vec::new(),
                Some(ClassRole::Anonymous) => edges.extend(class.map(|class| Edge::new(class, frames, Link::Call))),
                _ => edges.extend(constructors.filter_map(Node::body).map(|body| Edge::new(body, frames, Link::Call))),
            }
        }
        for site in self.callers(function) {
            match site.kind() {
                Kind::Reference(_) => edges.extend(self.value_edges(site, frames)),
                _ => edges.push(Edge::new(site, frames, Link::Call)),
            }
        }
        // The object stands for its method when it is handed to a library, as a Runnable or a listener.
        if let Some(class) = class.filter(|_| function.flags().contains(Flags::OVERRIDE) || function.word() == "run") {
            let is_task = matches!(function.word(), "run" | "call");
            let made = match class.class_role() {
                Some(ClassRole::Anonymous) => vec![class],
                _ if is_task => self
                    .sites_for(class)
                    .iter()
                    .copied()
                    .filter(|&it| it.is_call() && self.declaration(it) == Some(class))
                    .collect(),
                _ => Vec::new(),
            };
            let is_for_method = |edge: &Edge| is_task || edge.link != Link::Call && edge.thread.is_some();
            edges.extend(made.into_iter().flat_map(|object| self.value_edges(object, frames)).filter(is_for_method));
        }
        if edges.is_empty() && function.is_async() {
            edges.push(entry(Thread::of(if self.may_be_called(function) { Threads::Unknown } else { Threads::Open })));
        }
        edges
    }

    /// Where a lambda, function reference or task object is run.
    fn value_edges(&self, value: Node<'a>, frames: &Frames<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for holder in holders(self, value, frames).into_iter().filter(|holder| holder.wrapping == 0) {
            if let Some((call, argument)) = call_around(holder.node) {
                edges.extend(self.library_edges(call, argument, &holder.frames));
            } else if let Some(call) =
                holder.node.called().or(holder.node.chained_call().filter(|&it| self.is_invocation(it)))
            {
                edges.push(Edge::new(call, &holder.frames, Link::Call));
            }
        }
        edges
    }

    fn library_edges(&self, call: Node<'a>, argument: Node<'a>, frames: &Frames<'a>) -> Vec<Edge<'a>> {
        let Some(facts) = self.lambda_facts(call) else {
            let is_composable = self.declaration(call).is_none()
                && call.word().starts_with(char::is_uppercase)
                && call.ancestors().any(|outer| outer.is_function() && outer.annotation("Composable").is_some());
            let is_handler = matches!(argument.kind(), Kind::Named(name) if name.starts_with("on"));
            let edge = || Edge::new(call, frames, Link::Callback { is_coroutine: false }).on(Thread::of(Threads::Ui));
            return Vec::from_iter((is_composable && is_handler).then(edge));
        };
        let is_coroutine = facts.is_coroutine;
        let block = Edge::new(call, frames, Link::Block { is_coroutine });
        let callback = |thread| vec![Edge::new(call, frames, Link::Callback { is_coroutine }).on(thread)];
        match facts.runs {
            Runs::InPlace if self.hops(call) => Vec::new(),
            Runs::InPlace => vec![block],
            Runs::Switched => vec![
                Edge { link: Link::Block { is_coroutine: true }, ..block }
                    .dispatched(self.context_argument(call, frames)),
            ],
            Runs::Bridged => match self.context_argument(call, frames) {
                Dispatch::To(thread) => vec![block.on(thread)],
                _ => vec![block.on(Thread::of(Threads::Own))],
            },
            Runs::Spawned => self
                .spawned_on(call, frames)
                .into_iter()
                .map(|to| Edge::new(call, frames, Link::Spawn).dispatched(to))
                .collect(),
            Runs::Upstream => self.collectors(call, frames),
            Runs::OnFirstRead => {
                let property = call.parent().filter(|it| it.flags().contains(Flags::DELEGATED));
                property
                    .into_iter()
                    .flat_map(|it| self.readers(it))
                    .map(|read| Edge::new(read, frames, Link::Call))
                    .collect()
            }
            Runs::OnExecutor => callback(self.executor_thread(call.receiver(), frames)),
            Runs::OnLooper => callback(self.handler_thread(call.receiver(), frames)),
            Runs::OnThread => match self.context_argument(call, frames) {
                // `liveData(Dispatchers.IO) { … }`.
                Dispatch::To(chosen) if is_coroutine && chosen.kind != Threads::Unknown => callback(chosen),
                _ => callback(self.settled(facts.thread.unwrap_or(Threads::Unknown), call)),
            },
            Runs::Elsewhere => Vec::new(),
        }
    }

    /// Whether the chain of calls that this one is part of changes threads.
    pub fn hops(&self, call: Node<'a>) -> bool {
        let last = std::iter::successors(Some(call), |call| call.chained_call()).last();
        let is_hop =
            |link: Node<'a>| catalogue().jvm.effect.named(link.word()).any(|entry| entry.facts.does == Does::Hop);
        std::iter::successors(last, |link| link.receiver()).any(is_hop)
    }
}
