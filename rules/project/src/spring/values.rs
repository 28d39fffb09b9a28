//! Constants in an application: those of the code, and those that `@Value` and `@ConfigurationProperties` bring in.

use runorder_syntax::{Name, Node};

use super::{World, durations};
use crate::constant::{Constant, Meaning, fold};
use crate::flow::Frames;

impl<'a> World<'_, 'a> {
    pub fn constant(&self, node: Node<'a>, frames: &Frames<'a>) -> Option<Constant> {
        fold(node, &|name| self.meaning(name, frames))
    }

    pub fn number(&self, node: Node<'a>, frames: &Frames<'a>) -> Option<f64> {
        self.constant(node, frames)?.number()
    }

    pub(super) fn meaning(&self, site: Node<'a>, frames: &Frames<'a>) -> Option<Meaning<'a>> {
        let Some(variable) = self.jvm.declaration(site).filter(|it| it.is_variable()) else {
            return self.jvm.meaning(site, frames);
        };
        if let Some(annotation) = variable.annotation("Value") {
            return typed(&self.settings.resolve(&self.jvm.texts(annotation, &["value"]).pop()?)?, variable)
                .map(Meaning::Is);
        }
        match self.bound_key(variable).map(|key| self.settings.get(&key)) {
            Some(Some(property)) => typed(&property.value?, variable).map(Meaning::Is),
            Some(None) => variable.value().map(Meaning::SameAs),
            None => self.jvm.meaning(site, frames),
        }
    }

    /// The key of a field in a `@ConfigurationProperties` class, or in a class nested in one.
    fn bound_key(&self, variable: Node<'a>) -> Option<String> {
        let class = variable.owner().parent().filter(|class| class.is_class() && !variable.owner().is_static())?;
        if !variable.is_field() && variable.owner().name() != class.name() {
            return None;
        }
        let prefix = match class.annotation("ConfigurationProperties") {
            Some(annotation) => self.jvm.texts(annotation, &["value", "prefix"]).pop()?,
            None => {
                let is_holder = |field: &Node<'a>| {
                    field.is_field() && self.jvm.type_of(*field).and_then(|it| it.class()) == Some(class)
                };
                self.bound_key(class.enclosing_class()?.members().find(is_holder)?)?
            }
        };
        Some(format!("{prefix}.{}", variable.word()))
    }
}

fn typed(text: &str, variable: Node) -> Option<Constant> {
    match variable.declared_type().map(Node::simple_name) {
        Some("String") => Some(Constant::Text(Name::from(text))),
        Some("Duration") => durations::parse(text, 1.0, true).map(Constant::Number),
        _ => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" => Some(Constant::Bool(true)),
            "false" | "off" | "no" => Some(Constant::Bool(false)),
            number => number.parse().ok().map(Constant::Number),
        },
    }
}
