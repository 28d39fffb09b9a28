use serde_json::json;

use crate::project::{Project, fixture, run_in};

const SPIN: &str = "while (Date.now() < end) {}\n";

#[test]
fn the_demo_reads_as_recorded() {
    let output = run_in(&fixture("demo"), &["check"], &[]);
    assert_eq!(output.stdout, include_str!("demo.txt").replace("\r\n", "\n"));
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
}

#[test]
fn output_is_the_same_on_any_number_of_cores_and_coloured_only_on_request() {
    let run = |environment| run_in(&fixture("demo"), &["check"], environment).stdout;
    assert_eq!(run(&[("RAYON_NUM_THREADS", "1")]), run(&[("RAYON_NUM_THREADS", "7")]));
    assert!(run(&[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
}

#[test]
fn json_has_the_place_the_witness_and_the_fix() {
    let project =
        Project::with(&[("a.js", "const fs = require('fs');\napp.get('/', async () => fs.readFileSync('a'));\n")]);
    let place = |column: u32, end: u32| json!({ "path": "a.js", "line": 2, "column": column, "end_line": 2, "end_column": end });
    let with = |mut object: serde_json::Value, more: serde_json::Value| {
        object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        object
    };
    let finding = json!({
        "rule": "js/blocking-call",
        "severity": "warning",
        "message": "`readFileSync` blocks the event loop in GET /",
        "label": "every other request and timer waits for the disk",
        "witness": [with(place(5, 8), json!({ "heading": "reached from", "text": "GET /" }))],
        "help": "await the form in `fs/promises`",
        "fix": {
            "title": "Await `promises.readFile`",
            "edits": [with(place(26, 26), json!({ "text": "await " })), with(place(29, 41), json!({ "text": "promises.readFile" }))],
        },
    });
    let summary = json!({ "files": 1, "hidden": 0 });
    let expected =
        json!({ "findings": [with(place(29, 41), finding)], "skipped": [], "syntax_errors": [], "summary": summary });
    assert_eq!(project.json(&["--no-cache"]), expected);
}

#[test]
fn the_exit_code_follows_fail_on() {
    let info = Project::with(&[("A.kt", "suspend fun a() = Thread.sleep(1)\n")]);
    let output = info.run(&["check"]);
    assert_eq!(output.stdout, "No findings in 1 file.\n1 lesser finding hidden; `--min-severity hint` shows all.\n");
    assert_eq!(output.code, 0);
    let strict = info.run(&["check", "--fail-on", "info"]);
    assert!(strict.code == 1 && strict.stdout.contains("info[kotlin/blocking-call]"));
    assert_eq!(Project::with(&[("a.js", SPIN)]).run(&["check", "--fail-on", "error"]).code, 0);
}

#[test]
fn what_cannot_be_done_exits_with_2_and_says_why() {
    let project = Project::with(&[("notes.txt", "")]);
    for (arguments, cause) in [
        (&["check", "missing"][..], "cannot read missing"),
        (&["check"], "found no JavaScript"),
        (&["check", "--format", "xml"], "invalid value"),
        (&["rules", "js/blocking"], "the nearest is `js/blocking-call`"),
    ] {
        let output = project.run(arguments);
        assert!(output.code == 2 && output.stderr.contains(cause), "{arguments:?}: {}", output.stderr);
    }
}

#[test]
fn rules_lists_each_rule_and_shows_its_docs() {
    let project = Project::with(&[]);
    assert_eq!(project.run(&["rules"]).stdout.lines().count(), runorder_lints::RULES.len());
    assert!(project.run(&["rules", "js/busy-wait"]).stdout.starts_with("# js/busy-wait (warning)\n\nFinds loops"));
}

#[test]
fn a_file_is_checked_as_part_of_its_project_from_any_folder() {
    let project = Project::with(&[
        ("package.json", "{}"),
        ("routes/a.js", &format!("app.get('/', require('../lib/b'));\n{SPIN}")),
        ("lib/b.js", "module.exports = () => require('fs').readFileSync('a');\n"),
    ]);
    assert_eq!(project.places(&["lib/b.js"]), ["lib/b.js:1:38"]);
    let inside = run_in(&project.path("lib"), &["check"], &[]).stdout;
    assert!(
        inside.contains("--> b.js:1:38")
            && inside.contains("../routes/a.js:1")
            && inside.ends_with("1 warning in 1 file.\n"),
        "{inside}"
    );
}

#[test]
fn ignored_built_and_minified_files_are_left_out_unless_named() {
    let minified = SPIN.trim().repeat(200);
    let project = Project::with(&[
        ("package.json", "{}"),
        (".gitignore", "generated/\n"),
        ("generated/a.js", SPIN),
        ("node_modules/a/index.js", SPIN),
        ("dist/a.js", SPIN),
        ("public/a.min.js", SPIN),
        ("public/b.js", &minified),
        ("src/build/a.js", SPIN),
    ]);
    assert_eq!(project.places(&[]), ["src/build/a.js:1:1"]);
    assert_eq!(project.places(&["dist", "generated/a.js"]), ["dist/a.js:1:1", "generated/a.js:1:1"]);
}

#[test]
fn every_extension_is_read() {
    let extensions = ["cjs", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"];
    let project = Project::with(&[]);
    extensions.iter().for_each(|extension| project.write(format!("a.{extension}"), SPIN));
    assert_eq!(project.places(&[]), extensions.map(|extension| format!("a.{extension}:1:1")));
}

#[test]
fn files_as_people_save_them_give_the_same_place() {
    let text = format!("// 한글 😀\n/* é */\t{SPIN}");
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"// \xe9\n/* \xe9 */\t", SPIN.as_bytes()].concat();
    let as_bytes = |text: String| text.into_bytes();
    for bytes in [
        as_bytes(format!("\u{feff}{text}")),
        as_bytes(text.replace('\n', "\r\n")),
        as_bytes(text.replace('\n', "\r")),
        as_bytes(text.trim_end().into()),
        utf16,
        latin1,
    ] {
        let project = Project::with(&[]);
        project.write("a.js", bytes);
        assert_eq!(project.places(&[]), ["a.js:2:9"]);
    }
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_rest_is_checked() {
    let project = Project::with(&[
        ("a.js", SPIN),
        ("big.ts", &"x;\n".repeat(400_000)),
        ("binary.ts", &"\0".repeat(100)),
        ("deep.ts", &format!("{}1{}", "(\n".repeat(50_000), ")".repeat(50_000))),
        ("half.ts", "function f( {\n"),
        ("package.json", "{"),
        ("src/main/resources/application.yml", "a: [\n"),
        // Past 512 open strings the Kotlin scanner would end the process.
        ("Open.kt", &"val a = \"x${ g(\n".repeat(2000)),
        ("Tricky.kt", &"\"${\"\"\"}".repeat(700)),
    ]);
    let report = project.json(&[]);
    let column = |list: &str, key: &str| {
        report[list].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(column("findings", "path"), ["a.js"]);
    assert_eq!(column("syntax_errors", "path"), ["Open.kt", "Tricky.kt", "deep.ts", "half.ts"]);
    assert_eq!(
        column("skipped", "path"),
        ["big.ts", "binary.ts", "package.json", "src/main/resources/application.yml"]
    );
    for (cause, expected) in
        column("skipped", "cause").iter().zip(["larger than 1 MiB", "binary data", "line 1", "line 2"])
    {
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn text_from_the_project_cannot_drive_the_terminal() {
    let project =
        Project::with(&[("a.js", "app.get('/\\u001b]0;title\x07', () => require('fs').readFileSync('\x1b[2J'));\n")]);
    let output = run_in(&project.path(""), &["check"], &[("CLICOLOR_FORCE", "1")]).stdout;
    assert!(output.contains("GET /\\u{1b}]0;title\\u{7}"), "{output}");
    assert!(!output.contains("\x1b]") && !output.contains("\x1b[2J") && !output.contains('\x07'));
}
