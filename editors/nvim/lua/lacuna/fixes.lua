-- Applies the fixes that are certain, before a buffer is saved.

local M = {}

--- How long a save waits for the server. After that the buffer is saved as it is.
local TIME_LIMIT_MS = 1000

---@param buffer integer
function M.apply_all(buffer)
  local client = vim.lsp.get_clients({ name = 'lacuna', bufnr = buffer })[1]
  if not client then
    return
  end
  local start = { line = 0, character = 0 }
  local answer = client:request_sync('textDocument/codeAction', {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    range = { start = start, ['end'] = start },
    context = { only = { 'source.fixAll.lacuna' }, diagnostics = {} },
  }, TIME_LIMIT_MS, buffer)
  for _, action in ipairs(answer and answer.result or {}) do
    if action.kind == 'source.fixAll.lacuna' then
      vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
    end
  end
end

return M
