-- The number of tests at each function. Neovim 0.12 keeps lenses fresh by itself, and 0.11 leaves that to us.

local M = {}

local IS_BUILT_IN = vim.lsp.codelens.enable ~= nil

--- Lenses are resolved before they are shown, or 0.11 would flash "Unresolved lens" at each of them.
---@param client vim.lsp.Client
---@param buffer integer
local function refresh(client, buffer)
  if vim.g.lacuna_lenses == false or not client.attached_buffers[buffer] then
    return
  end
  local tick = vim.b[buffer].changedtick
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  client:request('textDocument/codeLens', params, function(_, lenses)
    local resolved, pending = {}, #(lenses or {})
    local function show_when_whole()
      if pending == 0 and client.attached_buffers[buffer] and vim.b[buffer].changedtick == tick then
        vim.lsp.codelens.save(resolved, buffer, client.id)
        vim.lsp.codelens.display(resolved, buffer, client.id)
      end
    end
    show_when_whole()
    for _, lens in ipairs(lenses or {}) do
      client:request('codeLens/resolve', lens, function(_, result)
        resolved[#resolved + 1], pending = result, pending - 1
        show_when_whole()
      end, buffer)
    end
  end, buffer)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  if IS_BUILT_IN then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ 'BufWinEnter', 'InsertLeave', 'TextChanged' }, {
    group = vim.api.nvim_create_augroup('lacuna.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = function()
      refresh(client, buffer)
    end,
  })
  refresh(client, buffer)
end

--- Handles the server's request to refresh the lenses, which it sends when a function's tests have changed.
---@type lsp.Handler
function M.on_refresh(problem, params, context)
  if IS_BUILT_IN then
    return vim.lsp.handlers[context.method](problem, params, context)
  end
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    if #vim.fn.win_findbuf(buffer) > 0 then
      refresh(client, buffer)
    end
  end
  return vim.NIL
end

--- Offers all of a function's tests through `vim.ui.select`. The server by itself offers the nearest ten.
---@param command lsp.Command
---@param context lsp.HandlerContext
function M.run(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local function send(show, handler)
    local origin = vim.tbl_extend('force', command.arguments[1], { show = show })
    client:request('workspace/executeCommand', { command = command.command, arguments = { origin } }, handler)
  end
  local function label(test)
    local file = vim.fn.fnamemodify(vim.uri_to_fname(test.uri), ':~:.')
    return ('%s (%s:%d)'):format(test.name, file, test.range.start.line + 1)
  end
  send(false, function(_, tests)
    if not tests or #tests < 2 then
      return send(true)
    end
    vim.ui.select(tests, { prompt = 'Tests, nearest first:', format_item = label }, function(test)
      if test then
        vim.lsp.util.show_document(test, client.offset_encoding, { focus = true })
      end
    end)
  end)
  if not IS_BUILT_IN then
    -- 0.11 wipes a lens that it runs.
    refresh(client, context.bufnr)
  end
end

return M
