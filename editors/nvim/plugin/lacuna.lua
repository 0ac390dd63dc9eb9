if vim.g.loaded_lacuna then
  return
end
vim.g.loaded_lacuna = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('Lacuna needs Neovim 0.11 or later.', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Lacuna', function(call)
  require('lacuna.command').run(call.fargs)
end, {
  desc = 'Generate tests, jump to them, or list the gaps',
  nargs = '*',
  bar = true,
  complete = function(lead, line, cursor)
    return require('lacuna.command').complete(lead, line:sub(1, cursor))
  end,
})

vim.keymap.set('n', '<Plug>(lacuna-jump)', '<Cmd>Lacuna jump<CR>', { desc = 'Go to the test or the source' })

local group = vim.api.nvim_create_augroup('lacuna', {})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'lacuna' and vim.g.lacuna_lenses ~= false then
      require('lacuna.lenses').attach(client, event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('BufWritePre', {
  group = group,
  callback = function(event)
    if vim.g.lacuna_fix_on_save then
      require('lacuna.fixes').apply_all(event.buf)
    end
  end,
})

if vim.g.lacuna_autostart ~= false then
  -- The server checks its own settings, and no other TOML file.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
    group = group,
    pattern = 'lacuna.toml',
    callback = function(event)
      local client = require('lacuna.server').of_workspace(event.buf)
      if client then
        vim.lsp.buf_attach_client(event.buf, client.id)
      end
    end,
  })
  vim.lsp.enable('lacuna')
  -- Tells the user if the binary is missing, which Neovim itself only logs. The handler then removes itself.
  vim.api.nvim_create_autocmd('FileType', {
    group = group,
    callback = function(event)
      return vim.list_contains(vim.lsp.config.lacuna.filetypes, event.match)
        and not require('lacuna.server').require_binary()
    end,
  })
end
