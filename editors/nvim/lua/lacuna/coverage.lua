-- Shows signs for covered and uncovered lines from a coverage report, while the user has them switched on.

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace('lacuna.coverage')

---@type table<string, { text: string, group: string, like: string }>
local SIGNS = {
  covered = { text = '│', group = 'LacunaCovered', like = 'DiagnosticOk' },
  partial = { text = '┆', group = 'LacunaPartial', like = 'DiagnosticWarn' },
  uncovered = { text = '█', group = 'LacunaUncovered', like = 'DiagnosticError' },
}

local is_on = false

---@param client vim.lsp.Client
---@param buffer integer
local function paint(client, buffer)
  local tick = vim.b[buffer].changedtick
  client:request('lacuna/coverage', { uri = vim.uri_from_bufnr(buffer), keepStale = true }, function(_, lines)
    -- After another edit the signs have moved with their lines, and a newer answer follows.
    if not vim.api.nvim_buf_is_loaded(buffer) or is_on and vim.b[buffer].changedtick ~= tick then
      return
    end
    vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
    for kind, sign in pairs(is_on and lines and SIGNS or {}) do
      for _, line in ipairs(lines[kind]) do
        -- Below the signs of diagnostics.
        local group = lines.isStale and 'LacunaStale' or sign.group
        local mark = { sign_text = sign.text, sign_hl_group = group, priority = 5, strict = false }
        vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, line, 0, mark)
      end
    end
  end, buffer)
end

local function paint_all()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'lacuna' })) do
    for buffer in pairs(client.attached_buffers) do
      paint(client, buffer)
    end
  end
end

--- Redraws the signs. Called when the workspace or its reports have changed.
function M.refresh()
  if is_on then
    paint_all()
  end
end

--- Switches the signs on.
function M.show()
  is_on = true
  for _, sign in pairs(SIGNS) do
    vim.api.nvim_set_hl(0, sign.group, { link = sign.like, default = true })
  end
  vim.api.nvim_set_hl(0, 'LacunaStale', { link = 'Comment', default = true })
  paint_all()
end

function M.toggle()
  if is_on then
    is_on = false
    paint_all()
  else
    M.show()
  end
  vim.notify(is_on and 'Lacuna: lines are marked once there is a coverage report.' or 'Lacuna: coverage is off.')
end

return M
