//! What a `runBlocking` waits for: its argument, its body, the suspend calls in it, and its children.

use std::ops::ControlFlow;

use runorder_syntax::Node;

use super::dispatchers::Dispatch;
use super::{Jvm, Thread};
use crate::catalogue::jvm::{Does, Runs, Threads};
use crate::flow::Frames;
use crate::guards::is_ruled_out;
use crate::search::Search;
use crate::{Chain, Step};

pub struct Wait<'a> {
    pub need: Need<'a>,
    /// The calls inside the `runBlocking`. The last one is the wait.
    pub chain: Chain<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need<'a> {
    /// A turn on this thread or pool.
    Thread(Thread<'a>),
    /// The mutex of this call.
    Lock(Node<'a>),
    /// The end of a job that runs on the UI thread.
    UiJob,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Visit<'a> {
    call: Node<'a>,
    frames: Frames<'a>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// On the blocked thread, in the loop of the `runBlocking`.
    Caller,
    /// On the blocked thread by way of `Main.immediate`, to which a suspended block can only be posted.
    Immediate,
    Elsewhere,
}

impl<'a> Jvm<'a> {
    pub fn waits(&self, bridge: Node<'a>) -> Vec<Wait<'a>> {
        let mut waits = Vec::new();
        Search::run(Visit { call: bridge, frames: Frames::default(), place: Place::Caller }, |visit, search| {
            let Visit { call, frames, place } = visit;
            let mut needs = Vec::from_iter(self.direct_need(visit));
            let targets: Vec<_> = self.targets(*call).iter().copied().filter(|target| target.is_async()).collect();
            for callee in self.callees(*call, frames, &targets) {
                let mut inside = *place;
                match callee.facts.map(|facts| facts.runs) {
                    None | Some(Runs::InPlace) => {}
                    Some(Runs::Spawned) if !self.is_child(*call, frames) => continue,
                    Some(Runs::Switched | Runs::Bridged | Runs::Spawned) => {
                        if let Dispatch::To(thread) = self.context_argument(*call, frames) {
                            let stays = thread.kind == Threads::Ui && thread.is_immediate && *place != Place::Elsewhere;
                            inside = if stays { Place::Immediate } else { Place::Elsewhere };
                            needs.extend((!stays).then_some(Need::Thread(thread)));
                            needs.extend(
                                (!stays && *place == Place::Immediate).then_some(Need::Thread(Thread::of(Threads::Ui))),
                            );
                        }
                    }
                    Some(_) => continue,
                }
                let can_run = |it: &Node<'a>| {
                    it.is_call()
                        && !is_ruled_out(*it, callee.function, &|name| self.meaning_on_ui(name, &callee.frames))
                };
                for call in callee.function.own_code().filter(can_run) {
                    search.add(Visit { call, frames: callee.frames.around(call), place: inside });
                }
            }
            for need in needs {
                let mut chain: Chain = search.trail().map(|visit| Step::call(visit.call)).collect();
                chain.reverse();
                waits.push(Wait { need, chain });
            }
            ControlFlow::<()>::Continue(())
        });
        waits
    }

    fn direct_need(&self, Visit { call, frames, place }: &Visit<'a>) -> Option<Need<'a>> {
        match self.does(*call)? {
            Does::Delay if *place == Place::Immediate => Some(Need::Thread(Thread::of(Threads::Ui))),
            Does::Lock => Some(Need::Lock(*call)),
            does @ (Does::Join | Does::CancelAndJoin) => {
                let job = call.receiver()?;
                let variable = self.declaration(job).filter(|it| it.is_variable() && !it.is_parameter());
                let builders = variable.map_or(vec![job], |variable| self.assigned(variable));
                // A cancelled job on `Main.immediate` unwinds inside the call.
                let needs_ui = |to: &Dispatch| matches!(to, Dispatch::To(on) if on.kind == Threads::Ui && !(on.is_immediate && does == Does::CancelAndJoin));
                let is_on_ui = |&builder: &Node<'a>| {
                    let (builder, frames) = self.origin(builder, frames);
                    let is_builder =
                        builder.is_call() && self.lambda_facts(builder).is_some_and(|it| it.runs == Runs::Spawned);
                    is_builder && self.spawned_on(builder, &frames).iter().all(needs_ui)
                };
                (!builders.is_empty() && builders.iter().all(is_on_ui)).then_some(Need::UiJob)
            }
            _ => None,
        }
    }

    /// Whether a builder's coroutine belongs to the one that starts it.
    fn is_child(&self, builder: Node<'a>, frames: &Frames<'a>) -> bool {
        let context = builder.argument(0).filter(|it| !it.is_function());
        let has_own_job = context
            .into_iter()
            .flat_map(Node::own_code)
            .any(|it| it.word().ends_with("Job") || it.word() == "NonCancellable");
        !has_own_job
            && self.scopes(builder.receiver(), builder, frames, 0).iter().any(|to| matches!(to, Dispatch::Like(..)))
    }
}
