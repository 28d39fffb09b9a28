use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use crate::project::{BINARY, Project};

const LIBRARY: &str = "const fs = require('fs');\n/* 😀 */ exports.load = () => fs.readFileSync('a');\n";
const CALLER: &str = "const { load } = require('./lib');\n/* 😀 */ app.get('/', () => load());\n";

#[test]
fn a_finding_in_one_file_goes_when_its_caller_is_edited() {
    let mut editor = Editor::start();
    editor.open("lib.js", LIBRARY);
    let diagnostics = editor.diagnostics("lib.js");
    assert_eq!(diagnostics.len(), 1);
    assert_eq!((&diagnostics[0]["code"], &diagnostics[0]["range"]), (&json!("js/blocking-call"), &range(1, 33, 45)));
    let caller = editor.uri("[id] é.js");
    let path = json!([
        { "location": { "uri": caller, "range": range(1, 13, 16) }, "message": "reached from GET /" },
        { "location": { "uri": caller, "range": range(1, 28, 32) }, "message": "→ load()" },
    ]);
    assert_eq!(diagnostics[0]["relatedInformation"], path);

    editor.open("[id] é.js", CALLER);
    editor.change("[id] é.js", json!({ "range": range(1, 28, 34), "text": "null" }));
    assert!(editor.diagnostics("lib.js").is_empty());

    // The edit was never saved, so the file on disk counts again.
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": caller } }));
    assert_eq!(editor.diagnostics("lib.js").len(), 1);
    editor.stop();
}

#[test]
fn a_change_on_disk_is_seen() {
    let mut editor = Editor::start();
    editor.open("lib.js", LIBRARY);
    assert_eq!(editor.diagnostics("lib.js").len(), 1);
    std::fs::remove_file(editor.project.path("[id] é.js")).unwrap();
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("[id] é.js"), "type": 3 }] }),
    );
    assert!(editor.diagnostics("lib.js").is_empty());
    editor.stop();
}

#[test]
fn an_unsaved_file_is_checked_and_edits_past_its_end_are_appended() {
    let mut editor = Editor::start();
    editor.open("new.ts", "let end = 0;\r\n");
    assert!(editor.diagnostics("new.ts").is_empty());
    editor.change("new.ts", json!({ "range": range(0, 99, 99), "text": " while (Date.now() < end) {}" }));
    assert_eq!(editor.diagnostics("new.ts")[0]["range"], range(0, 13, 18));
    editor.change("new.ts", json!({ "range": range(50, 0, 0), "text": "while (Date.now() < end) {}" }));
    assert_eq!(editor.diagnostics("new.ts")[1]["range"], range(1, 0, 5));
    editor.stop();
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

struct Editor {
    project: Project,
    server: Child,
    messages: Receiver<Value>,
    version: u32,
}

impl Editor {
    fn start() -> Self {
        let project = Project::with(&[("package.json", "{}"), ("lib.js", LIBRARY), ("[id] é.js", CALLER)]);
        let mut server =
            Command::new(BINARY).args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        let mut editor = Self { project, server, messages, version: 0 };
        editor.send(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }));
        assert_eq!(editor.wait_for(|it| it["id"] == 1)["result"]["serverInfo"]["name"], "runorder");
        editor.notify("initialized", json!({}));
        editor
    }

    /// The server must end at `exit`, although its input is still open.
    fn stop(mut self) {
        self.send(json!({ "id": 2, "method": "shutdown" }));
        self.wait_for(|it| it["id"] == 2);
        self.send(json!({ "method": "exit" }));
        let _input = self.server.stdin.take();
        assert!(self.server.wait().unwrap().success());
    }

    fn uri(&self, file: &str) -> Value {
        json!(Uri::from_file_path(self.project.path(file)).unwrap())
    }

    fn open(&mut self, file: &str, text: &str) {
        let document = json!({ "uri": self.uri(file), "languageId": "", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change(&mut self, file: &str, change: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri(file), "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// The next diagnostics that are published for a file.
    fn diagnostics(&self, file: &str) -> Vec<Value> {
        let message = self
            .wait_for(|it| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == self.uri(file));
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        // Only so that a server that never answers fails the test, and does not hang it.
        let next = || self.messages.recv_timeout(Duration::from_secs(60)).ok();
        std::iter::from_fn(next).find(is_wanted).expect("the server sends it")
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?;
    serde_json::from_reader(output.take(length)).ok()
}
