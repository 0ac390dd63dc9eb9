-- The `:Lacuna` command.

local gaps = require('lacuna.gaps')
local server = require('lacuna.server')

local M = {}

--- Runs one of the server's commands for the place of the cursor.
---@param command string
---@param kinds string[]?
local function at_cursor(command, kinds)
  local client = server.of_buffer()
  if not client then
    return
  end
  local buffer, place = vim.api.nvim_get_current_buf(), vim.lsp.util.make_position_params(0, client.offset_encoding)
  local order = { uri = place.textDocument.uri, position = place.position, kinds = kinds }
  server.when_indexed(client, function()
    client:request('workspace/executeCommand', { command = command, arguments = { order } }, function(problem)
      if problem then
        server.tell(problem.message, vim.log.levels.ERROR)
      end
    end, buffer)
  end)
end

--- Runs the server's binary in a terminal window.
---@param arguments string[]
local function in_terminal(arguments)
  if server.require_binary() then
    vim.cmd('botright new')
    vim.fn.jobstart({ server.binary() or 'lacuna', unpack(arguments) }, { term = true })
  end
end

---@type table<string, fun(arguments: string[])>
local SUBCOMMANDS = {
  affected = function(words)
    in_terminal({ 'affected', '--run', '--base', words[1] or 'HEAD' })
  end,
  audit = function()
    in_terminal({ 'audit' })
  end,
  cancel = function()
    at_cursor('lacuna.cancel')
  end,
  coverage = function(words)
    if words[1] == 'run' then
      require('lacuna.coverage').show()
      at_cursor('lacuna.runCoverage')
    else
      require('lacuna.coverage').toggle()
    end
  end,
  gaps = gaps.list,
  generate = function(kinds)
    at_cursor('lacuna.generate', kinds)
  end,
  jump = function()
    at_cursor('lacuna.jump')
  end,
  log = function()
    vim.cmd.tabedit(vim.fn.fnameescape(vim.lsp.log.get_filename()))
  end,
  record = function(kinds)
    at_cursor('lacuna.record', kinds)
  end,
  restart = server.restart,
  run = function()
    at_cursor('lacuna.runTest')
  end,
  verify = function(kinds)
    at_cursor('lacuna.verify', kinds)
  end,
}

local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

---@param words string[]
function M.run(words)
  local subcommand = SUBCOMMANDS[words[1]]
  if subcommand then
    subcommand(vim.list_slice(words, 2))
  else
    server.tell(('use one of %s. See `:help :Lacuna`.'):format(table.concat(NAMES, ', ')), vim.log.levels.WARN)
  end
end

--- The kinds of test that the running server can write.
---@return string[]
local function kinds()
  local client = vim.lsp.get_clients({ name = 'lacuna' })[1]
  return client and vim.tbl_get(client.server_capabilities, 'experimental', 'lacunaKinds') or {}
end

---@param lead string The word that is being typed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local subcommand = line:match('%f[%a]L%a*%s+(%S+)%s')
  local takes_kinds = vim.list_contains({ 'generate', 'record', 'verify' }, subcommand)
  local candidates = not subcommand and NAMES or takes_kinds and kinds() or subcommand == 'coverage' and { 'run' } or {}
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
