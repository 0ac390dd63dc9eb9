//! The notifications and requests that the server sends to the client. Nothing here blocks, so any thread or handler
//! may use it.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::{self, Notification};
use tower_lsp::lsp_types::request::{self, Request};
use tower_lsp::lsp_types::{
    MessageType, ProgressParams, ProgressParamsValue, ProgressToken, Range, Registration, RegistrationParams,
    ShowDocumentParams, ShowMessageParams, Url, WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressCreateParams,
    WorkDoneProgressEnd, WorkDoneProgressReport,
};

use super::capabilities::Capabilities;

#[derive(Clone)]
pub struct Editor {
    pub capabilities: Capabilities,
    client: Client,
    runtime: Handle,
    notifications: mpsc::UnboundedSender<BoxFuture<'static, ()>>,
}

/// A progress bar, which ends when it is dropped.
pub struct Progress(watch::Sender<WorkDoneProgressReport>);

impl Editor {
    pub fn new(client: Client, capabilities: Capabilities) -> Self {
        let (notifications, mut queue) = mpsc::unbounded_channel::<BoxFuture<()>>();
        tokio::spawn(async move {
            while let Some(notification) = queue.recv().await {
                notification.await;
            }
        });
        Editor { capabilities, client, runtime: Handle::current(), notifications }
    }

    /// Sends a notification. Notifications arrive in the order in which they were sent.
    pub fn notify<N: Notification<Params: Send> + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.notifications.send(async move { client.send_notification::<N>(params).await }.boxed()).ok();
    }

    /// Sends a request, and calls `then` with the response. The response is awaited in a task that is never cancelled,
    /// because tower-lsp panics on a response that nobody awaits.
    pub fn request<R>(&self, params: R::Params, then: impl FnOnce(Result<R::Result>) + Send + 'static)
    where
        R: Request<Params: Send, Result: Send> + 'static,
    {
        let client = self.client.clone();
        self.runtime.spawn(async move { then(client.send_request::<R>(params).await) });
    }

    pub fn show_message(&self, typ: MessageType, message: impl Into<String>) {
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ, message: message.into() });
    }

    /// Opens a document with a selection. If the client cannot do that, the message `otherwise` is shown.
    pub fn show(&self, uri: Url, selection: Range, otherwise: String) {
        if !self.capabilities.shows_documents {
            return self.show_message(MessageType::INFO, otherwise);
        }
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: Some(selection) };
        let editor = self.clone();
        self.request::<request::ShowDocument>(params, move |answer| {
            if !answer.is_ok_and(|answer| answer.success) {
                editor.show_message(MessageType::INFO, otherwise);
            }
        });
    }

    /// Asks the client to report changes to all files, since a pattern of extensions would miss a moved or deleted
    /// folder. `if_refused` is called if the client answers with an error.
    pub fn watch_files(&self, if_refused: impl FnOnce() + Send + 'static) {
        let registration = Registration {
            id: "lacuna.files".into(),
            method: notification::DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
        };
        self.request::<request::RegisterCapability>(
            RegistrationParams { registrations: vec![registration] },
            |answer| {
                if answer.is_err() {
                    if_refused();
                }
            },
        );
    }

    pub fn progress(&self, title: &str) -> Progress {
        let token = ProgressToken::String(format!("lacuna/{}", self.client.next_request_id()));
        self.begin(token, WorkDoneProgressBegin { title: title.into(), percentage: Some(0), ..Default::default() })
    }

    /// Starts a progress bar with a cancel button. The client sends `token` back when the user cancels.
    pub fn cancellable_progress(&self, title: &str, token: ProgressToken) -> Progress {
        self.begin(token, WorkDoneProgressBegin { title: title.into(), cancellable: Some(true), ..Default::default() })
    }

    fn begin(&self, token: ProgressToken, begin: WorkDoneProgressBegin) -> Progress {
        let (sender, reports) = watch::channel(WorkDoneProgressReport::default());
        if self.capabilities.shows_progress {
            self.runtime.spawn(self.clone().show_progress(token, begin, reports));
        }
        Progress(sender)
    }

    async fn show_progress(
        self,
        token: ProgressToken,
        begin: WorkDoneProgressBegin,
        mut reports: watch::Receiver<WorkDoneProgressReport>,
    ) {
        let create = WorkDoneProgressCreateParams { token: token.clone() };
        if self.client.send_request::<request::WorkDoneProgressCreate>(create).await.is_err() {
            return;
        }
        let show = |step| {
            let value = ProgressParamsValue::WorkDone(step);
            self.notify::<notification::Progress>(ProgressParams { token: token.clone(), value });
        };
        show(WorkDoneProgress::Begin(begin));
        while reports.changed().await.is_ok() {
            let report = reports.borrow_and_update().clone();
            show(WorkDoneProgress::Report(report));
        }
        show(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}

impl Progress {
    pub fn report(&self, done: usize, total: usize) {
        let message = Some(format!("{done}/{total} files"));
        let percentage = Some((done * 100 / total.max(1)) as u32);
        self.0.send_replace(WorkDoneProgressReport { message, percentage, cancellable: None });
    }

    pub fn say(&self, step: &str) {
        self.0.send_replace(WorkDoneProgressReport { message: Some(step.into()), ..Default::default() });
    }
}
