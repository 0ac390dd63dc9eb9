//! Reads the client's messages from standard input, calls their handlers, and writes the responses.
//!
//! This replaces `tower_lsp::Server`, which reorders notifications, stops at the first bad frame, limits how many
//! handlers may wait, dies when a handler panics, and keeps running after both `exit` and the end of input.

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{io, thread};

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tower::{Service, ServiceExt};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::frames;

/// How long the process waits at exit for the last responses.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Serves messages until `exit` or the end of input. The exit code is success if the client sent `shutdown` first.
pub fn run(
    runtime: &Runtime,
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
) -> anyhow::Result<ExitCode> {
    let (output, written) = Output::start()?;
    let (mut to_client, mut from_client) = socket.split();
    let unasked = output.clone();
    runtime.spawn(async move {
        while let Some(request) = to_client.next().await {
            unasked.send(&request);
        }
    });

    let mut handlers = JoinSet::new();
    let mut status = ExitCode::FAILURE;
    let mut input = io::stdin().lock();
    while let Some(body) = frames::read(&mut input)? {
        match decode(&body) {
            Message::Unreadable(id, error) => output.send(&Response::from_error(id, error)),
            Message::Response(response) => runtime.block_on(from_client.send(response))?,
            Message::Request(request) if request.method() == "exit" => break,
            Message::Request(request) => {
                if request.method() == "shutdown" {
                    status = ExitCode::SUCCESS;
                }
                runtime.block_on(service.ready())?;
                let id = request.id().cloned();
                let mut handler = answer(id, service.call(request), output.clone()).boxed();
                // Run the handler up to its first `await` before reading the next message, to keep their order.
                if (&mut handler).now_or_never().is_none() {
                    handlers.spawn(handler);
                }
                while handlers.try_join_next().is_some() {}
            }
        }
    }

    runtime.block_on(tokio::time::timeout(EXIT_TIMEOUT, handlers.join_all())).ok();
    output.close();
    runtime.block_on(tokio::time::timeout(EXIT_TIMEOUT, written)).ok();
    Ok(status)
}

async fn answer<E>(id: Option<Id>, handler: impl Future<Output = Result<Option<Response>, E>>, output: Output) {
    let response = match AssertUnwindSafe(handler).catch_unwind().await {
        // tower-lsp gives no answer to an unknown request that starts with `$/`.
        Ok(Ok(response)) => response.or(id.map(|id| Response::from_error(id, Error::method_not_found()))),
        _ => id.map(|id| Response::from_error(id, Error::internal_error())),
    };
    if let Some(response) = response {
        output.send(&response);
    }
}

enum Message {
    Request(Request),
    Response(Response),
    Unreadable(Id, Error),
}

fn decode(body: &[u8]) -> Message {
    let Ok(mut message) = frames::parse(body) else { return Message::Unreadable(Id::Null, Error::parse_error()) };
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    let decoded = if message.get("method").is_some() {
        // `shutdown` takes no parameters, and tower-lsp refuses even the `{}` that Eglot sends.
        if message["method"] == "shutdown" {
            message["params"] = Value::Null;
        }
        drop_null_params(&mut message);
        if let Some(capabilities) = message.pointer_mut("/params/capabilities") {
            relocate_capabilities(capabilities);
        }
        serde_json::from_value(message).map(Message::Request)
    } else {
        // Some clients leave out a result that is null.
        if id != Id::Null && message.get("result").is_none() && message.get("error").is_none() {
            message["result"] = Value::Null;
        }
        serde_json::from_value(message).map(Message::Response)
    };
    decoded.unwrap_or_else(|_| Message::Unreadable(id, Error::invalid_request()))
}

/// Moves the capabilities that lsp-types would drop to keys that it reads.
fn relocate_capabilities(capabilities: &mut Value) {
    // lsp-types reads `workspace.diagnostic`, while the protocol says `workspace.diagnostics`.
    if let Some(Value::Object(workspace)) = capabilities.get_mut("workspace")
        && let Some(diagnostics) = workspace.remove("diagnostics")
    {
        workspace.insert("diagnostic".into(), diagnostics);
    }
}

/// Removes `"params": null`, which JSON-RPC does not allow. This is needed in both directions: some clients send it and
/// tower-lsp rejects it, and tower-lsp sends it too.
fn drop_null_params(message: &mut Value) {
    if let Value::Object(fields) = message
        && fields.get("params") == Some(&Value::Null)
    {
        fields.remove("params");
    }
}

/// An unbounded queue to stdout, so that a client which writes before it reads cannot cause a deadlock.
#[derive(Clone)]
struct Output(Sender<Option<Value>>);

impl Output {
    /// Starts the writer thread. The receiver fires when all output has been written.
    fn start() -> io::Result<(Output, oneshot::Receiver<io::Result<()>>)> {
        let (sender, queue) = mpsc::channel();
        let (finish, finished) = oneshot::channel();
        thread::Builder::new().name("output".into()).spawn(move || {
            let mut messages = queue.iter().map_while(|message| message);
            finish.send(messages.try_for_each(|message| frames::write(&mut io::stdout().lock(), &message))).ok();
        })?;
        Ok((Output(sender), finished))
    }

    fn send(&self, message: &impl Serialize) {
        if let Ok(mut message) = serde_json::to_value(message) {
            drop_null_params(&mut message);
            self.0.send(Some(message)).ok();
        }
    }

    fn close(self) {
        self.0.send(None).ok();
    }
}
