-- Finds and starts the server, tracks its status, and tells the user when it fails.

local M = {}

local STOP_TIME_LIMIT_MS = 3000

---@alias lacuna.Status { state: 'indexing'|'ready'|'failed', files: integer?, tests: integer? }

--- The latest status of each server, by client id.
---@type table<integer, lacuna.Status>
M.statuses = {}

--- What to do once each server has indexed its workspace, by client id.
---@type table<integer, fun()>
local waiting = {}

---@param message string
---@param level integer?
function M.tell(message, level)
  vim.notify('Lacuna: ' .. message, level or vim.log.levels.INFO)
end

--- Puts items into the quickfix list of this title. Another list is not pushed aside for an empty one.
---@param title string
---@param items vim.quickfix.entry[]
function M.fill_quickfix(title, items)
  local is_ours = vim.fn.getqflist({ title = 0 }).title == title
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = title, items = items })
  end
end

M.INSTALL_ADVICE = 'Run `cargo install --locked --path .` in its checkout, or see `:help lacuna-binary`.'

--- The configured server binary, or nil if `cmd` is a function.
---@return string?
function M.binary()
  local cmd = vim.lsp.config.lacuna.cmd
  return type(cmd) == 'table' and cmd[1] or nil
end

--- Whether the server can be started. If not, the user is told.
---@return boolean
function M.require_binary()
  local binary = M.binary()
  local is_missing = binary and vim.fn.executable(binary) == 0
  if is_missing then
    vim.schedule(function()
      M.tell(('`%s` is not found. %s'):format(binary, M.INSTALL_ADVICE), vim.log.levels.WARN)
    end)
  end
  return not is_missing
end

--- The current buffer's client. Without one, the user is told why.
---@return vim.lsp.Client?
function M.of_buffer()
  local client = vim.lsp.get_clients({ name = 'lacuna', bufnr = 0 })[1]
  if client then
    return client
  elseif not vim.list_contains(vim.lsp.config.lacuna.filetypes, vim.bo.filetype) then
    M.tell('first put the cursor in a Java, Kotlin, TypeScript, JavaScript, Go or Python file.')
  elseif M.require_binary() then
    M.tell('the server is not running here. Start it with `:Lacuna restart`.', vim.log.levels.WARN)
  end
end

--- The current buffer's client, or else one for the current folder, which is started if need be.
---@param buffer integer? A buffer whose folder is taken in place of the current one.
---@return vim.lsp.Client?
function M.of_workspace(buffer)
  local client = vim.lsp.get_clients({ name = 'lacuna', bufnr = 0 })[1]
  if client or not M.require_binary() then
    return client
  end
  local config = vim.deepcopy(vim.lsp.config.lacuna)
  config.root_dir = vim.fs.root(buffer or vim.fn.getcwd(), config.root_markers) or vim.fn.getcwd()
  local id = vim.lsp.start(config, { attach = false })
  return id and vim.lsp.get_client_by_id(id)
end

--- Calls `work` once the workspace is indexed. Of several that wait, only the last is called.
---@param client vim.lsp.Client
---@param work fun()
function M.when_indexed(client, work)
  local status = M.statuses[client.id]
  if status and status.state ~= 'indexing' then
    return work()
  end
  M.tell('indexing…')
  waiting[client.id] = work
end

function M.restart()
  local clients = vim.lsp.get_clients({ name = 'lacuna' })
  for _, client in ipairs(clients) do
    client:stop()
  end
  vim.wait(STOP_TIME_LIMIT_MS, function()
    return #vim.lsp.get_clients({ name = 'lacuna' }) == 0
  end)
  for _, hanging in ipairs(vim.lsp.get_clients({ name = 'lacuna' })) do
    hanging:stop(true)
  end
  if M.require_binary() then
    vim.lsp.enable('lacuna')
    -- The first releases of 0.11 do not look at the buffers that are open already.
    vim.cmd.doautoall('nvim.lsp.enable FileType')
  end
end

---@param status lacuna.Status
---@param context lsp.HandlerContext
function M.on_status(_, status, context)
  local id = context.client_id
  M.statuses[id] = status
  require('lacuna.coverage').refresh()
  local work = status.state ~= 'indexing' and waiting[id]
  if work then
    waiting[id] = nil
    work()
  end
end

--- Neovim shows no progress by itself, and a run of tests takes a while.
---@type lsp.Handler
function M.on_progress(problem, params, context)
  if vim.startswith(tostring(params.token), 'lacuna/run/') then
    local step = params.value.message or params.value.title
    if step then
      vim.api.nvim_echo({ { vim.fn.strcharpart('Lacuna: ' .. step .. '…', 0, vim.v.echospace - 1) } }, false, {})
    end
  end
  return vim.lsp.handlers[context.method](problem, params, context)
end

---@param code integer
---@param signal integer
---@param id integer
function M.on_exit(code, signal, id)
  M.statuses[id], waiting[id] = nil, nil
  local was_asked_to = signal == vim.uv.constants.SIGTERM or (code == 0 and signal == 0)
  if not was_asked_to then
    vim.schedule(function()
      M.tell(
        'the server has stopped. `:Lacuna restart` starts it, and `:Lacuna log` may say why.',
        vim.log.levels.ERROR
      )
    end)
  end
end

return M
