//! The `@Scheduled` tasks of an application.

use runorder_syntax::{Flags, Node};

use super::{Presence, World, annotations, durations};
use crate::flow::Frames;

#[derive(Clone)]
pub struct Task<'a> {
    /// The `@Scheduled` itself.
    pub annotation: Node<'a>,
    pub method: Node<'a>,
    pub presence: Presence,
    pub trigger: Trigger,
    /// The `scheduler` attribute.
    pub scheduler: Option<String>,
    /// The `@Async` that takes each run off the scheduler.
    pub hand_off: Option<Node<'a>>,
    /// It suspends or returns a publisher, so the scheduler may not wait for it.
    pub is_reactive: bool,
}

/// Periods are in milliseconds. A value is `None` if it is unknown.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    FixedRate(Option<f64>),
    FixedDelay(Option<f64>),
    Cron { expression: Option<String>, zone: Option<String> },
    Once,
}

impl<'a> World<'_, 'a> {
    /// Empty unless scheduling is enabled.
    pub fn tasks(&self) -> Vec<Task<'a>> {
        if self.enabled_by("EnableScheduling").is_none() {
            return Vec::new();
        }
        let mut tasks = Vec::new();
        for (method, annotation) in annotations(self.jvm, "Scheduled") {
            let Some(class) = method.declaring_class().filter(|_| method.is_function()) else { continue };
            let subclasses = self.jvm.subclasses(class);
            for bean in
                self.beans.iter().filter(|bean| bean.class.is_some_and(|it| it == class || subclasses.contains(&it)))
            {
                let is_publisher =
                    matches!(method.declared_type().map(Node::simple_name), Some("Mono" | "Flux" | "Flow"));
                tasks.extend(self.trigger(annotation).map(|trigger| Task {
                    annotation,
                    method,
                    presence: bean.presence.clone(),
                    trigger,
                    scheduler: self.attribute(annotation, "scheduler").flatten(),
                    hand_off: self.async_annotation(method),
                    is_reactive: method.is_async() || is_publisher,
                }));
            }
        }
        tasks
    }

    /// The `@Async` that applies to calls of a method through its proxy.
    pub fn async_annotation(&self, method: Node<'a>) -> Option<Node<'a>> {
        let annotation = method.annotation("Async").or_else(|| method.declaring_class()?.annotation("Async"))?;
        let is_proxied = !method.flags().intersects(Flags::PRIVATE | Flags::STATIC);
        (is_proxied && self.enabled_by("EnableAsync").is_some()).then_some(annotation)
    }

    /// `None` if the task is turned off, or has no trigger.
    fn trigger(&self, annotation: Node<'a>) -> Option<Trigger> {
        if let Some(expression) = self.attribute(annotation, "cron") {
            let is_off = expression.as_deref() == Some("-")
                || annotation.named("cron").is_some_and(|it| it.word() == "CRON_DISABLED");
            return (!is_off).then(|| Trigger::Cron { expression, zone: self.attribute(annotation, "zone").flatten() });
        }
        let period = |name| self.duration(annotation, name);
        period("fixedRate")
            .map(Trigger::FixedRate)
            .or_else(|| period("fixedDelay").map(Trigger::FixedDelay))
            .or_else(|| period("initialDelay").map(|_| Trigger::Once))
    }

    /// The outer `None` is an attribute that is not given, and the inner one an unknown value.
    pub fn attribute(&self, annotation: Node<'a>, name: &str) -> Option<Option<String>> {
        let value = annotation
            .named(name)
            .or(annotation.arguments().next().filter(|it| name == "value" && it.unnamed() == *it))?;
        let text = self.constant(value, &Frames::default()).and_then(|it| self.settings.resolve(it.text()?));
        Some(text.map(|text| text.trim().to_string())).filter(|text| text.as_deref() != Some(""))
    }

    fn duration(&self, annotation: Node<'a>, name: &str) -> Option<Option<f64>> {
        let number = |node| self.number(node, &Frames::default());
        let unit = annotation.named("timeUnit").map_or(Some(1.0), number);
        let value = match annotation.named(name) {
            Some(amount) => number(amount).zip(unit).map(|(amount, unit)| amount * unit),
            None => {
                let text = self.attribute(annotation, &format!("{name}String"))?;
                text.zip(unit)
                    .and_then(|(text, unit)| durations::parse(&text, unit, self.application.is_at_least((3, 4))))
            }
        };
        Some(value).filter(|value| value.is_none_or(|ms| ms >= 0.0))
    }
}
