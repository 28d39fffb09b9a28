//! Where a cold flow is collected, which is where its lambdas run.

use runorder_syntax::Node;

use super::dispatchers::Dispatch;
use super::edges::{Edge, Link};
use super::{Jvm, Thread};
use crate::catalogue::jvm::{Does, Threads};
use crate::flow::{Frames, Holder, Links, call_around, holders};

impl<'a> Jvm<'a> {
    /// Where the flow that a call makes is collected.
    pub(super) fn collectors(&self, flow: Node<'a>, frames: &Frames<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        let mut is_lost = false;
        for holder in holders(self, flow, frames) {
            let Holder { node, frames, .. } = &holder;
            let Some(call) = node.chained_call().or(call_around(holder.node).map(|(call, _)| call)) else { continue };
            let edge = |link| Edge::new(call, frames, link);
            let block = edge(Link::Block { is_coroutine: true });
            match self.does(call) {
                Some(Does::Collect) => edges.push(block),
                Some(Does::FlowOn) => match call.argument(0).map(|context| self.dispatcher(context, frames, 0)) {
                    Some(Dispatch::To(thread)) => edges.push(block.on(thread)),
                    _ => edges.extend(self.collectors(call, frames)),
                },
                Some(Does::CollectOnUi) => {
                    edges.push(match call.argument(0).map(|context| self.dispatcher(context, frames, 0)) {
                        Some(Dispatch::To(thread)) if thread.kind != Threads::Unknown => block.on(thread),
                        _ => block.on(Thread::of(Threads::Ui)),
                    })
                }
                Some(Does::CollectInScope) => {
                    let scopes = self.scopes(call.named("scope").or(call.argument(0)), call, frames, 0);
                    edges.extend(scopes.into_iter().map(|to| edge(Link::Spawn).dispatched(to)));
                }
                _ => is_lost |= !self.hands_back(call, *node),
            }
        }
        // Where the receiver's type is unknown, this may be a list's `map` after all.
        if edges.is_empty() && flow.receiver().is_none_or(|receiver| self.is_flow(receiver)) {
            let thread = Thread::of(if is_lost { Threads::Unknown } else { Threads::Open });
            edges.push(Edge::new(flow, frames, Link::Block { is_coroutine: true }).on(thread));
        }
        edges
    }
}
