//! The values of number and string literals.

use crate::{Kind, Name};

/// Names are never freed, and no rule reads longer text.
const MAX_TEXT_BYTES: usize = 256;

pub(crate) fn number(source: &str) -> Kind {
    let digits = source.replace('_', "").to_ascii_lowercase();
    let digits = digits.trim_end_matches(['l', 'u', 'n']);
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| value as f64);
    let value = match digits.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0o", digits)) => whole(digits, 8),
        Some(("0b", digits)) => whole(digits, 2),
        _ => digits.trim_end_matches(['f', 'd']).parse().ok(),
    };
    value.map_or(Kind::Unknown, Kind::Number)
}

/// The text between a literal's quotes, with its escapes still in.
pub(crate) fn text(source: &str) -> Kind {
    if source.len() > MAX_TEXT_BYTES {
        Kind::Unknown
    } else if source.contains('\\') {
        Kind::Text(Name::from(&unescape(source)))
    } else {
        Kind::Text(Name::from(source))
    }
}

/// A literal with one quote at each end.
pub(crate) fn quoted(source: &str) -> Kind {
    source.get(1..source.len().saturating_sub(1)).map_or(Kind::Unknown, text)
}

/// The escapes that the three languages and `.properties` files share.
pub(crate) fn unescape(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    let mut chars = source.chars();
    while let Some(next) = chars.next() {
        text.extend(if next != '\\' {
            Some(next)
        } else {
            match chars.next() {
                Some('n') => Some('\n'),
                Some('r') => Some('\r'),
                Some('t') => Some('\t'),
                Some('u') => {
                    let code = u32::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16);
                    Some(code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
                }
                other => other,
            }
        });
    }
    text
}
