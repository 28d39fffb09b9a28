//! Durations as Spring reads them, in milliseconds.

const UNITS: [(&str, f64); 7] =
    [("d", 86_400e3), ("h", 3600e3), ("m", 60e3), ("s", 1e3), ("ms", 1.0), ("us", 1e-3), ("ns", 1e-6)];

/// A whole number of `unit`, or ISO-8601. With `has_suffixes`, also `30s` and `1h30m`.
pub(super) fn parse(text: &str, unit: f64, has_suffixes: bool) -> Option<f64> {
    let text = text.trim();
    if let Ok(number) = text.parse::<i64>() {
        return Some(number as f64 * unit);
    }
    let upper = text.to_ascii_uppercase();
    match upper.strip_prefix('P') {
        Some(iso) => {
            let (date, time) = iso.split_once('T').map_or((iso, None), |(date, time)| (date, Some(time)));
            let days = if date.is_empty() && time.is_some() {
                Some(0.0)
            } else {
                sum(&date.to_ascii_lowercase(), &UNITS[..1], false)
            };
            Some(days? + time.map_or(Some(0.0), |time| sum(&time.to_ascii_lowercase(), &UNITS[1..4], true))?)
        }
        None => sum(text, &UNITS, false).filter(|_| has_suffixes),
    }
}

/// Numbers with units, which must come in the order of `units`.
fn sum(mut text: &str, mut units: &[(&str, f64)], allows_fraction: bool) -> Option<f64> {
    let mut total = None;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.')?);
        let (unit, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let position = units.iter().position(|(name, _)| *name == unit)?;
        if number.contains('.') && !(allows_fraction && unit == "s") {
            return None;
        }
        *total.get_or_insert(0.0) += number.parse::<f64>().ok()? * units[position].1;
        (text, units) = (rest.trim_start(), &units[position + 1..]);
    }
    total
}
