//! How long one library call keeps a task's thread.

use runorder_syntax::Node;

use super::summary::Summary;
use super::{Long, Why, World};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Blocks, Does, Lasts};
use crate::flow::Frames;

/// A shorter sleep in a loop is pacing, and says nothing about how long the loop takes.
const MIN_ITEM_SLEEP_MS: f64 = 100.0;

impl<'a> World<'_, 'a> {
    /// `site` is a call or a function reference.
    pub(super) fn wait(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Summary<'a>> {
        if self.jvm.does(site) == Some(Does::Delay) {
            return self.sleep(site, frames);
        }
        let blocking = self.jvm.blocking_call(site)?;
        let has_timeout = site.is_call() && site.argument(0).is_some();
        let mut summary = match blocking.lasts {
            Some(Lasts::AsAsked) => self.sleep(site, frames)?,
            Some(Lasts::WholeProcess) if !has_timeout => Summary::long(Why::WholeJob),
            Some(Lasts::WholeJob) if !self.is_reconfigured(site) => Summary::long(Why::WholeJob),
            Some(Lasts::UntilFed) => Summary::long(Why::EndlessWait),
            Some(Lasts::UntilAnswered) => Summary::long(Why::MayHang),
            Some(Lasts::UntilTimeout) if self.is_bare_client(site, frames) => Summary::long(Why::MayHang),
            _ => Summary::default(),
        };
        summary.waits_for_others = blocking.lasts == Some(Lasts::UntilDone) && !has_timeout;
        summary.item_waits.extend((blocking.kind == Blocks::Net).then(|| Long::here(Why::RemoteCallPerItem)));
        Some(summary)
    }

    fn sleep(&self, call: Node<'a>, frames: &Frames<'a>) -> Option<Summary<'a>> {
        // The receiver is a `TimeUnit`, unless it is the class `Thread` or its like.
        let is_unit =
            |receiver: &Node<'a>| !matches!(receiver.word(), "Thread" | "SystemClock" | "currentThread" | "coroutines");
        let unit = call.receiver().filter(is_unit).map_or(Some(1.0), |unit| self.number(unit, frames))?;
        let ms = self.number(call.argument(0).filter(|_| call.is_call())?, frames)? * unit;
        let mut summary = Summary::default();
        summary.work.sure_ms = ms;
        summary.item_waits.extend((ms >= MIN_ITEM_SLEEP_MS).then(|| Long::here(Why::SleepPerItem(ms))));
        Some(summary)
    }

    /// Whether the project makes the receiver with no arguments, and leaves it so.
    fn is_bare_client(&self, site: Node<'a>, frames: &Frames<'a>) -> bool {
        site.receiver().map(|client| self.jvm.origin(client, frames).0).is_some_and(|made| {
            let is_constructed =
                made.is_call() && made.word().starts_with(char::is_uppercase) && self.jvm.declaration(made).is_none();
            is_constructed && made.argument(0).is_none() && !self.is_reconfigured(site)
        })
    }

    /// Whether the project gives the receiver a request factory or an executor.
    fn is_reconfigured(&self, site: Node<'a>) -> bool {
        let made = |site: Node<'a>| self.jvm.receiver_of(site).map(|it| self.jvm.origin(it, &Frames::default()).0);
        let setters = self.jvm.sites_named_in(&catalogue().jvm.effect, |it| it.does == Does::Reconfigure);
        setters.into_iter().any(|setter| made(setter) == made(site))
    }
}
