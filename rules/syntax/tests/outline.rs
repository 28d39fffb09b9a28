use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runorder_syntax::{FileId, Language, outline};

fn lowered(language: Language, text: &str) -> String {
    let outline = outline(text, language).unwrap();
    let statements = outline.root(FileId(0)).body().unwrap().children();
    statements.map(|statement| format!("{statement:?}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn await_applies_to_the_whole_chain_where_the_grammars_misread_it() {
    assert_eq!(lowered(Language::TypeScript, "await f<T>(1).g"), "(Await (.g (Call f 1)))");
    assert_eq!(lowered(Language::JavaScript, "await (await f()).g()"), "(Await (Call (.g (Await (Call f)))))");
    assert_eq!(lowered(Language::TypeScript, "(await f)(1)"), "(Call (Await f) 1)");
}

#[test]
fn both_module_systems_lower_alike() {
    let expected = "(Local:b (.a Import:x)) (Assign(None) (.c Exports) $b)";
    assert_eq!(lowered(Language::JavaScript, "import { a as b } from 'x'; export { b as c };"), expected);
    assert_eq!(lowered(Language::JavaScript, "const b = require('x').a; module.exports.c = b;"), expected);
}

#[test]
fn javascript_hoists_names_and_kotlin_does_not() {
    assert_eq!(lowered(Language::JavaScript, "a; { var a; let b; } b"), "$a (Block Local:a Local:b) b");
    assert_eq!(lowered(Language::Kotlin, "fun f() { val a = a; a }"), "(Plain:f (Block (Local:a a) $a))");
}

#[test]
fn a_branch_has_one_shape_in_every_language() {
    let branch = "(If (Unary(Not) a) (Call (.c b) 1000) _)";
    assert_eq!(lowered(Language::JavaScript, "if (!a) b.c(1_000)"), branch);
    assert!(lowered(Language::Kotlin, "fun f() { if (!a) b.c(1_000L) }").contains(branch));
    assert!(lowered(Language::Java, "class A { void f() { if (!a) b.c(0x3E8); } }").contains(branch));
}

const TOKENS: &[&str] = &[
    "class A",
    "fun f",
    "function f",
    "void f",
    "val a",
    "const a",
    "import a",
    "export",
    "await",
    "if",
    "else",
    "for",
    "while",
    "try",
    "catch",
    "when",
    "switch",
    "case",
    "return",
    "new",
    "object",
    "get",
    "by",
    "in",
    "of",
    "a",
    "1",
    "é",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    ".",
    "?.",
    "::",
    ",",
    ";",
    ":",
    "=",
    "=>",
    "->",
    "...",
    "@",
    "\"",
    "`",
    "${",
    "//",
    "/*",
    "\n",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn any_text_lowers_to_a_sound_tree(tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..40)) {
        let text = tokens.join(" ");
        for language in [Language::JavaScript, Language::TypeScript, Language::Tsx, Language::Kotlin, Language::Java] {
            let outline = outline(&text, language).unwrap();
            for node in outline.root(FileId(0)).subtree() {
                prop_assert!(text.get(node.span().range()).is_some(), "{language:?}: {node:?} lies outside the text");
                prop_assert!(node.children().all(|child| child.parent() == Some(node) && node.contains(child)));
                prop_assert!(node.binding().is_none_or(|it| it.is_variable() || it.is_function() || it.is_class()));
            }
        }
    }
}
