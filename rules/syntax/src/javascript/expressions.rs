//! Expressions and JSX.

use super::JavaScript;
use super::variables::Bind;
use crate::builder::Builder;
use crate::concrete::Syntax;
use crate::{Kind, Name, Op, literal};

impl Builder<JavaScript> {
    pub(super) fn expression(&mut self, syntax: Syntax) {
        let field = |name| syntax.field(name);
        if starts_with_misread_await(syntax) && !self.is_inside_await_at(syntax) {
            return self.node(Kind::Await, syntax, |b| b.expression(syntax));
        }
        match syntax.kind() {
            "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" => self.mention(syntax),
            "member_expression" | "nested_identifier" | "nested_type_identifier" => self.member(syntax),
            "call_expression" => self.call(syntax),
            "string" => self.leaf(literal::quoted(syntax.text()), syntax),
            "number" => self.leaf(literal::number(syntax.text()), syntax),
            "true" | "false" => self.leaf(Kind::Bool(syntax.kind() == "true"), syntax),
            "null" | "undefined" => self.leaf(Kind::Null, syntax),
            "this" => self.leaf(Kind::This(None), syntax),
            "super" => self.leaf(Kind::Super, syntax),
            "template_string" if !syntax.has("template_substitution") => {
                self.leaf(literal::quoted(syntax.text()), syntax);
            }
            "template_string" => self.wrap(Kind::Template, syntax),
            "string_fragment" | "escape_sequence" => self.leaf(literal::text(syntax.text()), syntax),
            "parenthesized_expression"
            | "non_null_expression"
            | "satisfies_expression"
            | "instantiation_expression"
            | "template_substitution"
            | "computed_property_name"
            | "jsx_expression" => self.slot(syntax.first()),
            "type_assertion" => self.slot(syntax.last()),
            "as_expression" => self.node(Kind::Cast, syntax, |b| {
                b.slot(syntax.first());
                b.type_annotation(syntax.operands().nth(1));
            }),
            "subscript_expression" => {
                self.mark_optional(syntax.has("optional_chain"));
                match key(field("index").filter(|index| index.kind() == "string")) {
                    Some(name) => self.slots(Kind::Member(name), syntax, [field("object")]),
                    None => self.slots(Kind::Index, syntax, [field("object"), field("index")]),
                }
            }
            "new_expression" => self.node(Kind::New, syntax, |b| {
                b.slot(field("constructor"));
                b.lower_all(syntax.inside("arguments"));
            }),
            "assignment_expression" | "augmented_assignment_expression" => match field("left") {
                Some(left) if left.kind().ends_with("_pattern") => self.node(Kind::Block, syntax, |b| {
                    b.pattern(left, Bind::Assign, Some(&|b| b.slot(field("right"))));
                }),
                left => self.slots(Kind::Assign(Op::of_assignment(syntax.token())), syntax, [left, field("right")]),
            },
            "update_expression" => self.step(syntax),
            "binary_expression" => {
                self.slots(Kind::Binary(Op::of(syntax.token())), syntax, [field("left"), field("right")]);
            }
            "unary_expression" => self.slots(Kind::Unary(Op::of(syntax.token())), syntax, [field("argument")]),
            "await_expression" => self.slots(Kind::Await, syntax, [syntax.first()]),
            "yield_expression" => self.wrap(Kind::Yield, syntax),
            "spread_element" => self.wrap(Kind::Spread, syntax),
            "sequence_expression" => self.wrap(Kind::Block, syntax),
            "array" => self.wrap(Kind::List, syntax),
            "object" => self.wrap(Kind::Object, syntax),
            "pair" => match key(field("key")) {
                Some(name) => self.slots(Kind::Named(name), syntax, [field("value")]),
                None => self.slots(Kind::Named(Name::default()), syntax, [field("value"), field("key")]),
            },
            "shorthand_property_identifier" => self.node(Kind::Named(syntax.name()), syntax, |b| b.mention(syntax)),
            "method_definition" => {
                let name = key(field("name")).unwrap_or_default();
                self.node(Kind::Named(name), syntax, |b| b.function_literal(syntax));
            }
            "arrow_function" | "function_expression" | "generator_function" | "function_declaration" => {
                self.function_literal(syntax);
            }
            "class" | "class_declaration" => self.class(syntax, None),
            "jsx_element" | "jsx_self_closing_element" => self.element(syntax),
            "regex" | "meta_property" => self.leaf(Kind::Unknown, syntax),
            _ => self.wrap(Kind::Unknown, syntax),
        }
    }

    fn member(&mut self, syntax: Syntax) {
        let (object, name) = (syntax.first(), syntax.last().map(Syntax::name).unwrap_or_default());
        if name == "exports" && object.is_some_and(|object| object.text() == "module") {
            return self.leaf(Kind::Exports, syntax);
        }
        self.mark_optional(syntax.has("optional_chain"));
        self.slots(Kind::Member(name), syntax, [object]);
    }

    fn call(&mut self, syntax: Syntax) {
        let callee = syntax.field("function");
        if callee.is_some_and(|callee| matches!(callee.text(), "require" | "import"))
            && let Some(source) = syntax.inside("arguments").next().filter(|first| first.kind() == "string")
        {
            return self.imported(source, None, syntax);
        }
        match callee.map(|callee| (callee.kind(), callee)) {
            Some(("identifier", keyword)) if keyword.text() == "await" => self.slot(syntax.inside("arguments").last()),
            Some(("await_expression", prefix)) => self.call_of(prefix.first(), syntax),
            // The TypeScript grammar reads `!f<T>(x)` as `(!f)<T>(x)`.
            Some(("unary_expression", prefix)) => {
                self.node(Kind::Unary(Op::of(prefix.token())), syntax, |b| b.call_of(prefix.first(), syntax));
            }
            _ => self.call_of(callee, syntax),
        }
    }

    fn call_of(&mut self, callee: Option<Syntax>, syntax: Syntax) {
        self.mark_optional(syntax.has("?.") || syntax.has("optional_chain"));
        self.node_at(Kind::Call, callee.unwrap_or(syntax).span().to(syntax.span()), |b| {
            b.slot(callee);
            b.lower_all(
                syntax.inside("arguments").chain(syntax.fields("arguments").filter(|a| a.kind() != "arguments")),
            );
        });
    }

    fn element(&mut self, syntax: Syntax) {
        let tag = syntax.field("open_tag").unwrap_or(syntax);
        let is_code = |part: &Syntax| !matches!(part.kind(), "string" | "jsx_text" | "html_character_reference");
        self.node(Kind::Element, syntax, |b| {
            // A lower-case tag is an HTML element, whatever variables are in scope.
            b.slot(
                tag.field("name").filter(|name| name.first().is_some() || !name.text().starts_with(char::is_lowercase)),
            );
            for attribute in tag.fields("attribute") {
                match (attribute.kind(), attribute.first(), attribute.operands().nth(1).filter(is_code)) {
                    ("jsx_attribute", Some(name), Some(value)) => {
                        b.slots(Kind::Named(name.name()), attribute, [Some(value)])
                    }
                    ("jsx_attribute", ..) => {}
                    _ => b.lower(attribute),
                }
            }
            if syntax.kind() == "jsx_element" {
                let is_tag = |part: &Syntax| matches!(part.kind(), "jsx_opening_element" | "jsx_closing_element");
                b.lower_all(syntax.children().filter(|part| is_code(part) && !is_tag(part)));
            }
        });
    }
}

/// The grammars read `await f<T>(x).y` as `(await f)<T>(x).y`, and `await (x).y` as a call of a function `await`.
fn starts_with_misread_await(syntax: Syntax) -> bool {
    let is_link = |it: &Syntax| matches!(it.kind(), "call_expression" | "member_expression" | "subscript_expression");
    let chain = std::iter::successors(Some(syntax), |link| link.first()).take_while(is_link);
    let is_await = |callee: Syntax| callee.kind() == "await_expression" || callee.text() == "await";
    syntax.text().starts_with("await") && chain.last().and_then(|call| call.field("function")).is_some_and(is_await)
}

/// The name that a property key or string spells, unless it is computed.
pub(super) fn key(syntax: Option<Syntax>) -> Option<Name> {
    let syntax = syntax?;
    match (syntax.kind(), syntax.text()) {
        ("computed_property_name", _) => None,
        ("string", text) => match literal::quoted(text) {
            Kind::Text(name) => Some(name),
            _ => None,
        },
        _ => Some(syntax.name()),
    }
}
