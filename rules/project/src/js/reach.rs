//! Searches backwards from a piece of code to the nearest entry point.

use std::ops::ControlFlow;

use runorder_syntax::{Kind, Name, Node};

use super::calls::{How, Use};
use super::entries::Entry;
use super::{Js, function_name};
use crate::catalogue::js::{Does, Runs};
use crate::catalogue::{catalogue, matches_any};
use crate::constant::{Constant, Meaning};
use crate::flow::Frames;
use crate::guards::{are_exclusive, guards, is_ruled_out};
use crate::search::Search;
use crate::{Chain, Step};

/// How many calls may lie between a callback and the timer that runs it again.
const MAX_REARM_DISTANCE: usize = 3;

pub struct Reach<'a> {
    pub runs: Runs,
    /// The entry point, and then each call.
    pub chain: Chain<'a>,
    /// The functions that would have to become `async` for the code to pause, from the inside out.
    pub plain_functions: Vec<Name>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position<'a> {
    site: Node<'a>,
    frames: Frames<'a>,
    is_call: bool,
}

impl<'a> Js<'a> {
    /// The shortest way in which production code runs `site` again and again, after start-up.
    pub fn reach(&self, site: Node<'a>) -> Option<Reach<'a>> {
        let start = Position { site, frames: Frames::default(), is_call: true };
        let mut found = self.dead_ends.search(start, |position, search, found| {
            let site = position.site;
            if self.has_test_path(site) || self.needs_development(site) || self.fills_once(site) {
                return ControlFlow::Continue(());
            }

            let uses = self.uses(site.owner(), &position.frames);
            let (dropped, uses): (Vec<_>, Vec<_>) = uses.into_iter().partition(|one| self.needs_development(one.site));
            let is_for_development = uses.is_empty() && !dropped.is_empty();
            if let Some(entry) = self.entry_at(position, &uses).filter(|_| !is_for_development) {
                found.push(describe(entry, search.trail().collect()));
                return ControlFlow::Break(());
            }
            for one in uses.into_iter().filter(|one| self.gives_context(one, site)) {
                search.add(Position { site: one.site, frames: one.frames, is_call: matches!(one.how, How::Called) });
            }
            ControlFlow::Continue(())
        });
        found.pop()
    }

    /// The entry point that the function around a position is.
    fn entry_at(&self, position: &Position<'a>, uses: &[Use<'a>]) -> Option<Entry<'a>> {
        let function = position.site.owner();
        let mut recurring = uses.iter().filter(|one| !self.is_last_turn(one, position.site));
        // A helper that is known by its parameters still runs a callback only for the caller that gave it.
        let may_be_declared = position.frames.call_of(function).is_none() && !self.needs_development(function);
        let registered = recurring.find_map(|one| self.registered_entry(one).or_else(|| self.rearming(position, one)));
        registered.or_else(|| may_be_declared.then(|| self.declared_entry(function))?)
    }

    /// Whether `site` runs in the context of this use of its function.
    fn gives_context(&self, one: &Use<'a>, site: Node<'a>) -> bool {
        match one.how {
            How::Called => !self.is_skipped_by(site, one.site),
            How::Handed(Some(callback)) if callback.runs.is_entry() => self.is_last_turn(one, site),
            // A function that hands itself on gains no new context by that.
            How::Handed(_) if site.owner().contains(one.site) => false,
            How::Handed(callback) => callback.is_none_or(|it| !matches!(it.runs, Runs::Once | Runs::Outside)),
        }
    }

    /// Whether an interval's callback clears an interval in a block around `site`, as a poll does at its end.
    fn is_last_turn(&self, one: &Use<'a>, site: Node<'a>) -> bool {
        let blocks = site.ancestors_in_function().filter(|outer| outer.kind() == Kind::Block);
        let mut statements = blocks.flat_map(Node::children);
        let is_interval = matches!(one.how, How::Handed(Some(callback)) if callback.runs == Runs::Repeatedly);
        is_interval && statements.any(|it| it.word() == "clearInterval" && self.does(it) == Some(Does::Cancel))
    }

    /// Whether the arguments of `call` keep its callee away from `site`: by a literal, or by giving what `site` would make.
    fn is_skipped_by(&self, site: Node<'a>, call: Node<'a>) -> bool {
        let function = site.owner();
        let frames = Frames::default().entering(function, call);
        let made = site.ancestors_in_function().find(|it| matches!(it.kind(), Kind::Assign(_) | Kind::Variable { .. }));
        let made = made.and_then(|it| if it.is_variable() { Some(it) } else { it.child(0)?.binding() });
        let is_given =
            made.filter(|it| it.is_parameter() && it.owner() == function).and_then(|it| self.argument_for(call, it));
        let is_given = is_given.is_some_and(|argument| self.constant(argument).is_none_or(Constant::is_truthy));
        is_given && made.is_some_and(|parameter| parameter.contains(site))
            || is_ruled_out(site, function, &|name| match name
                .binding()
                .filter(|&it| it.is_parameter() && it.owner() == function)
            {
                Some(parameter) if is_given && made == Some(parameter) => Some(Meaning::Is(Constant::Bool(true))),
                Some(_) => self.meaning(name, &frames),
                None => None,
            })
    }

    /// A timer whose callback sets it again is an interval.
    fn rearming(&self, position: &Position<'a>, one: &Use<'a>) -> Option<Entry<'a>> {
        let (timer, function) = (one.site, position.site.owner());
        let is_timer = matches!(one.how, How::Handed(Some(it)) if matches!(it.runs, Runs::Timeout | Runs::Frame));
        // A retry calls the callback that it was given once, when it does not try again.
        let is_retry = || !position.frames.is_empty() && !guards(timer, timer.owner()).is_empty();
        let repeats = is_timer
            && !is_retry()
            && !are_exclusive(position.site, timer)
            && self.functions_above(timer, MAX_REARM_DISTANCE).contains(&function);
        repeats.then(|| {
            self.entry(timer, Runs::Repeatedly, format!("a `{}` callback that sets itself again", timer.word()))
        })?
    }

    /// The functions that run `site` through at most `distance` calls or callbacks, its own among them.
    pub fn functions_above(&self, site: Node<'a>, distance: usize) -> Vec<Node<'a>> {
        let found = Search::all((site.owner(), Frames::default(), 0), |(function, frames, steps)| {
            let (uses, steps) = (if *steps < distance { self.uses(*function, frames) } else { Vec::new() }, steps + 1);
            let follows =
                |one: &Use| !matches!(one.how, How::Handed(callback) if callback.is_none_or(|it| it.runs.is_entry()));
            uses.into_iter().filter(follows).map(move |one| (one.site.owner(), one.frames, steps))
        });
        found.into_iter().map(|(function, ..)| function).collect()
    }

    /// The timer, listener or pause that puts off the code at `site`, if that is how it runs.
    pub fn deferred_by(&self, site: Node<'a>) -> Option<Node<'a>> {
        Search::run(site, |&site, search| {
            let function = site.owner();
            let has_paused = |node: &Node| {
                node.kind() == Kind::Await && (*node < site && !node.contains(site) || site.contains(*node))
            };
            if let Some(pause) = function.own_code().find(has_paused).filter(|_| function.is_async()) {
                return ControlFlow::Break(pause);
            }
            for one in self.uses(function, &Frames::default()) {
                match one.how {
                    How::Handed(Some(callback)) if callback.runs.is_deferred() => return ControlFlow::Break(one.site),
                    How::Handed(None) => {}
                    _ => search.add(one.site),
                }
            }
            ControlFlow::Continue(())
        })
    }

    fn needs_development(&self, site: Node<'a>) -> bool {
        is_ruled_out(site, site.owner(), &|name| self.meaning_in_production(name))
    }

    pub(super) fn meaning_in_production(&self, name: Node<'a>) -> Option<Meaning<'a>> {
        let switches = &catalogue().js.switches;
        let constant = match name.word() {
            word if matches_any(&switches.modes, word) => Constant::Text(Name::from("production")),
            word if matches_any(&switches.off, word) => Constant::Bool(false),
            word if matches_any(&switches.on, word) => Constant::Bool(true),
            // Fields of objects are often set in ways that cannot be followed, so only variables count.
            _ => return name.binding().and_then(|_| self.meaning(name, &Frames::default())),
        };
        Some(Meaning::Is(constant))
    }
}

/// `trail` runs from the entry point's own code to the site.
fn describe<'a>(entry: Entry<'a>, trail: Vec<&Position<'a>>) -> Reach<'a> {
    let steps = trail[..trail.len() - 1].iter().map(|position| match position.site.word() {
        _ if position.is_call => Step::call(position.site),
        "" => Step::new(position.site, "a callback"),
        name => Step::new(position.site, format!("a callback of `{name}`")),
    });
    let called = trail.iter().rev().take_while(|position| position.is_call).map(|position| position.site.owner());
    let plain_functions = called.take_while(|function| !function.is_async()).filter_map(function_name).collect();
    Reach { runs: entry.runs, chain: [entry.step].into_iter().chain(steps).collect(), plain_functions }
}
