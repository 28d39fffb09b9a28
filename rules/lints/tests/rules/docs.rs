use runorder_lints::RULES;

use crate::testing::{findings, parse};

#[test]
fn each_bad_example_draws_its_rule_and_each_good_one_draws_nothing() {
    for rule in RULES {
        for (heading, expected) in [("## Bad", vec![rule.id]), ("## Good", vec![])] {
            let block = rule.docs.split_once(heading).and_then(|(_, rest)| rest.split("```").nth(1)).expect(rule.id);
            let (language, code) = block.split_once('\n').unwrap();
            let extension = if language == "kotlin" { "kt" } else { language };
            let found = findings(&parse(&format!("//- Example.{extension}\n{code}")));
            assert_eq!(found.iter().map(|it| it.rule.id).collect::<Vec<_>>(), expected, "{} {heading}", rule.id);
        }
    }
}
