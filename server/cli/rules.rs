//! `runorder rules`.

use anyhow::{Result, bail};
use runorder_lints::RULES;

pub fn describe(id: Option<&str>) -> Result<String> {
    let Some(id) = id else {
        let width = RULES.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
        let rows = RULES
            .iter()
            .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.to_string(), rule.summary()));
        return Ok(rows.collect());
    };
    match RULES.iter().min_by_key(|rule| strsim::levenshtein(rule.id, id)) {
        Some(rule) if rule.id == id => Ok(format!("# {id} ({})\n\n{}", rule.severity, rule.docs)),
        nearest => bail!("there is no rule `{id}`; the nearest is `{}`", nearest.map_or("", |rule| rule.id)),
    }
}
