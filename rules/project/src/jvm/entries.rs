//! Entry points: functions that a framework calls on a thread of its choosing.

use runorder_syntax::{Flags, Node};

use super::{Jvm, is_kotlin};
use crate::catalogue::catalogue;
use crate::catalogue::jvm::Threads;

impl<'a> Jvm<'a> {
    /// The thread that an annotation, a supertype or the name `main` puts a function on.
    pub(super) fn declared_thread(&self, function: Node<'a>) -> Option<Threads> {
        if function.is_lambda() {
            return annotated_thread(self.expected_signature(function)?.0);
        }
        let class = function.declaring_class();
        let by_class = || {
            let has_its_own = function.annotations().any(|it| it.simple_name().ends_with("Thread"));
            annotated_thread(class?).filter(|&thread| thread == Threads::Ui && !has_its_own)
        };
        let is_static = class.is_none() || function.is_static() || function.annotation("JvmStatic").is_some();
        let as_main = (function.word() == "main" && is_static).then_some(Threads::Own);
        annotated_thread(function).or_else(|| self.inherited_thread(function, class?)).or_else(by_class).or(as_main)
    }

    fn inherited_thread(&self, method: Node<'a>, class: Node<'a>) -> Option<Threads> {
        let is_constructor = method.is_constructor();
        let name = if is_constructor { "<init>" } else { method.word() };
        let supertypes = self.library_types(&self.class_type(class));
        let entry =
            catalogue().jvm.entry.named(name).find(|entry| entry.is_on(supertypes.iter().map(|it| it.as_str())))?;
        (!method.is_static() && (is_constructor || self.overrides_library(method, class))).then_some(entry.facts.thread)
    }

    /// An `on…` method that the project itself introduces is not the framework's.
    fn overrides_library(&self, method: Node<'a>, class: Node<'a>) -> bool {
        // Java needs no `@Override`, but then nothing in the project calls the method.
        let overrides = |it: Node<'a>| {
            let may_be_unmarked = !is_kotlin(it) && it.body().is_some() && !it.flags().contains(Flags::PRIVATE);
            it.flags().contains(Flags::OVERRIDE)
                || may_be_unmarked && self.callers(it).iter().all(|call| call.name() == call.owner().name())
        };
        let namesakes = self.members(&self.class_type(class), method.name().unwrap_or_default());
        namesakes.into_iter().filter(|&it| self.has_same_signature(it, method)).all(overrides)
    }
}

fn annotated_thread(node: Node) -> Option<Threads> {
    let entry = node.annotations().find_map(|it| catalogue().jvm.annotation.named(it.simple_name()).next())?;
    Some(entry.facts.thread)
}
