//! Follows a task's calls to the sleeps and waits that it reaches on its own thread.

use std::cmp::Ordering;
use std::rc::Rc;

use runorder_syntax::{Kind, Node, Op};

use super::loops::Turns;
use super::summary::{Summary, Times};
use super::{Why, Work, World};
use crate::Step;
use crate::catalogue::jvm::{Lambda, Runs, Threads};
use crate::constant::Constant;
use crate::flow::Frames;
use crate::guards::is_ruled_out;
use crate::jvm::Callee;

/// Something that a call or loop adds to its function.
struct Part<'a> {
    summary: Rc<Summary<'a>>,
    step: Step<'a>,
    turns: Turns,
}

const ONCE: Turns = Turns::Exactly(1.0);

impl<'a> World<'_, 'a> {
    pub fn work(&self, task: Node<'a>) -> Work<'a> {
        let summary = self.summary(task, &Frames::default());
        let mut work = summary.work.clone();
        work.long.extend(summary.handed_off_per_item.iter().filter(|_| summary.waits_for_others).cloned());
        work.long.sort_by(|a, b| a.why.partial_cmp(&b.why).unwrap_or(Ordering::Equal));
        work
    }

    fn summary(&self, function: Node<'a>, frames: &Frames<'a>) -> Rc<Summary<'a>> {
        self.summaries.get((function, frames.clone()), || {
            let mut summary = Summary::default();
            for site in function.own_code() {
                let parts = match site.kind() {
                    Kind::Loop(_) if self.turns(site, frames) == Turns::Endless => {
                        let step = Step::new(site, "a loop with no exit");
                        vec![Part { summary: Rc::new(Summary::long(Why::EndlessWait)), step, turns: ONCE }]
                    }
                    Kind::Call | Kind::New => self.parts(site, frames),
                    _ => continue,
                };
                if parts.is_empty() || is_ruled_out(site, function, &|name| self.meaning(name, frames)) {
                    continue;
                }
                if let Some(times) = self.times(site, frames) {
                    parts.iter().for_each(|part| summary.add(&part.summary, &part.step, times.repeated(part.turns)));
                }
            }
            Rc::new(summary)
        })
    }

    fn parts(&self, call: Node<'a>, frames: &Frames<'a>) -> Vec<Part<'a>> {
        let all = self.jvm.all_targets(call);
        let injected = (all.len() > 1).then(|| self.injected_target(call, &all)).flatten();
        let targets = injected.map_or(all, |target| vec![target]);
        let own =
            self.wait(call, frames).map(|wait| Part { summary: Rc::new(wait), step: Step::call(call), turns: ONCE });
        // As in `futures.forEach(CompletableFuture::join)`.
        let references = call.arguments().filter(|argument| matches!(argument.kind(), Kind::Reference(_)));
        let referred = references.filter_map(|it| {
            self.run_by_library(call, self.jvm.lambda_facts(call)?, Rc::new(self.wait(it, frames)?), frames)
        });
        let called = self.jvm.callees(call, frames, &targets).into_iter().filter_map(|callee| match callee.facts {
            _ if targets.contains(&callee.function) => Some(self.target_part(call, callee, targets.len(), frames)),
            Some(facts) => self.run_by_library(call, facts, self.summary_of(&callee), frames),
            None => Some(Part { summary: self.summary_of(&callee), step: Step::call(call), turns: ONCE }),
        });
        own.into_iter().chain(referred).chain(called).collect()
    }

    fn summary_of(&self, callee: &Callee<'a>) -> Rc<Summary<'a>> {
        self.summary(callee.function, &callee.frames.around(callee.function))
    }

    fn target_part(&self, call: Node<'a>, mut callee: Callee<'a>, choices: usize, frames: &Frames<'a>) -> Part<'a> {
        let method = callee.function;
        // Most calls pass nothing that could change the summary, and so share one.
        let has_defaults = method.parameters().any(|parameter| parameter.value().is_some());
        if !has_defaults && !call.arguments().any(|argument| self.is_telling(argument.unnamed(), frames)) {
            callee.frames = Frames::default();
        }
        let mut summary = self.summary_of(&callee);
        let passes_proxy = call.receiver().is_some_and(|it| !matches!(it.kind(), Kind::This(_) | Kind::Super));
        if passes_proxy && self.async_annotation(method).is_some() {
            summary = Rc::new(summary.elsewhere());
        }
        match method.declaring_class().filter(|_| choices > 1) {
            // Which implementation runs is not known, so none of their sleeps is sure.
            Some(class) => Part {
                summary,
                step: Step::new(call, format!("{}(), as {} implements it", call.word(), class.word())),
                turns: Turns::Limited,
            },
            None => Part { summary, step: Step::call(call), turns: ONCE },
        }
    }

    /// Whether an argument is a number, a switch or a function.
    fn is_telling(&self, value: Node<'a>, frames: &Frames<'a>) -> bool {
        let given = if value.binding().is_some() { self.jvm.origin(value, frames).0 } else { value };
        given.is_function()
            || matches!(given.kind(), Kind::Reference(name) if name != "class")
            || matches!(self.constant(value, frames), Some(Constant::Number(_) | Constant::Bool(_)))
    }

    fn run_by_library(
        &self,
        call: Node<'a>,
        facts: &Lambda,
        mut summary: Rc<Summary<'a>>,
        frames: &Frames<'a>,
    ) -> Option<Part<'a>> {
        let mut turns = ONCE;
        match facts.runs {
            Runs::InPlace if self.jvm.hops(call) => return None,
            Runs::InPlace if facts.for_each => turns = self.turns_of_call(call, frames),
            Runs::InPlace if facts.may_not_run || call.callee().is_some_and(Node::is_optional) => {
                turns = Turns::Limited
            }
            Runs::InPlace | Runs::Switched | Runs::Bridged => {}
            Runs::OnExecutor => summary = Rc::new(summary.elsewhere()),
            Runs::OnThread if facts.thread == Some(Threads::Own) => summary = Rc::new(summary.elsewhere()),
            _ => return None,
        }
        Some(Part { summary, step: Step::call(call), turns })
    }

    /// `None` in a `catch`, which is not part of a task's ordinary run.
    fn times(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Times> {
        let mut times = Times::ONCE;
        let mut child = site;
        for parent in site.ancestors_in_function() {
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
