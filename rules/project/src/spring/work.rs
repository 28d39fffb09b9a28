//! How long a task takes: the time that it surely sleeps, and the reasons why it may go on for much longer.

use std::rc::Rc;

use runorder_syntax::{Kind, Node, Op};

use super::World;
use super::loops::Turns;
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Blocks, Does, Lasts, Operand, Runs, Threads};
use crate::constant::Constant;
use crate::flow::Frames;
use crate::guards::is_ruled_out;
use crate::jvm::Callee;
use crate::{Chain, Step};

/// A shorter sleep in a loop is pacing, and says nothing about how long the loop takes.
const MIN_ITEM_SLEEP_MS: f64 = 100.0;

#[derive(Clone, Default)]
pub struct Work<'a> {
    pub sure_ms: f64,
    /// To the sleep that adds the most.
    pub sure_chain: Chain<'a>,
    /// At most one for each kind of reason.
    pub long: Vec<Long<'a>>,
}

#[derive(Clone)]
pub struct Long<'a> {
    pub why: Why,
    /// From the task to the wait.
    pub chain: Chain<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Why {
    RemoteCallPerItem,
    SleepPerItem(f64),
    WholeJob,
    EndlessWait,
    /// A remote call on a client with no read timeout.
    MayHang,
}

#[derive(Clone, Default)]
pub(super) struct Summary<'a> {
    work: Work<'a>,
    longest_sleep_ms: f64,
    /// Waits that are long if a loop repeats them.
    item_waits: Vec<Long<'a>>,
    /// The same two, in work that is handed to other threads. It counts only if the task then waits for it.
    handed_off: Vec<Long<'a>>,
    handed_off_per_item: Vec<Long<'a>>,
    waits_for_others: bool,
}

/// How often something runs for each run of the function around it.
#[derive(Clone, Copy)]
struct Times {
    surely: f64,
    is_per_item: bool,
}

impl Times {
    const ONCE: Self = Self { surely: 1.0, is_per_item: false };

    fn repeated(self, turns: Turns) -> Self {
        match turns {
            Turns::Exactly(count) => Self { surely: self.surely * count, ..self },
            Turns::Limited => self.perhaps(),
            Turns::PerItem | Turns::Endless => Self { surely: 0.0, is_per_item: true },
        }
    }

    fn perhaps(self) -> Self {
        Self { surely: 0.0, ..self }
    }
}

impl<'a> Summary<'a> {
    fn add(&mut self, inner: &Self, step: &Step<'a>, times: Times) {
        let through = |chain: &Chain<'a>| [step].into_iter().chain(chain).cloned().collect::<Chain>();
        let merge = |into: &mut Vec<Long<'a>>, from: &[Long<'a>]| {
            for long in from {
                let is_same_kind = |it: &Long| std::mem::discriminant(&it.why) == std::mem::discriminant(&long.why);
                let is_better =
                    |it: &Long| long.why > it.why || long.why == it.why && long.chain.len() + 1 < it.chain.len();
                if into.iter().filter(|it| is_same_kind(it)).all(is_better) {
                    into.retain(|it| !is_same_kind(it));
                    into.push(Long { why: long.why, chain: through(&long.chain) });
                }
            }
        };
        let slept = inner.work.sure_ms * times.surely;
        self.work.sure_ms += slept;
        if slept > self.longest_sleep_ms {
            (self.longest_sleep_ms, self.work.sure_chain) = (slept, through(&inner.work.sure_chain));
        }
        merge(&mut self.work.long, &inner.work.long);
        merge(if times.is_per_item { &mut self.work.long } else { &mut self.item_waits }, &inner.item_waits);
        merge(&mut self.handed_off_per_item, &inner.handed_off_per_item);
        merge(if times.is_per_item { &mut self.handed_off_per_item } else { &mut self.handed_off }, &inner.handed_off);
        self.waits_for_others |= inner.waits_for_others;
    }

    /// What is left of this work for the thread that hands it to another.
    fn elsewhere(&self) -> Self {
        Self { handed_off: self.item_waits.clone(), ..Self::default() }
    }
}

impl<'a> World<'_, 'a> {
    pub fn work(&self, task: Node<'a>) -> Work<'a> {
        let summary = self.summary(task, &Frames::default());
        let mut work = summary.work.clone();
        work.long.extend(summary.handed_off_per_item.iter().filter(|_| summary.waits_for_others).cloned());
        work.long.sort_by(|a, b| a.why.partial_cmp(&b.why).unwrap_or(std::cmp::Ordering::Equal));
        work
    }

    fn summary(&self, function: Node<'a>, frames: &Frames<'a>) -> Rc<Summary<'a>> {
        self.work.get((function, frames.clone()), || {
            let mut summary = Summary::default();
            for site in function.own_code().filter(|it| it.is_call() || matches!(it.kind(), Kind::Loop(_))) {
                let parts = self.parts(site, frames);
                let is_reached = || !is_ruled_out(site, function, &|name| self.meaning(name, frames));
                let Some(times) = (!parts.is_empty() && is_reached()).then(|| self.times(site, frames)).flatten()
                else {
                    continue;
                };
                for (inner, step, turns) in parts {
                    summary.add(&inner, &step, turns.map_or(times, |turns| times.repeated(turns)));
                }
            }
            Rc::new(summary)
        })
    }

    /// What a call or loop adds, each with its step in a chain and, unless it runs once, how often it runs.
    fn parts(&self, site: Node<'a>, frames: &Frames<'a>) -> Vec<(Rc<Summary<'a>>, Step<'a>, Option<Turns>)> {
        if !site.is_call() {
            let endless = || Summary {
                work: Work { long: vec![Long { why: Why::EndlessWait, chain: Vec::new() }], ..Work::default() },
                ..Summary::default()
            };
            let part = || (Rc::new(endless()), Step::new(site, "a loop with no exit"), None);
            return Vec::from_iter((self.turns(site, frames) == Turns::Endless).then(part));
        }
        let mut parts = Vec::from_iter(self.wait(site, frames).map(|wait| (Rc::new(wait), Step::call(site), None)));
        let all = self.jvm.all_targets(site);
        let targets =
            if all.len() > 1 { self.injected_target(site, &all).map_or(all, |target| vec![target]) } else { all };
        for Callee { function, frames: inside, facts } in self.jvm.callees(site, frames, &targets) {
            let is_target = targets.contains(&function);
            // Most calls pass nothing that could change the summary, and so share one.
            let is_telling = |argument: Node<'a>| {
                let value = argument.unnamed();
                let is_function =
                    |it: Node| it.is_function() || matches!(it.kind(), Kind::Reference(name) if name != "class");
                matches!(self.constant(value, frames), Some(Constant::Number(_) | Constant::Bool(_)))
                    || is_function(value)
                    || value.binding().is_some() && is_function(self.jvm.origin(value, frames).0)
            };
            let inside = if is_target
                && !site.arguments().any(is_telling)
                && function.parameters().all(|it| it.value().is_none())
            {
                Frames::default()
            } else {
                inside
            };
            let inner = self.summary(function, &inside.around(function));
            let passes_proxy = || site.receiver().is_some_and(|it| !matches!(it.kind(), Kind::This(_) | Kind::Super));
            let (inner, turns) = match facts.map(|facts| (facts.runs, facts)) {
                None if is_target && passes_proxy() && self.async_annotation(function).is_some() => {
                    (Rc::new(inner.elsewhere()), None)
                }
                // Which of several implementations runs is not known, so none of their sleeps is sure.
                None => (inner, (targets.len() > 1).then_some(Turns::Limited)),
                Some((Runs::InPlace, facts)) if facts.for_each => (inner, Some(self.turns_of_call(site, frames))),
                Some((Runs::InPlace, _)) if self.jvm.hops(site) => continue,
                Some((Runs::InPlace, facts))
                    if facts.it == Some(Operand::Element) && !site.word().starts_with("execute") =>
                {
                    (inner, Some(Turns::Limited))
                }
                Some((Runs::InPlace | Runs::Switched | Runs::Bridged, _)) => {
                    (inner, site.callee().filter(|it| it.is_optional()).map(|_| Turns::Limited))
                }
                Some((Runs::OnExecutor, _)) => (Rc::new(inner.elsewhere()), None),
                Some((Runs::OnThread, facts)) if facts.thread == Some(Threads::Own) => {
                    (Rc::new(inner.elsewhere()), None)
                }
                Some(_) => continue,
            };
            let step = match function.declaring_class().filter(|_| is_target && targets.len() > 1) {
                Some(class) => Step::new(site, format!("{}(), as {} implements it", site.word(), class.word())),
                None => Step::call(site),
            };
            parts.push((inner, step, turns));
        }
        parts
    }

    /// What the catalogue says that a call waits for.
    fn wait(&self, call: Node<'a>, frames: &Frames<'a>) -> Option<Summary<'a>> {
        let blocking = self.jvm.blocking_call(call);
        let lasts = blocking.map_or_else(
            || (self.jvm.does(call) == Some(Does::Delay)).then_some(Some(Lasts::AsAsked)),
            |it| Some(it.lasts),
        )?;
        let mut summary = Summary::default();
        let reason = |why| Long { why, chain: Vec::new() };
        let has_timeout = call.argument(0).is_some();
        match lasts {
            Some(Lasts::AsAsked) => {
                let is_unit = |it: &Node<'a>| {
                    self.jvm
                        .type_of(*it)
                        .and_then(|of| of.library_name())
                        .is_none_or(|name| name.contains("TimeUnit") || !name.contains('.'))
                };
                let unit = call.receiver().filter(is_unit).map_or(Some(1.0), |unit| self.number(unit, frames));
                summary.work.sure_ms = self.number(call.argument(0)?, frames)? * unit?;
                summary.item_waits.extend(
                    (summary.work.sure_ms >= MIN_ITEM_SLEEP_MS)
                        .then(|| reason(Why::SleepPerItem(summary.work.sure_ms))),
                );
            }
            Some(Lasts::WholeJob) if call.word() == "run" && !self.is_reconfigured(call) || !has_timeout => {
                summary.work.long.push(reason(Why::WholeJob))
            }
            Some(Lasts::UntilFed) => summary.work.long.push(reason(Why::EndlessWait)),
            Some(Lasts::UntilDone) => summary.waits_for_others = !has_timeout,
            Some(Lasts::WithoutTimeout) if self.has_no_timeout(call, frames) => {
                summary.work.long.push(reason(Why::MayHang))
            }
            _ => {}
        }
        summary.item_waits.extend(blocking.filter(|it| it.kind == Blocks::Net).map(|_| reason(Why::RemoteCallPerItem)));
        Some(summary)
    }

    /// A URL has no way to take one, and a client has none if the project makes it bare and leaves it so.
    fn has_no_timeout(&self, call: Node<'a>, frames: &Frames<'a>) -> bool {
        call.receiver().is_some_and(|client| {
            let (made, _) = self.jvm.origin(client, frames);
            let is_bare = made.is_call() && made.word().starts_with(char::is_uppercase) && made.argument(0).is_none();
            self.jvm.type_of(client).is_some_and(|of| self.jvm.is_a(&of, "java.net.URL"))
                || is_bare && self.jvm.declaration(made).is_none() && !self.is_reconfigured(call)
        })
    }

    /// Whether the project gives the receiver a request factory or an executor.
    fn is_reconfigured(&self, call: Node<'a>) -> bool {
        let made = |site: Node<'a>| self.jvm.receiver_of(site).map(|it| self.jvm.origin(it, &Frames::default()).0);
        let setters = self.jvm.sites_named_in(&catalogue().jvm.effect, |it| it.does == Does::Reconfigure);
        setters.into_iter().any(|setter| made(setter) == made(call))
    }

    /// `None` in a `catch`, which is not part of a task's ordinary run.
    fn times(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Times> {
        let mut times = Times::ONCE;
        let mut child = site;
        for parent in site.ancestors().take_while(|outer| !outer.is_function()) {
            let is_open = |condition: Option<Node<'a>>| {
                !child.is_first_child() && condition.and_then(|it| self.constant(it, frames)).is_none()
            };
            match parent.kind() {
                Kind::Catch => return None,
                Kind::If | Kind::Switch | Kind::Binary(Op::And | Op::Or | Op::Coalesce) if is_open(parent.child(0)) => {
                    times = times.perhaps()
                }
                Kind::Case if self.constant(parent, frames).is_none() => times = times.perhaps(),
                Kind::Loop(_) if !child.is_first_child() => times = times.repeated(self.turns(parent, frames)),
                _ => {}
            }
            child = parent;
        }
        Some(times)
    }
}
