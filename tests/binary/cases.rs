//! The small projects in `fixtures/lint`, whose lines are marked `flag RULE` or `clean RULE`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use runorder_lints::RULES;

use crate::project::{Project, fixture};

#[test]
fn each_case_has_exactly_its_flagged_findings() {
    let families = fs::read_dir(fixture("lint")).unwrap().map(|family| family.unwrap().path());
    let cases: Vec<_> =
        families.flat_map(|family| fs::read_dir(family).unwrap()).map(|case| case.unwrap().path()).collect();
    assert!(!cases.is_empty());
    cases.iter().for_each(|case| check(case));
}

fn check(case: &Path) {
    let project = Project::with(&[]);
    let (mut named, mut expected) = (BTreeSet::new(), BTreeSet::new());
    for file in ignore::Walk::new(case).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        let (path, text) = (file.strip_prefix(case).unwrap(), fs::read_to_string(&file).unwrap());
        let mut unmarked = String::new();
        for (position, line) in text.lines().enumerate() {
            let line = line.replace("#! ", "//! ");
            let mut parts = line.split("//! ");
            unmarked.extend([parts.next().unwrap().trim_end(), "\n"]);
            for (verdict, rule) in parts.map(|mark| mark.trim().split_once(' ').unwrap()) {
                let Some(rule) = RULES.iter().find(|it| it.id == rule) else { continue };
                named.insert(rule.id);
                let path = path.to_str().unwrap().replace('\\', "/");
                expected.extend((verdict == "flag").then(|| format!("{path}:{} {}", position + 1, rule.id)));
            }
        }
        project.write(path, unmarked);
    }
    let report = project.json(&[]);
    let findings =
        report["findings"].as_array().unwrap().iter().filter(|it| named.contains(it["rule"].as_str().unwrap()));
    let found =
        findings.map(|it| format!("{}:{} {}", it["path"].as_str().unwrap(), it["line"], it["rule"].as_str().unwrap()));
    assert_eq!(found.collect::<BTreeSet<_>>(), expected, "{}", case.display());
}
