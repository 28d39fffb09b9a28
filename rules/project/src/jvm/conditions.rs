//! What the conditions around a piece of code say about the paths through it.

use runorder_syntax::{Kind, Name, Node, Op};

use super::Jvm;
use crate::catalogue::jvm::Does;
use crate::catalogue::{catalogue, matches_any};
use crate::constant::{Constant, Meaning};
use crate::flow::Frames;
use crate::guards::{Guard, guards, is_ruled_out};

#[derive(Clone, Copy, Default)]
pub(super) struct Conditions {
    /// It is in a test, or does not run in ordinary use.
    pub is_off_path: bool,
    pub avoids_ui: bool,
    pub depends_on_arguments: bool,
}

impl<'a> Jvm<'a> {
    pub(super) fn conditions(&self, site: Node<'a>) -> Conditions {
        self.conditions.get(site, || Conditions {
            is_off_path: is_test(site) || self.is_out_of_ordinary(site),
            avoids_ui: is_ruled_out(site, site.owner(), &|name| self.meaning_on_ui(name, &Frames::default())),
            depends_on_arguments: depends_on_arguments(site),
        })
    }

    /// Whether code needs a test switch, or runs only when a database's schema is out of date.
    fn is_out_of_ordinary(&self, site: Node<'a>) -> bool {
        let in_release = |name: Node| {
            matches_any(&catalogue().jvm.test_switches, name.word()).then_some(Meaning::Is(Constant::Bool(false)))
        };
        let is_version = |part: Node<'a>| {
            let (origin, _) = self.origin(part, &Frames::default());
            origin.receiver().is_some() && self.does(origin) == Some(Does::ReadSchemaVersion)
        };
        let compares_version = |guard: Guard<'a>| match guard.condition.kind() {
            Kind::Binary(op) => {
                guard.holds != matches!(op, Op::Equal | Op::GreaterOrEqual)
                    && guard.condition.children().any(is_version)
            }
            Kind::Call => guard.holds && self.does(guard.condition) == Some(Does::ReadSchemaVersion),
            _ => false,
        };
        guards(site, site.owner())
            .into_iter()
            .any(|guard| guard.is_contradicted(&in_release) || compares_version(guard))
    }

    /// What tests of the current thread come to on the UI thread.
    pub(super) fn meaning_on_ui(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Meaning<'a>> {
        let asked = site.receiver().filter(|_| matches!(site.word(), "thread" | "getThread")).unwrap_or(site);
        match self.does(asked) {
            Some(Does::IsOnUi) => Some(Meaning::Is(Constant::Bool(true))),
            Some(Does::UiLooper | Does::OwnLooper) => Some(Meaning::Is(Constant::Text(Name::from("ui")))),
            _ => self.meaning(site, frames),
        }
    }
}

fn depends_on_arguments(site: Node) -> bool {
    let conditions = guards(site, site.root()).into_iter().map(|guard| match guard.condition.kind() {
        Kind::Case => guard
            .condition
            .parent()
            .and_then(|switch| switch.child(0))
            .into_iter()
            .chain(guard.condition.child(0))
            .collect(),
        _ => vec![guard.condition],
    });
    conditions
        .flatten()
        .flat_map(Node::own_code)
        .any(|name| name.binding().is_some_and(|it| it.is_parameter() && !it.owner().is_lambda()))
}

pub(super) fn is_test(node: Node) -> bool {
    let is_marked = |outer: Node| {
        outer.is_function()
            && outer.annotations().any(|it| matches_any(&catalogue().jvm.test_annotations, it.simple_name()))
    };
    is_marked(node) || node.ancestors().any(is_marked)
}
