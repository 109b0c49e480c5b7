--- Asking the buffer's other language servers about the cursor.
local M = {}

---@class ffinav.ServerAnswer
---@field server string The client's name.
---@field items? table[] Places, as for `setqflist()`.
---@field markdown? string

--- One question, put to every server that can answer it.
---@class ffinav.Inquiry
---@field answers ffinav.ServerAnswer[] Those that say something.
---@field package asked_at integer
---@field package open table<vim.lsp.Client, integer> The id of each request that has no response yet.
---@field package on_response? fun()
local Inquiry = {}
Inquiry.__index = Inquiry

---@param client vim.lsp.Client
---@return boolean
function M.is_ffinav(client)
  return client.name == "ffinav" or vim.tbl_get(client, "server_info", "name") == "ffinav"
end

--- The servers of the current buffer that have `op`.
---@param op string
---@return vim.lsp.Client[]
function M.having(op)
  return vim.tbl_filter(function(client)
    return not M.is_ffinav(client)
  end, vim.lsp.get_clients({ bufnr = 0, method = "textDocument/" .. op }))
end

--- Calls a client's function, which is a method only from Neovim 0.11 on.
---@param client vim.lsp.Client
---@param name string
---@return any ...
local function call(client, name, ...)
  if vim.fn.has("nvim-0.11") == 1 then
    return client[name](client, ...)
  end
  return client[name](...)
end

--- Plain text goes into a fence that is longer than any run of backticks in it.
---@param text string
---@return string
local function as_code(text)
  local fence = "```"
  while text:find(fence, 1, true) do
    fence = fence .. "`"
  end
  return ("%stext\n%s\n%s"):format(fence, text, fence)
end

---@param client vim.lsp.Client
---@param hover lsp.Hover
---@return ffinav.ServerAnswer?
local function hover_answer(client, hover)
  local text = vim.trim(table.concat(vim.lsp.util.convert_input_to_markdown_lines(hover.contents or ""), "\n"))
  if text == "" then
    return nil
  end
  local is_plain = type(hover.contents) == "table" and hover.contents.kind == "plaintext"
  return { server = client.name, markdown = is_plain and as_code(text) or text }
end

---@param client vim.lsp.Client
---@param found table One location, or a list.
---@return ffinav.ServerAnswer?
local function places_answer(client, found)
  local items = vim.lsp.util.locations_to_items(vim.islist(found) and found or { found }, client.offset_encoding)
  if #items == 0 then
    return nil
  end
  return { server = client.name, items = items }
end

---@param op string
---@return ffinav.Inquiry
function M.ask(op)
  local self = setmetatable({ answers = {}, asked_at = vim.uv.now(), open = {} }, Inquiry)
  local read = op == "hover" and hover_answer or places_answer
  for _, client in ipairs(M.having(op)) do
    local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
    local parameters = vim.tbl_extend("force", position, { context = { includeDeclaration = true } })
    ---@param result any
    local function on_response(_, result)
      self.open[client] = nil
      if type(result) == "table" then
        self.answers[#self.answers + 1] = read(client, result)
      end
      if self.on_response then
        self.on_response()
      end
    end
    -- A server inside Neovim may respond before `request` returns.
    local _, id = call(client, "request", "textDocument/" .. op, parameters, vim.schedule_wrap(on_response), 0)
    self.open[client] = id
  end
  return self
end

---@return boolean
function Inquiry:is_complete()
  return next(self.open) == nil
end

--- The names of the servers that have not responded yet.
---@return string[]
function Inquiry:awaited()
  return vim.tbl_map(function(client)
    return client.name
  end, vim.tbl_keys(self.open))
end

function Inquiry:cancel()
  self.on_response = nil
  for client, id in pairs(self.open) do
    call(client, "cancel_request", id)
  end
  self.open = {}
end

--- Calls `on_ready` once: when all have responded, or `patience` milliseconds after they were asked.
---@param patience integer
---@param on_ready fun()
function Inquiry:await(patience, on_ready)
  local is_awaited = true
  local function finish()
    if is_awaited then
      is_awaited, self.on_response = false, nil
      on_ready()
    end
  end
  self.on_response = function()
    if self:is_complete() then
      finish()
    end
  end
  vim.defer_fn(finish, math.max(0, self.asked_at + patience - vim.uv.now()))
  self.on_response()
end

--- Calls `on_late` after each response that is still to come.
---@param on_late fun()
function Inquiry:follow(on_late)
  self.on_response = on_late
end

return M
