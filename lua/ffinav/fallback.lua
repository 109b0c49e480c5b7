--- What a key does when ffinav has no certain answer: the language server's action, else Vim's own.
local M = {}

---@type table<string, string>
local vim_keys = { definition = "gd", implementation = "gd", references = "[I", hover = "K" }

---@param op string
---@return vim.lsp.Client[]
local function servers(op)
  return vim.tbl_filter(function(server)
    return server.name ~= "ffinav"
  end, vim.lsp.get_clients({ bufnr = 0, method = "textDocument/" .. op }))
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
function M.run(op, options)
  if type(options.fallback) == "function" then
    options.fallback()
  elseif vim_keys[op] and #servers(op) > 0 then
    use_server(op, options)
  elseif vim_keys[op] then
    -- Typed, and not run as a command, so that a failure is Vim's usual message and no Lua trace.
    vim.api.nvim_feedkeys(vim_keys[op], "n", false)
  end
end

--- Lets a language server answer in place of a result that only matches by name.
---@param op string
---@param unless_moved fun(action: fun())
---@param options ffinav.CallOptions
---@param otherwise fun() Runs if no server has an answer.
function M.prefer_server(op, unless_moved, options, otherwise)
  local asked = servers(op)
  if #asked == 0 then
    return otherwise()
  end
  local position = vim.lsp.util.make_position_params(0, asked[1].offset_encoding)
  local parameters = vim.tbl_extend("force", position, { context = { includeDeclaration = true } })
  vim.lsp.buf_request_all(0, "textDocument/" .. op, parameters, function(answers)
    unless_moved(function()
      for _, server in ipairs(asked) do
        local result = answers[server.id] and answers[server.id].result
        if type(result) == "table" and next(result) then
          return use_server(op, options)
        end
      end
      otherwise()
    end)
  end)
end

return M
