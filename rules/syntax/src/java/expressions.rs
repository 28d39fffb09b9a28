//! Expressions, calls and lambdas.

use super::Java;
use crate::builder::{Builder, Header};
use crate::concrete::Syntax;
use crate::{ClassRole, FunctionRole, Kind, Name, Op, VariableRole, literal};

impl Builder<Java> {
    pub(super) fn expression(&mut self, syntax: Syntax) {
        let field = |name| syntax.field(name);
        match syntax.kind() {
            "identifier" => self.mention(syntax),
            "method_invocation" => self.node(Kind::Call, syntax, |b| {
                let name = field("name").unwrap_or(syntax);
                match field("object") {
                    Some(object) => {
                        _ = b.node_at(Kind::Member(name.name()), syntax.span().to(name.span()), |b| b.lower(object))
                    }
                    // Methods have a namespace of their own, so no local can shadow one.
                    None => b.leaf(Kind::Name(name.name()), name),
                }
                b.lower_all(syntax.inside("argument_list"));
            }),
            "field_access" => match field("field").unwrap_or(syntax) {
                this if this.kind() == "this" => self.leaf(Kind::This(field("object").map(Syntax::name)), syntax),
                name => self.slots(Kind::Member(name.name()), syntax, [field("object")]),
            },
            "object_creation_expression" if syntax.has("class_body") => self.class(syntax, ClassRole::Anonymous),
            "object_creation_expression" => self.node(Kind::New, syntax, |b| {
                b.written_type(field("type").unwrap_or(syntax));
                b.lower_all(syntax.inside("argument_list"));
            }),
            "explicit_constructor_invocation" => self.node(Kind::Call, syntax, |b| {
                b.slot(field("constructor"));
                b.lower_all(syntax.inside("argument_list"));
            }),
            "string_literal" | "character_literal" => self.leaf(literal::quoted(syntax.text()), syntax),
            "decimal_integer_literal"
            | "hex_integer_literal"
            | "binary_integer_literal"
            | "decimal_floating_point_literal" => {
                self.leaf(literal::number(syntax.text()), syntax);
            }
            "true" | "false" => self.leaf(Kind::Bool(syntax.kind() == "true"), syntax),
            "null_literal" => self.leaf(Kind::Null, syntax),
            "this" => self.leaf(Kind::This(None), syntax),
            "super" => self.leaf(Kind::Super, syntax),
            "parenthesized_expression" => self.slot(syntax.first()),
            "lambda_expression" => self.lambda(syntax),
            "method_reference" => {
                let name = syntax.operands().skip(1).last().map_or(Name::from("new"), Syntax::name);
                self.slots(Kind::Reference(name), syntax, [syntax.first()]);
            }
            "class_literal" => self.slots(Kind::Reference(Name::from("class")), syntax, [syntax.first()]),
            "type_identifier" => self.leaf(Kind::Name(syntax.name()), syntax),
            "assignment_expression" => {
                self.slots(Kind::Assign(Op::of_assignment(syntax.token())), syntax, [field("left"), field("right")]);
            }
            "update_expression" => self.step(syntax),
            "binary_expression" => {
                self.slots(Kind::Binary(Op::of(syntax.token())), syntax, [field("left"), field("right")]);
            }
            "unary_expression" => self.slots(Kind::Unary(Op::of(syntax.token())), syntax, [field("operand")]),
            "array_access" => self.slots(Kind::Index, syntax, [field("array"), field("index")]),
            "array_initializer" | "element_value_array_initializer" => self.wrap(Kind::List, syntax),
            "element_value_pair" => {
                self.slots(Kind::Named(field("key").map(Syntax::name).unwrap_or_default()), syntax, [field("value")]);
            }
            "annotation" | "marker_annotation" => self.annotation(syntax),
            "cast_expression" => self.node(Kind::Cast, syntax, |b| {
                b.slot(field("value"));
                field("type").inspect(|&target| b.written_type(target));
            }),
            "instanceof_expression" => self.node(Kind::Is, syntax, |b| {
                b.slot(field("left"));
                field("right").inspect(|&target| b.written_type(target));
                if field("name").is_some() {
                    b.local(syntax, syntax, VariableRole::Local, |_| {});
                }
            }),
            _ => self.wrap(Kind::Unknown, syntax),
        }
    }

    fn lambda(&mut self, syntax: Syntax) {
        self.function(Header::new(syntax, None).function(FunctionRole::Lambda), syntax, |b| {
            match syntax.field("parameters") {
                Some(only) if only.kind() == "identifier" => b.parameter(only),
                list => list.into_iter().flat_map(Syntax::operands).for_each(|parameter| b.parameter(parameter)),
            }
            let Some(body) = syntax.field("body") else { return };
            b.node(Kind::Block, body, |b| match body.kind() {
                "block" => b.statements(body.children()),
                _ => b.slots(Kind::Return, body, [Some(body)]),
            });
        });
    }
}
