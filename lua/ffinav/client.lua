--- One request to `ffinav query`, without blocking the editor.
local M = {}

M.PROTOCOL = 1

---@class ffinav.Result
---@field path string
---@field line integer
---@field column integer
---@field end_line integer
---@field end_column integer
---@field key string
---@field kind string
---@field role string
---@field text string
---@field by_name? boolean
---@field depth? integer
---@field label? string
---@field repeated? boolean
---@field within? { name: string }
---@field severity? string
---@field code? string
---@field message? string
---@field new_text? string
---@field reason? string

---@class ffinav.Response
---@field subject? { key: string, kind: string?, by_name: boolean? }
---@field results ffinav.Result[]
---@field skipped? ffinav.Result[]
---@field hover? { markdown: string }
---@field warnings string[]

--- The running process of each channel. A newer request on a channel cancels the older.
---@type table<string, vim.SystemObj>
local running = {}

---@param buffer integer
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n") .. "\n"
end

--- A buffer's file, if it stands for one.
---@param buffer integer
---@return string?
function M.path_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and name ~= "" and not name:find("^%a[%w+.-]+://") and name or nil
end

--- The fields that describe `buffer` and all unsaved text.
---@param buffer integer
---@return table
function M.context(buffer)
  local request = { file = M.path_of(buffer), roots = require("ffinav.config").get().roots }
  if request.file and (vim.bo[buffer].modified or not vim.uv.fs_stat(request.file)) then
    request.text = text_of(buffer)
  end
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    local path = other ~= buffer and vim.api.nvim_buf_is_loaded(other) and vim.bo[other].modified and M.path_of(other)
    if path then
      request.buffers = request.buffers or {}
      request.buffers[path] = text_of(other)
    end
  end
  return request
end

--- What a finished process said, or why it said nothing usable.
---@param process vim.SystemCompleted
---@return any response, string? reason
function M.decode(process)
  local ok, response = pcall(vim.json.decode, process.stdout or "", { luanil = { object = true } })
  if not ok or type(response) ~= "table" then
    local ending = process.signal ~= 0 and "signal " .. process.signal or "status " .. process.code
    local said = vim.trim(process.stderr or ""):match("[^\n]*")
    return nil, ("the binary ended with %s and no answer%s"):format(ending, said == "" and "" or ": " .. said)
  elseif response.version ~= M.PROTOCOL then
    return nil, ("the binary speaks protocol %s, and this plugin %d"):format(tostring(response.version), M.PROTOCOL)
  elseif not response.ok then
    return nil, response.error.message
  end
  return response
end

---@param channel string
---@param request table
---@param on_done fun(response: ffinav.Response?, reason: string?)
function M.send(channel, request, on_done)
  if running[channel] then
    running[channel]:kill("sigterm")
    running[channel] = nil
  end
  local binary, reason = require("ffinav.binary").find()
  if not binary then
    return on_done(nil, reason)
  end
  local started, process
  ---@param completed vim.SystemCompleted
  local function on_exit(completed)
    if running[channel] == process then
      running[channel] = nil
      on_done(M.decode(completed))
    end
  end
  local input = { stdin = vim.json.encode(request) .. "\n" }
  started, process = pcall(vim.system, { binary, "query" }, input, vim.schedule_wrap(on_exit))
  if not started then
    return on_done(nil, ("cannot run %s: %s"):format(binary, tostring(process)))
  end
  running[channel] = process
end

return M
