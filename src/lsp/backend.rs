//! The handlers of the protocol's methods.
//!
//! To keep messages in order, each handler forwards its message to the worker before its first `await`. A handler never
//! analyses code itself and never waits for the client.

use std::sync::{Arc, OnceLock};

use lacuna_engine::workspace;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionParams, CodeActionResponse, CodeLens, CodeLensParams, DidChangeConfigurationParams,
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, DocumentDiagnosticParams,
    DocumentDiagnosticReport, DocumentDiagnosticReportResult, ExecuteCommandParams, FileChangeType,
    FullDocumentDiagnosticReport, Hover, HoverParams, InitializeParams, InitializeResult, InitializedParams,
    RelatedFullDocumentDiagnosticReport, ServerInfo, TextDocumentSaveReason, Url, WillSaveTextDocumentParams,
    WorkDoneProgressCancelParams, WorkspaceFolder, WorkspaceFoldersChangeEvent,
};
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use super::capabilities::Capabilities;
use super::editor::Editor;
use super::generation::{self, Generator};
use super::navigation::{self, Finder, Origin};
use super::runs::{self, Runs};
use super::session::{Session, failure};
use super::worker::Event;
use super::{actions, configure, coverage, gaps, hover, lenses, uris};

pub struct Backend {
    client: Client,
    session: OnceLock<Session>,
    generator: Generator,
    runs: Arc<Runs>,
    marks: Arc<coverage::LastMarks>,
}

pub fn service(runs: Arc<Runs>) -> (LspService<Backend>, ClientSocket) {
    let backend = |client| Backend {
        client,
        session: OnceLock::new(),
        generator: Generator::default(),
        runs,
        marks: Arc::default(),
    };
    let builder = LspService::build(backend)
        .custom_method(gaps::METHOD, Backend::gaps)
        .custom_method(coverage::METHOD, Backend::coverage)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_run);
    #[cfg(debug_assertions)]
    let builder = builder.custom_method("lacuna/panic", Backend::panic);
    builder.finish()
}

impl Backend {
    fn session(&self) -> &Session {
        self.session.get().expect("tower-lsp lets nothing through before `initialize` has succeeded")
    }

    async fn navigate(&self, origin: Origin, find: Finder) -> Result<Option<Value>> {
        let asked = origin.clone();
        let route = self.session().query(move |view| find(view, &asked)).await?.map_err(failure)?;
        serde_json::to_value(route.follow(&self.session().editor, &origin)).map(Some).map_err(failure)
    }

    async fn gaps(&self, params: gaps::Params) -> Result<Option<Vec<gaps::FileGaps>>> {
        self.session().query(move |view| gaps::list(view, &params)).await?.map_err(failure)
    }

    async fn coverage(&self, params: coverage::Params) -> Result<Option<coverage::Lines>> {
        let marks = self.marks.clone();
        self.session().query(move |view| marks.lines(view, &params)).await?.map_err(failure)
    }

    async fn cancel_run(&self, params: WorkDoneProgressCancelParams) {
        self.runs.cancel(Some(&params.token));
    }

    /// Panics, so that tests can check that the server survives a handler's panic. Release builds omit it.
    #[cfg(debug_assertions)]
    async fn panic(&self) -> Result<()> {
        panic!("the client asked for a panic")
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let capabilities = Capabilities::of(&params);
        let options = params.initialization_options.unwrap_or_default();
        self.runs.configure(&options);
        let mut folders = folder_uris(params.workspace_folders.unwrap_or_default());
        if folders.is_empty() {
            folders.extend(params.root_uri);
        }
        let session =
            Session::start(Editor::new(self.client.clone(), capabilities), &folders, options).map_err(failure)?;
        self.session.get_or_init(|| session);
        Ok(InitializeResult {
            capabilities: capabilities.server_capabilities(),
            server_info: Some(ServerInfo { name: "lacuna".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.session().send(Event::Initialized);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session().send(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session().send(Event::Edited(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().send(Event::Closed(params.text_document.uri));
    }

    async fn will_save(&self, params: WillSaveTextDocumentParams) {
        if params.reason == TextDocumentSaveReason::MANUAL {
            self.session().send(Event::SavedManually(params.text_document.uri));
        }
    }

    /// Does nothing, since the server uses a buffer's text whether or not it is saved.
    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    /// Reads only the `lacuna` section, since some clients also send other servers' settings, or none at all.
    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(settings) = params.settings.get("lacuna") {
            self.runs.configure(settings);
            self.session().send(Event::Configured(settings.clone()));
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.session().send(Event::FoldersChanged { added: folder_uris(added), removed: folder_uris(removed) });
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| {
            let path = uris::spelled_path(&change.uri)?;
            (change.typ != FileChangeType::CHANGED || workspace::write_matters(&path)).then_some(path)
        });
        self.session().send(Event::DiskChanged(paths.collect()));
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self.session().ask(|reply| Event::Pull(params.text_document.uri, reply)).await?;
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.session().query(move |view| actions::list(view, &params)).await?.map(Some).map_err(failure)
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let edit = self.generator.resolve(self.session(), decode(data)?).await?;
        Ok(CodeAction { edit, ..action })
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.session().query(move |view| hover::at(view, &params.text_document_position_params)).await?.map_err(failure)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.session()
            .query(move |view| lenses::list(view, &params.text_document.uri))
            .await?
            .map(Some)
            .map_err(failure)
    }

    async fn code_lens_resolve(&self, lens: CodeLens) -> Result<CodeLens> {
        if lens.command.is_some() {
            return Ok(lens);
        }
        let origin = decode(lens.data.clone().unwrap_or_default())?;
        let command = self.session().query(move |view| lenses::command(view, &origin)).await?.map_err(failure)?;
        Ok(CodeLens { command: Some(command.ok_or_else(Error::content_modified)?), ..lens })
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        match params.command.as_str() {
            generation::GENERATE => generation::generate(self.session(), decode(argument)?).await?,
            generation::SHOW_TEST => self.generator.show_resolved(self.session(), &decode(argument)?)?,
            command @ (runs::RECORD | runs::VERIFY) => {
                let order = decode(argument)?;
                let kinds = generation::kinds(&order)?;
                self.runs.generate(self.session(), order, kinds, command == runs::VERIFY);
            }
            command @ (runs::FINISH_DRAFT | runs::FINISH_DRAFTS) => {
                self.runs.finish_drafts(self.session(), decode(argument)?, command == runs::FINISH_DRAFTS);
            }
            runs::STRENGTHEN => self.runs.strengthen(self.session(), decode(argument)?),
            runs::RUN_TEST => self.runs.run_test(self.session(), decode(argument)?),
            runs::RUN_COVERAGE => self.runs.run_coverage(self.session(), decode::<runs::Extent>(argument)?.uri),
            configure::TURN_OFF => {
                let (session, change) = (self.session().clone(), decode(argument)?);
                if let Err(error) =
                    self.session().query(move |view| configure::turn_off(&session, view, &change)).await?
                {
                    let message = format!("The settings were not changed: {error:#}");
                    self.session().editor.show_message(tower_lsp::lsp_types::MessageType::WARNING, message);
                }
            }
            runs::CANCEL => self.runs.cancel(None),
            navigation::GO_TO_TESTS => return self.navigate(decode(argument)?, navigation::to_tests).await,
            navigation::JUMP => return self.navigate(decode(argument)?, navigation::to_counterpart).await,
            unknown => return Err(Error::invalid_params(format!("there is no command `{unknown}`"))),
        }
        Ok(None)
    }
}

fn folder_uris(folders: Vec<WorkspaceFolder>) -> Vec<Url> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| Error::invalid_params(error.to_string()))
}
