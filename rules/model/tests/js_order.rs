//! The structural order of random programs, against itself and against Node.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runorder_model::js::Run;
use runorder_model::{Grade, Order};
use runorder_project::{File, Files, Project};

const PRELUDE: &str = "const fs = require('fs'); const { setTimeout: sleep } = require('timers/promises');
const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const yes = eval('true'), fail = eval('() => { throw 0 }'), opaque = eval('() => sleep(8)');
process.pending = opaque();\n";

/// Code whose moment is easy to take for surer than it is. The model cannot see into `yes`, `fail` and `opaque`.
const UNSURE_FORMS: &[&str] = &[
    "Promise.resolve().then(() => opaque()).then(() => { BODY });",
    "(async () => { if (yes) return; await sleep(1); })().then(() => { BODY });",
    "(() => { if (yes) return Promise.resolve(); return sleep(1); })().then(() => { BODY });",
    "(async () => Promise.resolve())().then(() => { BODY });",
    "(async () => process.pending)().then(() => { BODY });",
    "(async () => { if (!yes) await sleep(1); BODY })();",
    "(async () => { try { fail(); await sleep(1); } catch { LOG } BODY })();",
    "(async () => { fail(); await sleep(1); })().catch(() => { BODY });",
    "Promise.resolve().catch(() => sleep(1)).then(() => { BODY });",
    "new Promise((done) => done(opaque())).then(() => { BODY });",
    "new Promise((done) => setImmediate(() => { done(); queueMicrotask(() => { LOG }); })).then(() => { BODY });",
];

/// Code in which `LOG` stands for a numbered print.
fn program() -> impl Strategy<Value = String> {
    let plain = prop::sample::select(&["LOG", "LOG", "LOG", "stall(3);"]).prop_map(String::from);
    let statement = plain.prop_recursive(3, 24, 4, |inner| {
        let forms = [
            "setTimeout(() => { BODY }, 0);",
            "setTimeout(() => { BODY }, 1);",
            "setTimeout(() => { BODY }, 2);",
            "setImmediate(() => { BODY });",
            "process.nextTick(() => { BODY });",
            "queueMicrotask(() => { BODY });",
            "Promise.resolve().then(() => { BODY }).then(() => { LOG });",
            "fs.stat('.', () => { BODY });",
            "(async () => { await null; BODY })();",
            "(async () => { await sleep(1); BODY })();",
            "(async () => { await fs.promises.stat('.'); BODY })();",
        ];
        (prop::sample::select([&forms, UNSURE_FORMS].concat()), prop::collection::vec(inner, 0..4))
            .prop_map(|(form, body)| form.replace("BODY", &format!("LOG {}", body.join(" "))))
    });
    prop::collection::vec(statement, 2..6).prop_map(|statements| numbered(&statements.join("\n")))
}

fn numbered(code: &str) -> String {
    let pieces = code
        .split("LOG")
        .enumerate()
        .map(|(at, piece)| if at == 0 { piece.into() } else { format!("console.log('{at}');{piece}") });
    PRELUDE.to_string() + &pieces.collect::<String>()
}

/// What the model claims for each ordered pair of prints.
fn claims(text: &str) -> Vec<(&'static str, &'static str, Order)> {
    let files = [Arc::new(File::parse("a.js".into(), text.into()).unwrap())];
    let project = Project::new(Files::new(&files));
    let run = Run::of(project.js(), project.files.roots().next().unwrap());
    let prints: Vec<_> = run
        .steps
        .iter()
        .filter_map(|(step, moment)| Some((step.argument(0)?.text().filter(|_| step.word() == "log")?, *moment)))
        .collect();
    assert_eq!(prints.len(), text.matches("console.log").count());
    let pairs = prints.iter().flat_map(|a| prints.iter().map(move |b| (a, b)));
    pairs.filter_map(|(a, b)| Some((a.0, b.0, run.order(a.1, b.1)?))).collect()
}

fn guaranteed(text: &str) -> Vec<(&'static str, &'static str)> {
    let sure = claims(text).into_iter().filter(|(.., order)| order.grade == Grade::Guaranteed && order.is_as_given);
    sure.map(|(first, second, _)| (first, second)).collect()
}

fn contradicted_by_node(text: &str) -> Vec<(&'static str, &'static str)> {
    let mut node =
        Command::new("node").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("node is on the PATH");
    node.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
    let position = |label| output.lines().position(|line| line == label).expect("every print runs");
    guaranteed(text).into_iter().filter(|&(first, second)| position(first) >= position(second)).collect()
}

#[test]
#[ignore = "needs Node"]
fn an_unsure_moment_is_not_guaranteed_against_any_queue() {
    let others = "LOG queueMicrotask(() => { LOG }); setImmediate(() => { LOG }); setTimeout(() => { LOG }, 1);";
    let is_wrong = |form: &&&str| !contradicted_by_node(&numbered(&(form.replace("BODY", "LOG") + others))).is_empty();
    let wrong: Vec<_> = UNSURE_FORMS.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_shorter_timer_set_later_is_only_timed() {
    let text = format!("{PRELUDE}setTimeout(() => console.log('a'), 100); setTimeout(() => console.log('b'), 50);");
    let (.., order) = claims(&text)[0];
    assert_eq!((order.is_as_given, order.grade), (false, Grade::Timed { margin_ms: 50.0 }));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn guaranteed_orders_never_form_a_circle(text in program()) {
        let mut edges = guaranteed(&text);
        while !edges.is_empty() {
            let before = edges.clone();
            edges.retain(|(first, _)| before.iter().any(|(_, second)| second == first));
            prop_assert!(edges.len() < before.len(), "{edges:?}");
        }
    }

    #[test]
    #[ignore = "needs Node"]
    fn node_never_contradicts_a_guaranteed_order(text in program()) {
        prop_assert_eq!(contradicted_by_node(&text), []);
    }
}
