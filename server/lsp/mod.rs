//! The language server. Handlers only keep the buffers; one worker thread does the analysis.

mod analysis;
mod diagnostics;

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ropey::Rope;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer, LspService, Server, jsonrpc};

use analysis::{Analysis, Event};

const WATCHED: &str = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,kt,kts,java,json,xml,gradle,toml,properties,yml,yaml}";

pub fn serve() -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::new(|client| {
        let (events, inbox) = channel();
        let analysis = Analysis::new(client.clone(), runtime.handle().clone());
        std::thread::spawn(move || analysis.run(&inbox));
        Backend {
            client,
            events,
            buffers: Mutex::default(),
            can_watch: AtomicBool::new(false),
            was_shut_down: was_shut_down.clone(),
        }
    });
    runtime.block_on(Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service));
    // A read of standard input may still be pending, and cannot be cancelled.
    runtime.shutdown_background();
    Ok(ExitCode::from(u8::from(!was_shut_down.load(Ordering::Relaxed))))
}

struct Backend {
    client: Client,
    events: Sender<Event>,
    buffers: Mutex<HashMap<Uri, Rope>>,
    can_watch: AtomicBool,
    was_shut_down: Arc<AtomicBool>,
}

impl Backend {
    fn send(&self, event: Event) {
        // The worker only ends when this sender is dropped.
        let _ = self.events.send(event);
    }

    /// Notifications stay in order only until their first `.await`, so edits are applied without one.
    fn edit(&self, uri: Uri, version: i32, change: impl FnOnce(&mut Rope)) {
        let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let buffer = buffers.entry(uri.clone()).or_default();
        change(buffer);
        self.send(Event::Edited { uri, version, text: buffer.clone() });
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        let watching = params.capabilities.workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration);
        self.can_watch.store(watching == Some(true), Ordering::Relaxed);
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        Ok(InitializeResult {
            capabilities: ServerCapabilities { text_document_sync: Some(sync.into()), ..Default::default() },
            server_info: Some(ServerInfo { name: "runorder".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.can_watch.load(Ordering::Relaxed) {
            let options = serde_json::json!({ "watchers": [{ "globPattern": WATCHED }] });
            let method = "workspace/didChangeWatchedFiles";
            let registration =
                Registration { id: method.into(), method: method.into(), register_options: Some(options) };
            // Without it, changes on disk are still seen at each open, save and close.
            let _ = self.client.register_capability(vec![registration]).await;
        }
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, DidOpenTextDocumentParams { text_document: document }: DidOpenTextDocumentParams) {
        self.edit(document.uri, document.version, |buffer| *buffer = Rope::from_str(&document.text));
        self.send(Event::DiskChanged);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.edit(params.text_document.uri, params.text_document.version, |buffer| {
            for change in params.content_changes {
                let range = change
                    .range
                    .map_or(0..buffer.len_chars(), |it| offset(buffer, it.start)..offset(buffer, it.end.max(it.start)));
                buffer.remove(range.clone());
                buffer.insert(range.start, &change.text);
            }
        });
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.send(Event::DiskChanged);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner).remove(&params.text_document.uri);
        self.send(Event::Closed(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.send(Event::DiskChanged);
    }
}

/// The character at a position. One past the end of its line or of the text means that end.
fn offset(buffer: &Rope, position: Position) -> usize {
    let Some(line) = buffer.get_line(position.line as usize) else { return buffer.len_chars() };
    let breaks = line.chars_at(line.len_chars()).reversed().take_while(|it| matches!(it, '\r' | '\n')).count();
    let column = (position.character as usize).min(line.len_utf16_cu() - breaks);
    buffer.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
}
