//! How values flow in Kotlin and Java.

use runorder_syntax::{Flags, Node};

use super::overloads::pairs;
use super::{Jvm, is_kotlin};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::{Does, Operand, Runs};
use crate::flow::{Links, call_around};

impl<'a> Links<'a> for Jvm<'a> {
    fn readers(&self, place: Node<'a>) -> Vec<Node<'a>> {
        let Some(variable) =
            (if place.is_variable() { Some(place) } else { self.declaration(place) }).filter(|it| it.is_variable())
        else {
            return Vec::new();
        };
        let means_it = |site: &Node<'a>| {
            self.declaration(*site).is_some_and(|found| {
                found == variable || found.is_field() && self.dispatch(found, *site).contains(&variable)
            })
        };
        let sites = self.sites_for(variable);
        let reads = sites.iter().copied().filter(|site| site.assignment().is_none()).filter(means_it);
        // A call of the variable reads it first, while a call of its getter is the read.
        reads
            .map(|site| site.callee().filter(|_| is_kotlin(site) && site.name() == variable.name()).unwrap_or(site))
            .collect()
    }

    fn results_at(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let Some((call, _)) = call_around(function) else { return self.callers(function) };
        let is_result =
            self.fact(&catalogue().jvm.result, call).is_some_and(|it| it.is_same && it.of == Some(Operand::Lambda));
        // The flows that `flatMapLatest` and its like are given are collected with the result.
        let is_flattened =
            call.word().starts_with("flatMap") && self.lambda_facts(call).is_some_and(|it| it.runs == Runs::Upstream);
        Vec::from_iter((is_result || is_flattened).then_some(call))
    }

    fn parameters_for(&self, call: Node<'a>, argument: Node<'a>) -> Vec<Node<'a>> {
        let targets = self.targets(call);
        let pairs = targets.iter().flat_map(|&function| pairs(function, call));
        pairs.filter(|pair| pair.0 == argument && !pair.1.flags().contains(Flags::REST)).map(|pair| pair.1).collect()
    }

    fn hands_back(&self, call: Node<'a>, operand: Node<'a>) -> bool {
        let is_operator = || {
            !self.does(call).is_some_and(|does| matches!(does, Does::FlowOn | Does::CollectInScope))
                && self.declaration(call).is_none()
        };
        self.handed_back(call) == Some(operand.unnamed())
            || self.is_flow(call) && self.is_flow(operand.unnamed()) && is_operator()
    }
}
