-- With editors/nvim on the 'runtimepath' of Neovim 0.11 or later, `vim.lsp.enable('lacuna')` starts the server.

---@type vim.lsp.Config
return {
  cmd = { 'lacuna', 'server' },
  filetypes = { 'go', 'java', 'javascript', 'javascriptreact', 'typescript', 'typescriptreact' },
  -- The git root comes first, because the tests of one module can reach the code of another.
  root_markers = { '.git', 'go.work', 'go.mod', 'settings.gradle', 'settings.gradle.kts', 'pom.xml', 'package.json' },
}
