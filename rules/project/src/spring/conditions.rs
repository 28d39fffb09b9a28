//! Whether a bean is there: `@Profile` and the `@Conditional…` annotations.

use std::iter::Peekable;

use runorder_syntax::Node;

use super::World;

/// Deeper profile expressions count as false.
const MAX_NESTING: u32 = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    Present,
    Absent,
    /// Under these conditions, which the project does not settle.
    Unknown(Vec<String>),
}

impl<'a> World<'_, 'a> {
    /// By the conditions on a class or `@Bean` method, and on the classes around it.
    pub(super) fn presence(&self, declaration: Node<'a>) -> Presence {
        let holders = [declaration].into_iter().chain(declaration.ancestors().filter(|it| it.is_class()));
        let mut open = Vec::new();
        for annotation in holders.flat_map(Node::annotations).flat_map(|it| self.with_meta_annotations(it)) {
            match self.holds(annotation) {
                Some(true) => {}
                Some(false) => return Presence::Absent,
                None => open.push(self.condition_name(annotation)),
            }
        }
        open.sort_unstable();
        if open.is_empty() { Presence::Present } else { Presence::Unknown(open) }
    }

    fn with_meta_annotations(&self, annotation: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        [annotation].into_iter().chain(self.jvm.annotation_class(annotation).into_iter().flat_map(Node::annotations))
    }

    fn holds(&self, annotation: Node<'a>) -> Option<bool> {
        match annotation.simple_name() {
            "Profile" => Some(self.jvm.texts(annotation, &["value"]))
                .filter(|it| !it.is_empty())
                .map(|it| self.settings.accepts(&it)),
            "ConditionalOnProperty" | "ConditionalOnBooleanProperty" => self.has_properties(annotation),
            name => (!name.starts_with("Conditional")).then_some(true),
        }
    }

    fn property_keys(&self, annotation: Node<'a>) -> Vec<String> {
        let prefix = self.jvm.texts(annotation, &["prefix"]).pop().map(|it| format!("{}.", it.trim_end_matches('.')));
        let names = self.jvm.texts(annotation, &["value", "name"]).into_iter();
        names.map(|name| format!("{}{name}", prefix.as_deref().unwrap_or_default())).collect()
    }

    fn has_properties(&self, annotation: Node<'a>) -> Option<bool> {
        let attribute = |name| self.jvm.texts(annotation, &[name]).pop().filter(|it| !it.is_empty());
        let by_default = attribute("matchIfMissing").is_some_and(|it| it == "true");
        let wanted = attribute("havingValue");
        let verdicts: Vec<_> = self
            .property_keys(annotation)
            .iter()
            .map(|key| match self.settings.get(key) {
                // The deployment may set it.
                None => by_default.then_some(true),
                Some(property) => property.value.map(|value| match &wanted {
                    Some(wanted) => value.trim().eq_ignore_ascii_case(wanted),
                    None => !value.trim().eq_ignore_ascii_case("false"),
                }),
            })
            .collect();
        if verdicts.contains(&Some(false)) {
            Some(false)
        } else {
            (!verdicts.is_empty() && !verdicts.contains(&None)).then_some(true)
        }
    }

    fn condition_name(&self, annotation: Node<'a>) -> String {
        match self.property_keys(annotation) {
            keys if keys.is_empty() || !annotation.word().ends_with("Property") => {
                self.jvm.files.source(annotation).split_whitespace().collect()
            }
            keys => [keys, self.jvm.texts(annotation, &["havingValue"])].concat().join("="),
        }
    }
}

pub(super) fn profile_names(expression: &str) -> impl Iterator<Item = &str> {
    tokens(expression).filter(|token| !token.starts_with(is_operator))
}

/// Evaluates an expression such as `prod & !(eu | us)`.
pub(super) fn accepts_profiles(expression: &str, is_active: &dyn Fn(&str) -> bool) -> bool {
    evaluate(&mut tokens(expression).peekable(), is_active, 0)
}

fn is_operator(letter: char) -> bool {
    matches!(letter, '!' | '&' | '|' | '(' | ')')
}

fn tokens(expression: &str) -> impl Iterator<Item = &str> {
    let pieces = expression.split_inclusive(is_operator).flat_map(|piece| {
        let (name, operator) = piece.split_at(piece.trim_end_matches(is_operator).len());
        [name.trim(), operator]
    });
    pieces.filter(|token| !token.is_empty())
}

/// Spring rejects `&` and `|` side by side without parentheses, so there is no precedence to mind.
fn evaluate<'e>(
    tokens: &mut Peekable<impl Iterator<Item = &'e str>>,
    is_active: &dyn Fn(&str) -> bool,
    depth: u32,
) -> bool {
    let (mut result, mut operator) = (false, "|");
    loop {
        let mut is_negated = false;
        while tokens.next_if_eq(&"!").is_some() {
            is_negated = !is_negated;
        }
        let operand = match tokens.next() {
            Some("(") if depth < MAX_NESTING => evaluate(tokens, is_active, depth + 1),
            name => name.is_some_and(is_active),
        } != is_negated;
        result = if operator == "&" { result && operand } else { result || operand };
        match tokens.next() {
            Some(next @ ("&" | "|")) => operator = next,
            _ => return result,
        }
    }
}
