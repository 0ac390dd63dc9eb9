-- `:checkhealth lacuna`.

local server = require('lacuna.server')

local M = {}

local VERSION_TIME_LIMIT_MS = 10000

local function check_binary()
  local binary = server.binary()
  if not binary then
    return vim.health.info('`cmd` is a function, so its binary is not checked')
  elseif vim.fn.executable(binary) == 0 then
    return vim.health.error(('`%s` is not found'):format(binary), server.INSTALL_ADVICE)
  end
  local path = vim.fn.exepath(binary)
  local has_run, result = pcall(function()
    return vim.system({ path, '--version' }, { text = true }):wait(VERSION_TIME_LIMIT_MS)
  end)
  if has_run and vim.startswith(result.stdout, 'lacuna ') then
    vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), path))
  else
    vim.health.error(("%s does not run, or is not Lacuna's server"):format(path), server.INSTALL_ADVICE)
  end
end

---@param client vim.lsp.Client
local function check_client(client)
  local root, status = client.root_dir or 'single files', server.statuses[client.id] or { state = 'indexing' }
  if status.state == 'ready' then
    vim.health.ok(('%s: files read: %d, tests found: %d'):format(root, status.files, status.tests))
  elseif status.state == 'indexing' then
    vim.health.info(root .. ': indexing')
  else
    vim.health.error(root .. ': the analysis has failed', 'Run `:Lacuna restart`, and report what `:Lacuna log` says.')
  end
end

function M.check()
  vim.health.start('Installation')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Lacuna needs Neovim 0.11 or later')
  end
  check_binary()

  vim.health.start('Workspaces')
  local clients = vim.lsp.get_clients({ name = 'lacuna' })
  if #clients == 0 then
    vim.health.info('No server is running. One starts for: ' .. table.concat(vim.lsp.config.lacuna.filetypes, ', '))
  end
  vim.iter(clients):each(check_client)
end

return M
