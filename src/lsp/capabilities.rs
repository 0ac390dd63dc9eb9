//! What the client supports, and which capabilities the server announces in return.

use lacuna_ir::TestKind;
use lacuna_ir::text::Unit;
use serde_json::json;
use tower_lsp::lsp_types::{
    CodeActionOptions, CodeActionProviderCapability, CodeLensOptions, DiagnosticOptions, DiagnosticServerCapabilities,
    ExecuteCommandOptions, InitializeParams, MarkupKind, OneOf, PositionEncodingKind, ResourceOperationKind,
    ServerCapabilities, TextDocumentSyncCapability, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::markup::Markup;
use super::{actions, configure, generation, navigation, runs, status, test_results};

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// The unit in which the client counts columns.
    pub unit: Unit,
    /// The client pulls diagnostics and can be asked to pull again. Without the second ability, a pulling client would
    /// not notice that an edit to a test closes a gap in another file.
    pub pulls_diagnostics: bool,
    pub shows_progress: bool,
    pub shows_documents: bool,
    pub watches_files: bool,
    pub hover_markup: Markup,
    pub refreshes_lenses: bool,
    /// The client accepts code action objects, and not only bare commands.
    pub takes_actions: bool,
    /// The client asks for an action's edit after the user has picked the action.
    pub resolves_edits: bool,
    pub takes_versioned_edits: bool,
    pub creates_files: bool,
    /// The client turns the creation of a file into an unsaved buffer, and makes the file's folders when that is saved.
    /// It can do so only for an edit that comes by `workspace/applyEdit`.
    pub keeps_new_files_unsaved: bool,
    pub takes_status: bool,
    pub takes_test_results: bool,
    /// The client appends its own line break to every file. No capability says so, so this goes by the client's name.
    pub adds_final_newline: bool,
}

impl Capabilities {
    pub fn of(params: &InitializeParams) -> Self {
        let client = &params.capabilities;
        let workspace = client.workspace.clone().unwrap_or_default();
        let document = client.text_document.clone().unwrap_or_default();
        let window = client.window.clone().unwrap_or_default();
        let actions = document.code_action.unwrap_or_default();
        let edits = workspace.workspace_edit.unwrap_or_default();
        let encodings = client.general.clone().and_then(|general| general.position_encodings).unwrap_or_default();

        let creates_files = edits.resource_operations.unwrap_or_default().contains(&ResourceOperationKind::Create);
        let resolves = actions.resolve_support.is_some_and(|it| it.properties.iter().any(|name| name == "edit"));
        let hover_formats = document.hover.and_then(|hover| hover.content_format).unwrap_or_default();
        let has_own = |name: &str| client.experimental.as_ref().is_some_and(|it| it[name] == true);
        let keeps_new_files_unsaved = has_own("lacunaUnsavedFiles");
        Capabilities {
            unit: if encodings.contains(&PositionEncodingKind::UTF8) { Unit::Utf8 } else { Unit::Utf16 },
            pulls_diagnostics: document.diagnostic.is_some()
                && workspace.diagnostic.and_then(|it| it.refresh_support) == Some(true),
            shows_progress: window.work_done_progress == Some(true),
            shows_documents: window.show_document.is_some_and(|it| it.support),
            watches_files: workspace.did_change_watched_files.and_then(|it| it.dynamic_registration) == Some(true),
            hover_markup: if hover_formats.first() == Some(&MarkupKind::Markdown) {
                Markup::Markdown
            } else {
                Markup::Plain
            },
            refreshes_lenses: workspace.code_lens.and_then(|it| it.refresh_support) == Some(true),
            takes_actions: actions.code_action_literal_support.is_some() || resolves,
            resolves_edits: resolves && creates_files && !keeps_new_files_unsaved,
            takes_versioned_edits: edits.document_changes == Some(true) || creates_files,
            creates_files,
            keeps_new_files_unsaved,
            takes_status: has_own(status::CAPABILITY),
            takes_test_results: has_own(test_results::CAPABILITY),
            adds_final_newline: params.client_info.as_ref().is_some_and(|info| info.name == "Neovim"),
        }
    }

    pub fn server_capabilities(self) -> ServerCapabilities {
        let encoding = if self.unit == Unit::Utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 };
        let diagnostics = DiagnosticOptions {
            identifier: Some("lacuna".into()),
            inter_file_dependencies: true,
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(encoding),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                will_save: Some(true),
                ..Default::default()
            })),
            diagnostic_provider: self.pulls_diagnostics.then_some(DiagnosticServerCapabilities::Options(diagnostics)),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(actions::KINDS.into_iter().chain([super::fixes::FIX_ALL]).collect()),
                resolve_provider: Some(true),
                ..Default::default()
            })),
            hover_provider: Some(true.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(true) }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: [
                    generation::GENERATE,
                    generation::SHOW_TEST,
                    navigation::GO_TO_TESTS,
                    navigation::JUMP,
                    runs::RECORD,
                    runs::VERIFY,
                    runs::STRENGTHEN,
                    runs::FINISH_DRAFT,
                    runs::FINISH_DRAFTS,
                    runs::RUN_TEST,
                    runs::RUN_COVERAGE,
                    runs::CANCEL,
                    configure::TURN_OFF,
                ]
                .map(String::from)
                .into(),
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            experimental: Some(json!({ "lacunaKinds": TestKind::ALL.map(TestKind::name) })),
            ..Default::default()
        }
    }
}
