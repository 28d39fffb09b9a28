//! Matches code against the catalogue.

use runorder_syntax::{Name, Node};

use super::names::Resolved;
use super::{Jvm, capitalized, is_kotlin, property_name};
use crate::catalogue::jvm::{Does, Lambda};
use crate::catalogue::{Table, catalogue, matches_any};
use crate::flow::call_around;

impl Resolved<'_> {
    fn entries<T>(&self, table: &'static Table<T>, name: &str) -> impl Iterator<Item = &'static T> {
        let named: Vec<_> = table.named(name).collect();
        let is_on = |owners: &[Name], on: &[String]| owners.iter().any(|owner| matches_any(on, owner));
        let by_type = named.clone().into_iter().filter(move |entry| is_on(&self.types, &entry.on));
        let by_package = named.into_iter().filter(move |entry| {
            if entry.on.is_empty() { self.declarations.is_empty() } else { is_on(&self.packages, &entry.on) }
        });
        by_type.chain(by_package).map(|entry| &entry.facts)
    }

    pub(super) fn is_in<T>(&self, table: &'static Table<T>) -> bool {
        self.entries(table, &self.name).next().is_some()
    }
}

impl<'a> Jvm<'a> {
    /// What a table says about a call or property.
    pub fn fact<T>(&self, table: &'static Table<T>, site: Node<'a>) -> Option<&'static T> {
        let resolved = self.resolve(site);
        let as_getter = || {
            let getter = (is_kotlin(site) && !site.is_call()).then(|| format!("get{}", capitalized(&resolved.name)))?;
            resolved.entries(table, &getter).next()
        };
        resolved.entries(table, &resolved.name).next().or_else(as_getter)
    }

    pub fn does(&self, site: Node<'a>) -> Option<Does> {
        Some(self.fact(&catalogue().jvm.effect, site)?.does)
    }

    /// How a library runs the functions that this call gives it.
    pub fn lambda_facts(&self, call: Node<'a>) -> Option<&'static Lambda> {
        self.fact(&catalogue().jvm.lambda, call)
    }

    /// The same for the call that a lambda is written in, with that call.
    pub(super) fn library_call_around(&self, lambda: Node<'a>) -> Option<(Node<'a>, &'static Lambda)> {
        let (call, _) = call_around(lambda)?;
        Some((call, self.lambda_facts(call)?))
    }

    /// The calls and property reads that may be in a table, going by their names alone.
    pub fn sites_named_in<T>(&self, table: &'static Table<T>, is_wanted: impl Fn(&T) -> bool) -> Vec<Node<'a>> {
        let names: Vec<_> = table.names(is_wanted).collect();
        let calls = names.iter().flat_map(|&name| self.mentions_named(name)).filter_map(Node::called);
        let properties = self.index.mentions_of(names.iter().filter_map(|name| property_name(name)));
        let mut sites: Vec<_> =
            calls.chain(properties.into_iter().filter(|it| is_kotlin(*it) && it.called().is_none())).collect();
        sites.sort_unstable();
        sites
    }
}
