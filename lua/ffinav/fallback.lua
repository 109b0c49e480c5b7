--- What a mapping does where ffinav knows nothing: the language server's action, else Vim's own.
local servers = require("ffinav.servers")

local M = {}

---@type table<string, string>
local vim_keys = { definition = "gd", implementation = "gd", references = "[I", hover = "K" }

--- Whether language servers have such a request.
---@param op string
---@return boolean
function M.is_standard(op)
  return vim_keys[op] ~= nil
end

---@param op string
---@param options ffinav.CallOptions
local function use_server(op, options)
  local list = { on_list = options.on_list, loclist = options.loclist }
  if op == "hover" then
    vim.lsp.buf.hover()
  elseif op == "references" then
    vim.lsp.buf.references(nil, list)
  else
    vim.lsp.buf[op](list)
  end
end

---@param op string
---@param options ffinav.CallOptions
---@param count integer The count that was typed before the mapping, or 0.
function M.run(op, options, count)
  if type(options.fallback) == "function" then
    options.fallback()
  elseif vim_keys[op] and #servers.having(op) > 0 then
    use_server(op, options)
  elseif vim_keys[op] then
    -- Typed, and not run as a command, so that a failure is Vim's usual message and no Lua trace.
    -- They go before any keys that the user has typed since.
    vim.api.nvim_feedkeys((count > 0 and count or "") .. vim_keys[op], "in", false)
  end
end

return M
