-- The workspace's gaps in the quickfix list, with the riskiest file first and the weak tests last.

local server = require('lacuna.server')

local M = {}

---@param files { uri: string, gaps: lsp.Diagnostic[] }[]
---@param encoding string
local function show(files, encoding)
  local items = {}
  -- Neovim sorts locations by file, so each file is converted by itself.
  for _, file in ipairs(files) do
    local locations = vim.tbl_map(function(gap)
      -- The advice that follows the first sentence would wrap most lines.
      return { uri = file.uri, range = gap.range, message = gap.message:match('^(.-%.) %u') or gap.message }
    end, file.gaps)
    vim.list_extend(items, vim.lsp.util.locations_to_items(locations, encoding))
  end
  for _, item in ipairs(items) do
    item.text, item.end_lnum, item.end_col = item.user_data.message, nil, nil
  end
  server.fill_quickfix('Test gaps', items)
  vim.cmd('botright cwindow')
  server.tell(#items == 1 and '1 gap.' or ('%s gaps.'):format(#items == 0 and 'no' or #items))
end

---@param words string[] `changed`, and the codes of the rules to list.
function M.list(words)
  local codes = vim.tbl_filter(function(word)
    return word ~= 'changed'
  end, words)
  local client = server.of_workspace()
  if not client then
    return
  end
  server.when_indexed(client, function()
    local folders = vim.tbl_map(function(folder)
      return folder.uri
    end, client.workspace_folders or {})
    local query = { folders = folders, byRisk = true, weakTests = true, onlyChanged = #codes < #words }
    client:request('lacuna/gaps', query, function(problem, files)
      if files then
        for _, file in ipairs(#codes > 0 and files or {}) do
          file.gaps = vim.tbl_filter(function(gap)
            return vim.list_contains(codes, gap.code)
          end, file.gaps)
        end
        show(files, client.offset_encoding)
      else
        server.tell(problem and problem.message or 'still indexing. Try again in a moment.', vim.log.levels.WARN)
      end
    end)
  end)
end

return M
