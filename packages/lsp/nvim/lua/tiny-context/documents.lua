-- PDF and Office files as read-only text, in the file's own buffer.

local server = require("tiny-context.server")

local M = {}

local EXTRACTED = require("tiny-context.formats").extracted
local READ_MS = 5 * 60 * 1000

local function set_text(buffer, text)
  local views = {}
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    views[window] = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split((text:gsub("\n$", "")), "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].modified = false
  for window, view in pairs(views) do
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

--- A fault is shown as the text, so that the buffer fills once the file is mended.
local function fill(buffer, on_filled)
  local params = { uri = vim.uri_from_bufnr(buffer) }
  return server.request(buffer, "workspace/textDocumentContent", params, function(message, result)
    if vim.api.nvim_buf_is_loaded(buffer) then
      set_text(buffer, message and ("[tiny-context] " .. message) or result.text)
    end
    on_filled()
  end)
end

local function read(event)
  local buffer, is_filled = event.buf, false
  -- With "nowrite", no :write can put the text in the document's place.
  vim.bo[buffer].buftype = "nowrite"
  vim.bo[buffer].swapfile = false
  vim.bo[buffer].undolevels = -1
  local cancel = fill(buffer, function()
    is_filled = true
  end)
  -- A jump to a hit needs the lines to be there when this returns. CTRL-C ends the wait.
  if not vim.wait(READ_MS, function()
    return is_filled
  end, 10) then
    cancel()
    set_text(buffer, "[tiny-context] Reading was stopped. To try again: :edit")
  end
  vim.bo[buffer].filetype = "tiny-context"
  server.attach(buffer)
end

function M.refresh(uri)
  fill(vim.uri_to_bufnr(uri), function() end)
end

function M.take_over(group)
  local patterns = {}
  for _, extension in ipairs(EXTRACTED) do
    vim.list_extend(patterns, { "*." .. extension, "*." .. extension:upper() })
  end
  vim.api.nvim_create_autocmd("BufReadCmd", { group = group, pattern = patterns, callback = read })

  -- The bundled zip plugin claims Office files too. It may be loaded before or after us.
  local function displace_zip()
    if vim.fn.exists("#zip") == 1 then
      vim.api.nvim_clear_autocmds({ group = "zip", event = "BufReadCmd", pattern = patterns })
    end
  end
  displace_zip()
  vim.api.nvim_create_autocmd("SourcePost", { group = group, pattern = "*/zipPlugin.vim", callback = displace_zip })
end

return M
