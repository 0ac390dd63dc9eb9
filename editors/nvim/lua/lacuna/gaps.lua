-- The workspace's gaps in the quickfix list.

local server = require('lacuna.server')

local M = {}

local TITLE = 'Test gaps'

---@param files { uri: string, gaps: lsp.Diagnostic[] }[]
---@param encoding string
local function show(files, encoding)
  local locations = {}
  for _, file in ipairs(files) do
    for _, gap in ipairs(file.gaps) do
      -- The advice that follows the first sentence would wrap most lines.
      local message = gap.message:match('^(.-%.) %u') or gap.message
      table.insert(locations, { uri = file.uri, range = gap.range, message = message })
    end
  end
  local items = vim.lsp.util.locations_to_items(locations, encoding)
  for _, item in ipairs(items) do
    item.text, item.end_lnum, item.end_col = item.user_data.message, nil, nil
  end
  local is_ours = vim.fn.getqflist({ title = 0 }).title == TITLE
  vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = TITLE, items = items })
  vim.cmd('botright cwindow')
  server.tell(#items == 1 and '1 gap.' or ('%s gaps.'):format(#items == 0 and 'no' or #items))
end

function M.list()
  local client = server.of_workspace()
  if not client then
    return
  end
  server.when_indexed(client, function()
    local folders = vim.tbl_map(function(folder)
      return folder.uri
    end, client.workspace_folders or {})
    client:request('lacuna/gaps', { folders = folders }, function(problem, files)
      if files then
        show(files, client.offset_encoding)
      else
        server.tell(problem and problem.message or 'still indexing. Try again in a moment.', vim.log.levels.WARN)
      end
    end)
  end)
end

return M
