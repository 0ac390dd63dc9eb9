-- Change any of this with `vim.lsp.config('lacuna', { … })`.

local lenses = require('lacuna.lenses')
local server = require('lacuna.server')

---@type vim.lsp.Config
return {
  cmd = { 'lacuna', 'server' },
  filetypes = { 'go', 'java', 'javascript', 'javascriptreact', 'kotlin', 'python', 'typescript', 'typescriptreact' },
  -- The git root comes first, because the tests of one module can reach the code of another.
  root_markers = {
    '.git',
    'go.work',
    'go.mod',
    'settings.gradle',
    'settings.gradle.kts',
    'pom.xml',
    'package.json',
    'pyproject.toml',
  },
  capabilities = {
    experimental = { lacunaStatus = true, lacunaTestResults = true },
    workspace = { codeLens = { refreshSupport = true } },
  },
  handlers = {
    ['$/progress'] = server.on_progress,
    ['lacuna/status'] = server.on_status,
    ['lacuna/testResult'] = require('lacuna.results').show,
    ['workspace/codeLens/refresh'] = lenses.on_refresh,
  },
  commands = { ['lacuna.goToTests'] = lenses.run },
  on_exit = server.on_exit,
}
