//! Searches backwards from a piece of code for the threads that run it.

use std::ops::ControlFlow;
use std::rc::Rc;

use runorder_syntax::{Kind, Node};

use super::conditions::is_test;
use super::edges::{Edge, Link};
use super::{Jvm, Thread, display_name, is_kotlin};
use crate::catalogue::jvm::{Does, Runs, Threads};
use crate::flow::Frames;
use crate::guards::is_ruled_out;
use crate::search::Search;
use crate::{Chain, Step};

/// How many callers a literal argument is followed through.
const MAX_ARGUMENT_HOPS: usize = 3;

/// One way in which a piece of code comes to run.
#[derive(Clone, Debug)]
pub struct Context<'a> {
    pub thread: Thread<'a>,
    pub is_in_coroutine: bool,
    /// Whether the coroutine is one of many that a loop starts at once.
    pub is_fanned_out: bool,
    /// The line that chose the thread, and then each call.
    pub chain: Chain<'a>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position<'a> {
    site: Node<'a>,
    like: Node<'a>,
    frames: Frames<'a>,
    link: Link,
    /// An earlier site that runs only for some arguments, and the calls since then.
    doubt: Option<(Node<'a>, Frames<'a>)>,
    path: Path,
}

/// What is known of the way from a position to the code that the search began at.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Path {
    is_in_coroutine: bool,
    is_fanned_out: bool,
    has_kotlin: bool,
    avoids_ui: bool,
}

impl<'a> Position<'a> {
    fn start(site: Node<'a>) -> Self {
        Self { site, like: site, frames: Frames::default(), link: Link::Call, doubt: None, path: Path::default() }
    }
}

impl<'a> Jvm<'a> {
    /// Each kind of context that reaches `site` on the same thread, with its shortest chain.
    pub fn contexts(&self, site: Node<'a>) -> Rc<[Context<'a>]> {
        self.contexts.get(site, || {
            let found = self.dead_ends.search(Position::start(site), |position, search, found: &mut Vec<Context>| {
                let function = position.like.owner();
                let conditions = self.conditions(position.site);
                if conditions.is_off_path {
                    return ControlFlow::Continue(());
                }
                let mut path = position.path;
                path.is_in_coroutine |= function.is_async();
                path.has_kotlin |= is_kotlin(function);
                path.avoids_ui |= conditions.avoids_ui;
                let mut add = |thread: Thread<'a>, path: Path, start: Chain<'a>, search: &Search<Position<'a>>| {
                    let Path { is_in_coroutine, is_fanned_out, .. } = path;
                    let is_new = found.iter().all(|it| {
                        (it.thread, it.is_in_coroutine, it.is_fanned_out) != (thread, is_in_coroutine, is_fanned_out)
                    });
                    if is_new && path.has_kotlin && !(path.avoids_ui && thread.kind == Threads::Ui) {
                        found.push(Context { thread, is_in_coroutine, is_fanned_out, chain: chain(start, search) });
                    }
                };
                let edges = self.edges(function, &position.frames);
                if edges.is_empty() && path.is_in_coroutine {
                    add(
                        Thread::of(Threads::Unknown),
                        path,
                        vec![Step::new(function, format!("`{}`", display_name(function)))],
                        search,
                    );
                }
                for edge in edges.iter() {
                    let Some(next) = self.step_back(position, path, edge) else { continue };
                    match edge.thread {
                        Some(_) if is_test(edge.site) => {}
                        Some(thread) => add(thread, next.path, edge.steps(), search),
                        None => search.add(next),
                    }
                }
                ControlFlow::Continue(())
            });

            found.into()
        })
    }

    /// `None` if the arguments at the edge rule the path out.
    fn step_back(&self, from: &Position<'a>, mut path: Path, edge: &Edge<'a>) -> Option<Position<'a>> {
        path.is_in_coroutine |= matches!(
            edge.link,
            Link::Spawn | Link::Block { is_coroutine: true } | Link::Callback { is_coroutine: true }
        );
        path.is_fanned_out |= edge.link == Link::Spawn && self.fans_out(edge.site);
        path.has_kotlin |= is_kotlin(edge.site);
        let function = from.like.owner();
        let own_doubt = || self.conditions(from.site).depends_on_arguments.then(|| (from.site, Frames::default()));
        let mut doubt = from.doubt.clone().or_else(own_doubt);
        if let Some((guarded, calls)) = doubt.take_if(|_| edge.link == Link::Call && !function.is_lambda()) {
            let calls = calls.entering(function, edge.site);
            if is_ruled_out(guarded, guarded.root(), &|name| self.meaning(name, &calls)) {
                return None;
            }
            let passes_on = edge.site.arguments().any(|it| it.unnamed().binding().is_some_and(Node::is_parameter));
            doubt = (passes_on && calls.len() < MAX_ARGUMENT_HOPS).then_some((guarded, calls));
        }
        Some(Position { site: edge.site, like: edge.like, frames: edge.frames.clone(), link: edge.link, doubt, path })
    }

    /// The calls of `withLock` that are still running at `site`, each with the chain from there.
    pub fn locks_held(&self, site: Node<'a>) -> Vec<(Node<'a>, Chain<'a>)> {
        let mut held = Vec::new();
        Search::run(Position::start(site), |position, search| {
            for edge in self.edges(position.site.owner(), &position.frames).iter() {
                let is_waiting = matches!(edge.link, Link::Call | Link::Block { .. });
                if let Some(next) = self.step_back(position, Path::default(), edge).filter(|_| is_waiting) {
                    if self.does(edge.site) == Some(Does::Lock) {
                        held.push((edge.site, chain(edge.steps(), search)));
                    }
                    search.add(Position { path: Path::default(), ..next });
                }
            }
            ControlFlow::<()>::Continue(())
        });
        held
    }

    /// The suspend function or suspend lambda in which this code could suspend.
    pub fn enclosing_coroutine(&self, site: Node<'a>) -> Option<Node<'a>> {
        let function = site.owner();
        if function.is_async()
            || function.is_lambda() && self.expected_signature(function).is_some_and(|(it, _)| it.is_async())
        {
            return Some(function);
        }
        let (call, facts) = self.library_call_around(function)?;
        if facts.is_coroutine {
            let is_sure = facts.runs != Runs::Upstream || call.receiver().is_none_or(|receiver| self.is_flow(receiver));
            return is_sure.then_some(function);
        }
        (facts.runs == Runs::InPlace && !facts.cannot_suspend && !self.hops(call))
            .then(|| self.enclosing_coroutine(call))?
    }

    /// Whether a builder is in a loop that does not wait for each coroutine in turn.
    fn fans_out(&self, builder: Node<'a>) -> bool {
        let repeats = |outer: &Node<'a>| match outer.kind() {
            Kind::Function { .. } => self.library_call_around(*outer).is_some_and(|(_, facts)| facts.for_each),
            kind => matches!(kind, Kind::Loop(_)),
        };
        let is_inside = |outer: &Node<'a>| {
            !outer.is_function()
                || repeats(outer)
                || self.enclosing_coroutine(builder) != Some(*outer) && outer.is_lambda()
        };
        let turn = builder.ancestors().take_while(is_inside).find(repeats).and_then(Node::body);
        turn.is_some_and(|turn| !turn.own_code().any(|it| it.is_call() && self.does(it) == Some(Does::Join)))
    }
}

fn chain<'a>(start: Chain<'a>, search: &Search<Position<'a>>) -> Chain<'a> {
    let is_telling = |position: &&Position| match position.link {
        Link::Call => position.site.name().is_some(),
        link => link == Link::Spawn,
    };
    let mut trail: Vec<_> = search.trail().collect();
    trail.pop();
    start.into_iter().chain(trail.into_iter().filter(is_telling).map(|position| Step::call(position.site))).collect()
}
