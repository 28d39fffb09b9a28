//! Folds an expression to a constant, in any of the languages.

use std::fmt;

use runorder_syntax::{Kind, Name, Node, Op};

/// Bounds the work on definitions that refer to each other.
const MAX_STEPS: u32 = 400;
const MAX_TEXT_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Number(f64),
    Text(Name),
    Bool(bool),
    Null,
}

impl Constant {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn text(self) -> Option<&'static str> {
        if let Self::Text(text) = self { Some(text.as_str()) } else { None }
    }

    pub fn is_truthy(self) -> bool {
        match self {
            Self::Number(number) => number != 0.0 && !number.is_nan(),
            Self::Text(text) => !text.is_empty(),
            Self::Bool(holds) => holds,
            Self::Null => false,
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Bool(holds) => holds.fmt(f),
            Self::Null => f.write_str("null"),
        }
    }
}

/// What a name or call stands for.
pub enum Meaning<'a> {
    Is(Constant),
    SameAs(Node<'a>),
    /// A number times a factor, as in `Duration.ofSeconds(n)`.
    Scaled(Node<'a>, f64),
}

/// Explains the nodes that are neither literals nor operators.
pub type Lookup<'l, 'a> = &'l dyn Fn(Node<'a>) -> Option<Meaning<'a>>;

pub fn fold<'a>(node: Node<'a>, lookup: Lookup<'_, 'a>) -> Option<Constant> {
    Folder { lookup, steps: 0 }.fold(node)
}

struct Folder<'l, 'a> {
    lookup: Lookup<'l, 'a>,
    steps: u32,
}

impl<'a> Folder<'_, 'a> {
    fn fold(&mut self, node: Node<'a>) -> Option<Constant> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return None;
        }
        match node.kind() {
            Kind::Number(number) => Some(Constant::Number(number)),
            Kind::Text(text) => Some(Constant::Text(text)),
            Kind::Bool(holds) => Some(Constant::Bool(holds)),
            Kind::Null => Some(Constant::Null),
            Kind::Cast | Kind::Unary(Op::Add) => self.child(node, 0),
            Kind::Unary(Op::Not) => Some(Constant::Bool(!self.child(node, 0)?.is_truthy())),
            Kind::Unary(Op::Subtract) => Some(Constant::Number(-self.child(node, 0)?.number()?)),
            Kind::Binary(op) => self.binary(op, node),
            Kind::Template => concatenate(node.children().map(|part| self.fold(part))),
            Kind::If => {
                let holds = self.child(node, 0)?.is_truthy();
                self.child(node, if holds { 1 } else { 2 })
            }
            Kind::Case => self.matches(node),
            _ => match (self.lookup)(node)? {
                Meaning::Is(constant) => Some(constant),
                Meaning::SameAs(other) => self.fold(other),
                Meaning::Scaled(other, factor) => Some(Constant::Number(self.fold(other)?.number()? * factor)),
            },
        }
    }

    fn child(&mut self, node: Node<'a>, position: usize) -> Option<Constant> {
        self.fold(node.child(position)?)
    }

    fn binary(&mut self, op: Op, node: Node<'a>) -> Option<Constant> {
        let left = self.child(node, 0);
        if let Op::And | Op::Or = op {
            // One side can settle a condition while the other is unknown.
            let settles = |side: &Constant| side.is_truthy() == (op == Op::Or);
            return left.filter(settles).or_else(|| {
                let right = self.child(node, 1)?;
                let is_condition = matches!(right, Constant::Bool(_));
                (left.is_some() || is_condition && settles(&right)).then_some(right)
            });
        }
        let left = left?;
        if op == Op::Coalesce && left != Constant::Null {
            return Some(left);
        }
        let right = self.child(node, 1)?;
        match (op, left, right) {
            (Op::Coalesce, ..) => Some(right),
            (Op::Equal | Op::NotEqual, ..) => Some(Constant::Bool((left == right) == (op == Op::Equal))),
            (_, Constant::Number(a), Constant::Number(b)) => arithmetic(op, a, b, node.outline().language.is_jvm()),
            (Op::Add, Constant::Text(_), _) | (Op::Add, _, Constant::Text(_)) => concatenate([Some(left), Some(right)]),
            _ => None,
        }
    }

    /// Whether a case's tests match the subject of its switch.
    fn matches(&mut self, case: Node<'a>) -> Option<Constant> {
        let subject = self.child(case.parent()?, 0)?;
        let tests: Option<Vec<_>> = case.child(0)?.children().map(|test| self.fold(test)).collect();
        tests.filter(|tests| !tests.is_empty()).map(|tests| Constant::Bool(tests.contains(&subject)))
    }
}

fn arithmetic(op: Op, a: f64, b: f64, has_integers: bool) -> Option<Constant> {
    Some(match op {
        Op::Add => Constant::Number(a + b),
        Op::Subtract => Constant::Number(a - b),
        Op::Multiply => Constant::Number(a * b),
        Op::Divide if has_integers && a.fract() == 0.0 && b.fract() == 0.0 => Constant::Number((a / b).trunc()),
        Op::Divide => Constant::Number(a / b),
        Op::Remainder => Constant::Number(a % b),
        Op::Less => Constant::Bool(a < b),
        Op::LessOrEqual => Constant::Bool(a <= b),
        Op::Greater => Constant::Bool(a > b),
        Op::GreaterOrEqual => Constant::Bool(a >= b),
        _ => return None,
    })
}

fn concatenate(parts: impl IntoIterator<Item = Option<Constant>>) -> Option<Constant> {
    let text: String = parts.into_iter().map(|part| Some(part?.to_string())).collect::<Option<_>>()?;
    (text.len() <= MAX_TEXT_BYTES).then(|| Constant::Text(Name::from(&text)))
}
