//! How sure it is that one thing happens before another.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grade {
    /// Follows from program order and queue rules.
    Guaranteed,
    /// Holds unless something stalls for about this long.
    Timed { margin_ms: f64 },
    /// Either order happens.
    Race,
}

/// A claim about two steps, if both run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    /// Whether the first of the two is due first. In a race that says little.
    pub is_as_given: bool,
    pub grade: Grade,
    pub reason: &'static str,
}

impl Order {
    pub(crate) fn reversed(self) -> Self {
        Self { is_as_given: !self.is_as_given, ..self }
    }
}

/// Milliseconds in the largest unit that keeps them readable.
pub fn duration(ms: f64) -> String {
    let units = [(86_400e3, "d"), (3600e3, "h"), (60e3, "min"), (1e3, "s")];
    let fits = |&(size, _): &(f64, &str)| ms >= size && (size == 1e3 || ms % size == 0.0);
    let (size, unit) = units.into_iter().find(fits).unwrap_or((1.0, "ms"));
    format!("{} {unit}", (ms / size * 1e3).round() / 1e3)
}
