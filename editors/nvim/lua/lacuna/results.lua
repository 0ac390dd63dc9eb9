-- Shows a test's failures as diagnostics and in the quickfix list.

local server = require('lacuna.server')

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace('lacuna.results')

---@class lacuna.Outcome
---@field uri string
---@field name string
---@field state 'passed'|'failed'|'skipped'
---@field seconds number
---@field failures { message: string, line: integer }[]

--- Replaces the failures of an earlier run of the same test.
---@param outcome lacuna.Outcome
function M.show(_, outcome)
  local buffer = vim.uri_to_bufnr(outcome.uri)
  local diagnostics = vim.tbl_filter(function(diagnostic)
    return diagnostic.code ~= outcome.name
  end, vim.diagnostic.get(buffer, { namespace = NAMESPACE }))
  for _, failure in ipairs(outcome.failures) do
    local diagnostic = { lnum = failure.line, col = 0, message = failure.message, code = outcome.name, source = 'test' }
    table.insert(diagnostics, diagnostic)
  end
  vim.diagnostic.set(NAMESPACE, buffer, diagnostics)
  server.fill_quickfix('Failed tests', vim.diagnostic.toqflist(vim.diagnostic.get(nil, { namespace = NAMESPACE })))
  if outcome.state == 'failed' then
    server.tell(('%s failed. See the quickfix list.'):format(outcome.name), vim.log.levels.WARN)
  elseif outcome.state == 'passed' then
    server.tell(('%s passed in %.2f s.'):format(outcome.name, outcome.seconds))
  else
    server.tell(('%s was skipped.'):format(outcome.name), vim.log.levels.WARN)
  end
end

return M
