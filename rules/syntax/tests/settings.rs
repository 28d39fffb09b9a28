use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runorder_syntax::settings::{Document, properties, yaml};

fn flat(documents: Vec<Document>) -> Vec<Vec<String>> {
    documents
        .into_iter()
        .map(|document| document.into_iter().map(|it| format!("{}={}", it.key, it.value)).collect())
        .collect()
}

#[test]
fn properties_have_three_separators_continuations_and_documents() {
    let text = "# a comment\r\na=1\r\n  b : 2 # kept\nc 3\nd\\:e=\\u00e9\nf=one, \\\n    two\n#---\ng\n";
    assert_eq!(flat(properties(text)), [vec!["a=1", "b=2 # kept", "c=3", "d:e=é", "f=one, two"], vec!["g="]]);
}

#[test]
fn yaml_is_flattened_with_lists_aliases_and_build_tokens() {
    let text = "base: &base {size: 2}\npool:\n  <<: *base\n  names: [a, b]\n---\nversion: @v@\nfile: \"\\${dir}\"\n";
    let expected =
        [vec!["base.size=2", "pool.size=2", "pool.names[0]=a", "pool.names[1]=b"], vec!["version=_v@", "file=${dir}"]];
    assert_eq!(flat(yaml(text).unwrap()), expected);
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String = (1..30).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1)).collect();
    assert_eq!(yaml(&format!("l0: &l0 a\n{levels}")).unwrap_err(), "it has over 50000 settings");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn both_formats_find_what_was_written_where_it_was_written(
        pairs in prop::collection::btree_map("[a-z한]{1,4}(\\.[a-z]{1,4}){0,2}", "[a-z0-9é😀]{1,6}", 1..6),
        newline in "\r?\n",
    ) {
        let text: String = pairs.iter().map(|(key, value)| format!("{key}: {value}{newline}")).collect();
        for document in [properties(&text).remove(0), yaml(&text).unwrap().remove(0)] {
            prop_assert_eq!(document.len(), pairs.len());
            for (setting, (key, value)) in document.iter().zip(&pairs) {
                prop_assert_eq!((&setting.key, &setting.value), (key, value));
                prop_assert_eq!((&text[setting.key_span.range()], &text[setting.value_span.range()]), (key.as_str(), value.as_str()));
            }
        }
    }

    #[test]
    fn any_text_gives_spans_inside_it(text in "[a é\\\\:=#@&*\\[\\]{}\"\n-]{0,40}") {
        for setting in properties(&text).into_iter().chain(yaml(&text).unwrap_or_default()).flatten() {
            prop_assert!(text.get(setting.key_span.range()).is_some() && text.get(setting.value_span.range()).is_some());
        }
    }
}
