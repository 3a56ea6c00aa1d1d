-- tiny-context for Neovim 0.11+: `require("tiny-context").setup()`.

local documents = require("tiny-context.documents")
local formats = require("tiny-context.formats")
local server = require("tiny-context.server")

local M = {}

local function quickfix_item(hit, buffer)
  local where = vim.tbl_filter(function(part)
    return part ~= ""
  end, { hit.place, hit.heading })
  return {
    bufnr = buffer,
    lnum = hit.range.start.line + 1,
    -- The server counts in UTF-8 here, so its columns are bytes, as the quickfix list's are.
    col = hit.range.start.character + 1,
    text = (#where > 0 and "[" .. table.concat(where, " · ") .. "] " or "") .. hit.text,
  }
end

--- Search the workspace, and put the hits in the quickfix list, best first.
function M.search(query)
  local command = { command = "tiny-context.search", arguments = { query } }
  server.request(0, "workspace/executeCommand", command, function(message, result)
    if message or #result.hits == 0 then
      return server.warn(message or ("nothing matches " .. query))
    end
    local items = vim.tbl_map(function(hit)
      return quickfix_item(hit, vim.uri_to_bufnr(hit.uri))
    end, result.hits)
    vim.fn.setqflist({}, " ", { title = ("%s (best %d of %d)"):format(query, #items, result.total), items = items })
    vim.cmd("botright copen")
  end)
end

---@param options? { cmd?: string[], schemas?: table<string, string|string[]>, source_code?: boolean }
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    return server.warn("this plugin needs Neovim 0.11 or later.")
  end
  options = options or {}
  server.configure(options, documents.refresh)
  local group = vim.api.nvim_create_augroup("tiny-context", {})
  documents.take_over(group)

  local code = options.source_code and formats.code_filetypes or {}
  local filetypes = vim.list_extend(vim.list_slice(formats.document_filetypes), code)
  local function attach(buffer)
    local is_file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= ""
    if is_file and vim.list_contains(filetypes, vim.bo[buffer].filetype:match("^[^.]*")) then
      server.attach(buffer)
    end
  end
  vim.api.nvim_create_autocmd("FileType", {
    group = group,
    callback = function(event)
      attach(event.buf)
    end,
  })
  vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(attach)

  vim.api.nvim_create_user_command("TinyContextSearch", function(command)
    M.search(command.args)
  end, { nargs = "+", desc = "Search the workspace's documents" })
end

return M
