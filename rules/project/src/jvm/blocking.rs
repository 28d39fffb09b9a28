//! Calls that hold their thread.

use std::net::IpAddr;

use runorder_syntax::{ClassRole, Flags, Kind, Node};

use super::Jvm;
use super::conditions::is_test;
use crate::catalogue::jvm::{BlockingClass, Blocks, Lasts, Runs, Unless};
use crate::catalogue::{catalogue, matches_any};
use crate::flow::Frames;
use crate::guards::{are_same, guards};

#[derive(Clone, Copy)]
pub struct BlockingCall<'a> {
    pub site: Node<'a>,
    pub kind: Blocks,
    pub lasts: Option<Lasts>,
    /// Whether the project has told the library that it accepts the wait.
    pub is_allowed: bool,
}

impl<'a> Jvm<'a> {
    /// Every `runBlocking` outside tests.
    pub fn bridges(&self) -> Vec<Node<'a>> {
        let calls = self.sites_named_in(&catalogue().jvm.lambda, |facts| facts.runs == Runs::Bridged);
        let is_bridge = |&call: &Node<'a>| self.lambda_facts(call).is_some_and(|it| it.runs == Runs::Bridged);
        calls.into_iter().filter(|call| is_bridge(call) && !is_test(*call)).collect()
    }

    pub fn blocking_calls(&self) -> Vec<BlockingCall<'a>> {
        let mut sites = self.sites_named_in(&catalogue().jvm.blocking, |_| true);
        let classes = self
            .top_level
            .values()
            .flatten()
            .filter(|it| it.is_class())
            .flat_map(|class| class.own_code().filter(|it| it.is_class()));
        for member in classes.flat_map(Node::members).filter(|&member| self.blocking_member(member).is_some()) {
            sites.extend(self.sites_for(member).iter().filter(|site| site.is_call()));
        }
        sites.sort_unstable();
        sites.dedup();
        sites.into_iter().filter(|&site| !is_test(site)).filter_map(|site| self.blocking_call(site)).collect()
    }

    pub fn blocking_call(&self, site: Node<'a>) -> Option<BlockingCall<'a>> {
        if let Some(member) = self.declaration(site)
            && let Some(class) = self.blocking_member(member)
        {
            let is_allowed =
                class.allowed_by.as_ref().is_some_and(|call| !self.index.mentions(call.as_str()).is_empty());
            let is_inside = site.enclosing_class() == member.declaring_class();
            return (!is_inside).then_some(BlockingCall { site, kind: class.kind, lasts: None, is_allowed });
        }
        let facts = self.fact(&catalogue().jvm.blocking, site)?;
        let is_spared = facts.unless.is_some_and(|unless| self.holds(unless, site)) || handles_interruption(site);
        (!is_spared).then_some(BlockingCall { site, kind: facts.kind, lasts: facts.lasts, is_allowed: false })
    }

    fn blocking_member(&self, member: Node<'a>) -> Option<&'static BlockingClass> {
        let class =
            member.declaring_class().filter(|_| member.is_function() && !member.is_async() && !member.is_static())?;
        if class.class_role() != Some(ClassRole::Interface) && !class.flags().contains(Flags::ABSTRACT) {
            return None;
        }
        let supertypes = self.library_types(&self.class_type(class));
        let result = member.declared_type().map_or("", Node::simple_name);
        catalogue().jvm.blocking_class.iter().find(|known| {
            let is_annotated = class
                .annotations()
                .chain(member.annotations())
                .any(|it| matches_any(&known.annotations, it.simple_name()));
            let is_known = is_annotated || supertypes.iter().any(|it| matches_any(&known.supertypes, it));
            // A default method that infers its result may well return a flow.
            let is_inferred = member.declared_type().is_none() && member.results().next().is_some();
            is_known && !is_inferred && !matches_any(&known.lazy_results, result)
        })
    }

    fn holds(&self, unless: Unless, site: Node<'a>) -> bool {
        let made = |value: Option<Node<'a>>| value.map(|value| self.origin(value, &Frames::default()).0);
        match unless {
            Unless::Done => site.receiver().is_some_and(|future| is_done(future, site)),
            Unless::Unbounded => !made(site.receiver()).is_some_and(|queue| {
                queue.is_call()
                    && (queue.word() == "SynchronousQueue"
                        || queue.argument(0).is_some() && !queue.word().starts_with("Priority"))
            }),
            Unless::Address => {
                let host = site.argument(0).and_then(|host| self.constant(host, &Frames::default()));
                host.is_some_and(|host| {
                    host.text().is_none_or(|text| text == "localhost" || text.parse::<IpAddr>().is_ok())
                })
            }
            Unless::Resource => made(site.receiver()).is_some_and(|url| url.word() == "getResource"),
        }
    }
}

/// Under a test of `isDone`, or in a listener that the future itself calls.
fn is_done<'a>(future: Node<'a>, site: Node<'a>) -> bool {
    let is_of_future = |test: Node<'a>| test.receiver().is_some_and(|it| are_same(it, future));
    let parts = guards(site, site.root()).into_iter().flat_map(|guard| guard.parts(&|_| None));
    let is_tested = parts
        .into_iter()
        .any(|guard| guard.holds && guard.condition.word() == "isDone" && is_of_future(guard.condition));
    is_tested || site.ancestors().any(|outer| outer.is_call() && outer.word() == "addListener" && is_of_future(outer))
}

fn handles_interruption(site: Node) -> bool {
    let clauses = site.ancestors_in_function().filter(|outer| outer.kind() == Kind::Catch);
    clauses
        .filter_map(|clause| clause.child(0))
        .any(|caught| caught.types().all(|it| it.simple_name() == "InterruptedException"))
}
