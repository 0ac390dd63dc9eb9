//! The MCP server, which offers Lacuna's commands as tools for coding agents.
//!
//! [`tools`] defines the tools, and [`policy`] decides what a client may see and do. Each call reads the workspace
//! afresh.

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
    /// The tool calls that may still be running.
    calls: Arc<Mutex<Vec<RunningCall>>>,
}

struct RunningCall {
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
    // Do not wait for the runtime, since one of its threads may be blocked reading stdin.
    runtime.shutdown_background();
    served
}

impl Server {
    /// Cancels the running calls and waits for them, so that no child process or scratch copy is left behind.
    fn stop_calls(&self) {
        let mut calls = self.calls.lock().unwrap_or_else(PoisonError::into_inner);
        calls.iter().for_each(|call| call.control.cancel());
        mem::take(&mut *calls).into_iter().for_each(|call| drop(call.thread.join()));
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
            calls.retain(|call| !call.thread.is_finished());
            calls.push(RunningCall { control: control.clone(), thread });
        }
        let answer = context.ct.run_until_cancelled(answer).await;
        control.cancel();
        answer.ok_or_else(|| anyhow!("cancelled"))?.map_err(|_| anyhow!("Lacuna failed; please report this"))?
    }
}

/// A [`Control`] that reports each step to the client, if the client asked for progress.
fn reporting_control(context: &RequestContext<RoleServer>, confinement: Confinement) -> Control {
    let peer = context.peer.clone();
    let token = context.meta.get_progress_token();
    let steps = AtomicU32::new(0);
    let runtime = tokio::runtime::Handle::current();
    Control::new(confinement, move |step| {
        let Some(token) = token.clone() else { return };
        let progress = ProgressNotificationParam::new(token, steps.fetch_add(1, Ordering::Relaxed).into());
        let peer = peer.clone();
        let progress = progress.with_message(step);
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

    /// Runs a tool. A failure is returned as the tool's result and not as a protocol error, so that the model sees it.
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
