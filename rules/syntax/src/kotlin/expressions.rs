//! Expressions, calls and lambdas.

use super::{Kotlin, statements};
use crate::builder::{Builder, Header, Visible};
use crate::concrete::Syntax;
use crate::{ClassRole, Flags, FunctionRole, Kind, Name, Op, VariableRole, literal};

impl Builder<Kotlin> {
    pub(super) fn expression(&mut self, syntax: Syntax) {
        let (first, second) = (syntax.first(), syntax.operands().nth(1));
        match syntax.kind() {
            "simple_identifier" | "type_identifier" | "interpolated_identifier" => self.mention(syntax),
            "call_expression" => self.call(syntax),
            "navigation_expression" | "indexing_expression" | "directly_assignable_expression" => {
                self.access(&syntax.operands().collect::<Vec<_>>(), syntax.kind() == "directly_assignable_expression");
            }
            "value_argument" => match first.filter(|_| syntax.has("=")) {
                Some(name) => self.slots(Kind::Named(name.name()), syntax, [syntax.after("=")]),
                None => self.slot(syntax.last()),
            },
            "lambda_literal" => self.lambda(syntax, Flags::empty()),
            "anonymous_function" => self.named_function(syntax, FunctionRole::Lambda),
            "object_literal" => self.class(syntax, ClassRole::Anonymous),
            "string_literal" => self.string(syntax),
            "string_content" => self.leaf(literal::text(syntax.text()), syntax),
            "character_literal" => self.leaf(literal::quoted(syntax.text()), syntax),
            "integer_literal" | "long_literal" | "real_literal" | "hex_literal" | "bin_literal"
            | "unsigned_literal" => {
                self.leaf(literal::number(syntax.text()), syntax);
            }
            "boolean_literal" => self.leaf(Kind::Bool(syntax.text() == "true"), syntax),
            "null_literal" => self.leaf(Kind::Null, syntax),
            "this_expression" => self.leaf(Kind::This(first.map(Syntax::name)), syntax),
            "super_expression" => self.leaf(Kind::Super, syntax),
            "parenthesized_expression" | "interpolated_expression" => self.slot(first),
            "callable_reference" => {
                let name = syntax.find("simple_identifier").map_or(Name::from("class"), Syntax::name);
                self.slots(Kind::Reference(name), syntax, [syntax.find("type_identifier")]);
            }
            "assignment" => self.slots(Kind::Assign(Op::of_assignment(syntax.token())), syntax, [first, second]),
            "prefix_expression" | "postfix_expression" => match syntax.token() {
                "++" | "--" => self.step(syntax),
                // `!!`, a label or an annotation.
                "!!" | "" => self.slot(syntax.last()),
                token => self.slots(Kind::Unary(Op::of(token)), syntax, [first]),
            },
            "additive_expression"
            | "multiplicative_expression"
            | "comparison_expression"
            | "equality_expression"
            | "conjunction_expression"
            | "disjunction_expression"
            | "elvis_expression"
            | "range_expression" => self.slots(Kind::Binary(Op::of(syntax.token())), syntax, [first, second]),
            "infix_expression" => self.node(Kind::Call, syntax, |b| {
                let name = second.unwrap_or(syntax);
                b.node_at(Kind::Member(name.name()), syntax.span().to(name.span()), |b| b.slot(first));
                b.slot(syntax.operands().nth(2));
            }),
            "as_expression" => self.node(Kind::Cast, syntax, |b| {
                b.slot(first);
                b.types_in(syntax);
            }),
            "check_expression" if !syntax.has("in") => self.type_test(syntax, first),
            "type_test" => self.type_test(syntax, None),
            "spread_expression" => self.wrap(Kind::Spread, syntax),
            "collection_literal" => self.wrap(Kind::List, syntax),
            "user_type" | "modifiers" | "annotation" | "label" => self.leaf(Kind::Unknown, syntax),
            _ => self.wrap(Kind::Unknown, syntax),
        }
    }

    /// An expression followed by `.name`, `::name` and `[key]` suffixes.
    fn access(&mut self, parts: &[Syntax], is_target: bool) {
        let [object @ .., suffix] = parts else { return self.absent() };
        let Some(start) = object.first() else { return self.lower(*suffix) };
        let name = suffix.find("simple_identifier").map_or(Name::from("class"), Syntax::name);
        let kind = match suffix.kind() {
            "navigation_suffix" if suffix.has("::") => Kind::Reference(name),
            "navigation_suffix" => Kind::Member(name),
            "indexing_suffix" if is_target => Kind::Index,
            "indexing_suffix" => return self.get(object, *suffix),
            "call_suffix" => Kind::Call,
            _ => return self.access(object, is_target),
        };
        self.mark_optional(suffix.has("?."));
        self.node_at(kind, start.span().to(suffix.span()), |b| {
            b.access(object, false);
            match kind {
                Kind::Index => b.lower_all(suffix.operands()),
                Kind::Call => b.call_suffix(*suffix),
                _ => {}
            }
        });
    }

    /// `a[key]` is `a.get(key)`.
    fn get(&mut self, object: &[Syntax], keys: Syntax) {
        let span = object[0].span().to(keys.span());
        self.node_at(Kind::Call, span, |b| {
            b.node_at(Kind::Member(Name::from("get")), span, |b| b.access(object, false));
            b.lower_all(keys.operands());
        });
    }

    fn call(&mut self, syntax: Syntax) {
        let (callee, suffix) = (syntax.first(), syntax.find("call_suffix"));
        let has_only_lambda = suffix.is_some_and(|suffix| !suffix.has("value_arguments"));
        let lambda = suffix.and_then(trailing_lambda);
        if let (Some("suspend"), true, Some(lambda)) = (callee.map(Syntax::text), has_only_lambda, lambda) {
            return self.lambda(lambda, Flags::ASYNC);
        }
        // The grammar may read `f(x) { … }` as a call of `f(x)`.
        let inner = callee.filter(|callee| has_only_lambda && callee.kind() == "call_expression");
        self.node(Kind::Call, syntax, |b| {
            b.slot(inner.map_or(callee, Syntax::first));
            inner.and_then(|inner| inner.find("call_suffix")).into_iter().chain(suffix).for_each(|s| b.call_suffix(s));
        });
    }

    fn call_suffix(&mut self, suffix: Syntax) {
        suffix.find("type_arguments").inspect(|&arguments| self.type_arguments(arguments));
        self.lower_all(suffix.inside("value_arguments"));
        trailing_lambda(suffix).inspect(|&lambda| self.lambda(lambda, Flags::TRAILING));
    }

    fn lambda(&mut self, syntax: Syntax, flags: Flags) {
        self.function(Header::new(syntax, None).with(flags).function(FunctionRole::Lambda), syntax, |b| {
            let unnamed = |b: &mut Self, name, at| {
                b.variable(Header::implicit(at, name), VariableRole::Parameter, Visible::After, at, |_| {});
            };
            if !syntax.has("->") {
                unnamed(b, "it", syntax);
            }
            for parameter in syntax.inside("lambda_parameters") {
                match parameter.kind() {
                    "variable_declaration" => b.parameter(parameter, None, None),
                    "multi_variable_declaration" => unnamed(b, "", parameter),
                    _ => {}
                }
            }
            b.node(Kind::Block, syntax, |b| {
                let destructured = syntax.inside("lambda_parameters").flat_map(|part| part.all("variable_declaration"));
                destructured.for_each(|part| b.local(part, part, |_| {}));
                let mut statements = statements(syntax).peekable();
                while let Some(statement) = statements.next() {
                    match statements.peek() {
                        None if is_expression(statement) => b.slots(Kind::Return, statement, [Some(statement)]),
                        _ => b.lower(statement),
                    }
                }
            });
        });
    }

    fn string(&mut self, syntax: Syntax) {
        let mut parts = syntax.children().filter(|part| !part.kind().starts_with("interpolation_"));
        match (parts.clone().count(), parts.clone().all(|part| part.kind() == "string_content")) {
            (0 | 1, true) => self.leaf(literal::text(parts.next().map_or("", Syntax::text)), syntax),
            _ => self.node(Kind::Template, syntax, |b| b.lower_all(parts)),
        }
    }

    fn type_test(&mut self, syntax: Syntax, value: Option<Syntax>) {
        let test = |b: &mut Self| {
            b.node(Kind::Is, syntax, |b| {
                b.slot(value);
                b.types_in(syntax);
            });
        };
        if syntax.token().starts_with('!') { self.node(Kind::Unary(Op::Not), syntax, test) } else { test(self) }
    }
}

fn trailing_lambda(suffix: Syntax) -> Option<Syntax> {
    suffix.find("annotated_lambda")?.find("lambda_literal")
}

fn is_expression(statement: Syntax) -> bool {
    let kind = statement.kind();
    !(kind.ends_with("_statement")
        || kind.ends_with("_declaration")
        || matches!(kind, "assignment" | "jump_expression"))
}
