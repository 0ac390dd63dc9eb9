//! Connects the handlers to the worker, and owns the threads on which queries run.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::editor::Editor;
use super::view::View;
use super::worker::{self, Event};

/// How many threads run queries. There are several, so that one slow query does not block the others. They are not
/// rayon threads: a rayon thread takes other jobs while it waits, and such a job could in turn wait for that thread's
/// result.
const QUERY_THREADS: usize = 3;

const PANICKED: &str = "Lacuna failed on this request; please report this";

type Query = Box<dyn FnOnce() + Send>;

#[derive(Clone)]
pub struct Session {
    pub editor: Editor,
    events: Sender<Event>,
    queries: Sender<Query>,
}

impl Session {
    pub fn start(editor: Editor, folders: &[Url], options: Value) -> anyhow::Result<Session> {
        let (queries, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..QUERY_THREADS {
            let queue = queue.clone();
            lacuna_engine::spawn("query", move || run_queries(&queue))?;
        }
        Ok(Session { events: worker::start(editor.clone(), folders, options)?, editor, queries })
    }

    pub fn send(&self, event: Event) {
        self.events.send(event).ok();
    }

    /// Sends an event to the worker, and waits for the answer. `event` builds the event around the channel for the
    /// reply.
    pub async fn ask<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> Event) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.send(event(reply));
        answer.await.map_err(|_| failure(PANICKED))
    }

    /// Requests a view that includes every earlier edit, for a thread that may block on the receiver.
    pub fn request_view(&self) -> oneshot::Receiver<Arc<View>> {
        let (reply, answer) = oneshot::channel();
        self.send(Event::View(reply));
        answer
    }

    /// Runs `query` on a view that includes every earlier edit and no later one.
    pub async fn query<T: Send + 'static>(&self, query: impl FnOnce(&View) -> T + Send + 'static) -> Result<T> {
        let view = self.ask(Event::View).await?;
        let (reply, answer) = oneshot::channel();
        let unless_cancelled = move || {
            if !reply.is_closed() {
                reply.send(query(&view)).ok();
            }
        };
        self.queries.send(Box::new(unless_cancelled)).ok();
        answer.await.map_err(|_| failure(PANICKED))
    }
}

pub fn failure(reason: impl Display) -> Error {
    Error { message: reason.to_string().into(), ..Error::internal_error() }
}

fn run_queries(queue: &Mutex<Receiver<Query>>) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some(query) = next() {
        // A panic drops the query's reply channel, which makes its handler return an error.
        catch_unwind(AssertUnwindSafe(query)).ok();
    }
}
