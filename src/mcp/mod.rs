//! The MCP server: Lacuna's jobs as tools for coding agents. Each call reads the workspace as it is then.

mod leaks;
mod policy;
mod tools;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::{mem, process};

use anyhow::{Result, anyhow};
use lacuna_run::runner::Control;
use lacuna_run::sandbox::Confinement;
pub use policy::{Policy, Role};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::oneshot;
use tools::{Call, TOOLS, Tool};

#[derive(Clone)]
struct Server {
    policy: Arc<Policy>,
    /// The calls that may still be under way.
    calls: Arc<Mutex<Vec<Work>>>,
}

struct Work {
    control: Control,
    thread: JoinHandle<()>,
}

/// Serves one client on stdio, until it hangs up.
pub fn serve(policy: Policy) -> Result<()> {
    let server = Server { policy: Arc::new(policy), calls: Arc::default() };
    let signalled = server.clone();
    ctrlc::set_handler(move || {
        signalled.stop_calls();
        process::exit(0);
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        server.clone().serve((tokio::io::stdin(), tokio::io::stdout())).await?.waiting().await?;
        Ok(())
    });
    server.stop_calls();
    // A thread of it may be waiting for stdin.
    runtime.shutdown_background();
    served
}

impl Server {
    /// Waits for them, so that no child process or scratch copy is left behind.
    fn stop_calls(&self) {
        let mut calls = self.calls.lock().unwrap_or_else(PoisonError::into_inner);
        calls.iter().for_each(|work| work.control.cancel());
        mem::take(&mut *calls).into_iter().for_each(|work| drop(work.thread.join()));
    }

    async fn answer(
        &self,
        tool: &'static Tool,
        arguments: Value,
        context: RequestContext<RoleServer>,
    ) -> Result<Value> {
        tool.admit(&self.policy)?;
        let (control, (sender, answer)) = (reporting_control(&context, self.policy.confinement), oneshot::channel());
        let call = Call { policy: self.policy.clone(), control: control.clone() };
        let thread = lacuna_engine::spawn("tool", move || drop(sender.send(tool.run(&call, arguments))))?;
        {
            let mut calls = self.calls.lock().unwrap_or_else(PoisonError::into_inner);
            calls.retain(|work| !work.thread.is_finished());
            calls.push(Work { control: control.clone(), thread });
        }
        let answer = context.ct.run_until_cancelled(answer).await;
        control.cancel();
        answer.ok_or_else(|| anyhow!("cancelled"))?.map_err(|_| anyhow!("Lacuna failed; please report this"))?
    }
}

/// It tells the client of each step, if that has asked for progress.
fn reporting_control(context: &RequestContext<RoleServer>, confinement: Confinement) -> Control {
    let (peer, token, steps) = (context.peer.clone(), context.meta.get_progress_token(), AtomicU32::new(0));
    let runtime = tokio::runtime::Handle::current();
    Control::new(confinement, move |step| {
        let Some(token) = token.clone() else { return };
        let progress = ProgressNotificationParam::new(token, steps.fetch_add(1, Ordering::Relaxed).into());
        let (peer, progress) = (peer.clone(), progress.with_message(step));
        runtime.spawn(async move { peer.notify_progress(progress).await });
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("lacuna", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.policy.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let allowed = TOOLS.iter().filter(|tool| tool.admit(&self.policy).is_ok());
        Ok(ListToolsResult::with_all_items(allowed.map(|tool| tool.listing(&self.policy)).collect()))
    }

    /// What goes wrong in a tool is its result, so that the model reads it.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("There is no tool `{}`.", request.name), None);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(unknown)?;
        let result = match self.answer(tool, request.arguments.unwrap_or_default().into(), context).await {
            Ok(report) => CallToolResult::structured(report),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
