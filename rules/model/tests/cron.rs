use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runorder_model::spring::Cron;

#[test]
fn gaps_and_rejections_are_those_of_spring() {
    for line in include_str!("../../../fixtures/cron.tsv").lines().skip(1) {
        let (expression, expected) = line.split_once('\t').unwrap();
        let gap = Cron::parse(expression)
            .map(|cron| cron.shortest_gap_ms().map_or("never".into(), |ms| (ms / 1e3).to_string()));
        assert_eq!(gap.as_deref().unwrap_or("invalid"), expected, "{expression}");
    }
}

#[test]
fn the_lead_crosses_midnight_and_minds_the_days() {
    let lead = |from, to| Cron::parse(from).unwrap().least_lead_ms(&Cron::parse(to).unwrap());
    assert_eq!(lead("0 58 23 * * MON", "0 1 0 * * TUE"), Some(180e3));
    assert_eq!(lead("0 58 23 * * MON", "0 1 0 * * THU"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn the_lead_between_daily_tasks_is_the_difference_of_their_times(from in 0..1440_u32, to in 0..1440_u32) {
        let daily = |minute: u32| Cron::parse(&format!("0 {} {} * * *", minute % 60, minute / 60)).unwrap();
        prop_assert_eq!(daily(from).least_lead_ms(&daily(to)), Some(f64::from((to + 1440 - from) % 1440) * 60e3));
    }

    #[test]
    fn whatever_parses_has_a_positive_gap(fields in prop::collection::vec("[*?1-7LW#/,é-]{1,2}|\\*|\\*", 6)) {
        prop_assert!(Cron::parse(&fields.join(" ")).and_then(|cron| cron.shortest_gap_ms()).is_none_or(|gap| gap >= 1e3));
    }
}
