-- Does in Neovim what a user would, step by step, and reports what it saw to neovim.test.js.
-- An error in a callback does not change Neovim's exit status, so each step waits for its visible result.

local plan = vim.json.decode(arg[1])
local PATIENCE_MS = 60000

local function wait_for(what, condition)
  local result
  vim.wait(PATIENCE_MS, function()
    result = condition()
    return result and true or false
  end, 20)
  if not result then
    local log = vim.fn.filereadable(vim.lsp.log.get_filename()) == 1 and vim.fn.readfile(vim.lsp.log.get_filename())
    error(('waited in vain for %s\n%s'):format(what, table.concat(log or {}, '\n')))
  end
  return result
end

local function untested(buffer, symbol)
  return vim.iter(vim.diagnostic.get(buffer)):find(function(found)
    local name = vim.api.nvim_buf_get_text(buffer, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
    return found.code == 'untested-method' and name == symbol
  end)
end

local function pick_code_action(word)
  local menu
  vim.ui.select = function(items, options, choose)
    menu = { titles = vim.tbl_map(options.format_item, items), items = items, choose = choose }
  end
  vim.lsp.buf.code_action()
  wait_for('the menu of code actions', function()
    return menu
  end)
  for index, title in ipairs(menu.titles) do
    if title:lower():find(word, 1, true) then
      return menu.choose(menu.items[index], index)
    end
  end
  error(('no %s action among %s'):format(word, vim.inspect(menu.titles)))
end

local function close_gap(step)
  local old_lines = vim.fn.filereadable(step.testFile) == 1 and vim.fn.readfile(step.testFile) or {}
  vim.cmd.edit(step.source)
  local source = vim.api.nvim_get_current_buf()
  local diagnostic = wait_for('a diagnostic on ' .. step.symbol, function()
    return untested(source, step.symbol)
  end)

  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  pick_code_action(step.action)
  wait_for('the new test to be shown', function()
    return vim.api.nvim_get_current_buf() ~= source and vim.bo.modified
  end)

  -- A first line such as `@Test` is in the old tests too, so the next one counts as well.
  local row = vim.api.nvim_win_get_cursor(0)[1]
  local at_cursor = table.concat(vim.api.nvim_buf_get_lines(0, row - 1, row + 1, false), '\n')
  local seen = {
    message = diagnostic.message,
    shownFile = vim.api.nvim_buf_get_name(0),
    cursorLine = vim.api.nvim_get_current_line(),
    cursorIsOnNewLine = row > 1 and not table.concat(old_lines, '\n'):find(at_cursor, 1, true),
  }

  vim.cmd.write()
  vim.cmd.buffer(source)
  wait_for('the diagnostic on ' .. step.symbol .. ' to go', function()
    return not untested(source, step.symbol)
  end)
  return seen
end

vim.opt.runtimepath:append(plan.plugin)
vim.lsp.enable('lacuna')
local report = {}
for index, step in ipairs(plan.steps) do
  report[index] = close_gap(step)
end
vim.fn.writefile({ vim.json.encode(report) }, plan.report)
