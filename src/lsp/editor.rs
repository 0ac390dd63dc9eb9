//! What the server says to the client unasked. Nothing here waits, so any thread or handler may call it.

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
    MessageType, Position, ProgressParams, ProgressParamsValue, ProgressToken, Range, Registration, RegistrationParams,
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

    /// Notifications arrive in the order in which they were given.
    pub fn notify<N: Notification<Params: Send> + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.notifications.send(async move { client.send_notification::<N>(params).await }.boxed()).ok();
    }

    /// The answer is awaited in a task that nothing cancels: tower-lsp panics at an answer that nobody waits for.
    pub fn request<R>(&self, params: R::Params, then: impl FnOnce(Result<R::Result>) + Send + 'static)
    where
        R: Request<Params: Send, Result: Send> + 'static,
    {
        let client = self.client.clone();
        self.runtime.spawn(async move { then(client.send_request::<R>(params).await) });
    }

    pub fn tell(&self, typ: MessageType, message: impl Into<String>) {
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ, message: message.into() });
    }

    /// Takes the user to a place. Where the client cannot, a message tells them of it.
    pub fn show(&self, uri: Url, position: Position, otherwise: String) {
        self.show_and(uri, position, otherwise, async {});
    }

    /// The same, with work that follows only if the user is there.
    pub fn show_and(
        &self,
        uri: Url,
        position: Position,
        otherwise: String,
        then: impl Future<Output = ()> + Send + 'static,
    ) {
        if !self.capabilities.shows_documents {
            return self.tell(MessageType::INFO, otherwise);
        }
        let selection = Some(Range::new(position, position));
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
        let editor = self.clone();
        self.request::<request::ShowDocument>(params, move |answer| {
            if answer.is_ok_and(|answer| answer.success) {
                editor.runtime.spawn(then);
            } else {
                editor.tell(MessageType::INFO, otherwise);
            }
        });
    }

    /// Asks to hear of all files, since a pattern of extensions would miss a folder that is moved or deleted.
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

    /// The client names the token when the user cancels.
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
        let (message, percentage) = (Some(format!("{done}/{total} files")), Some((done * 100 / total.max(1)) as u32));
        self.0.send_replace(WorkDoneProgressReport { message, percentage, cancellable: None });
    }

    pub fn say(&self, step: &str) {
        self.0.send_replace(WorkDoneProgressReport { message: Some(step.into()), ..Default::default() });
    }
}
