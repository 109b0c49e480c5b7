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
---@field part? string
---@field calls? integer
---@field microseconds? number
---@field launched_by? string[]
---@field depth? integer
---@field label? string
---@field repeated? boolean
---@field parent? integer
---@field within? { name: string }
---@field severity? string
---@field code? string
---@field message? string
---@field new_text? string
---@field reason? string
---@field is_extra? boolean A server that knows the language did not give this place.
---@field server? string The language server that gave this place, if ffinav did not.

---@class ffinav.Subject
---@field key string
---@field kind? string
---@field by_name? boolean
---@field same_language? boolean

---@class ffinav.Response
---@field subject? ffinav.Subject
---@field results ffinav.Result[]
---@field skipped? ffinav.Result[]
---@field unmatched? { name: string }[]
---@field complete? boolean
---@field hover? { markdown: string }
---@field suggestions? string[]
---@field awaited? string[] The language servers whose answers are still to come.
---@field warnings string[]

--- A response, or why there is none.
---@class ffinav.Outcome
---@field response? ffinav.Response
---@field reason? string

--- A request on its way.
---@class ffinav.Pending
---@field package process? vim.SystemObj
---@field package outcome? ffinav.Outcome
---@field package listener? fun(outcome: ffinav.Outcome)
---@field package is_cancelled? boolean
local Pending = {}
Pending.__index = Pending

--- The latest request of each channel. A newer one cancels the older.
---@type table<string, ffinav.Pending>
local latest = {}

--- The last file that was asked about, and that is in no installed package.
---@type string?
local last_of_project = nil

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
  if request.file and request.file:find("[/\\]%a+%-packages[/\\]") then
    request.came_from = last_of_project
  else
    last_of_project = request.file or last_of_project
  end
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

--- Blocks until there is an outcome, for at most some milliseconds. Typed keys wait meanwhile.
---@param patience integer
---@return ffinav.Outcome?
function Pending:wait(patience)
  vim.wait(patience, function()
    return self.outcome ~= nil
  end, 5)
  return self.outcome
end

--- Calls `listener` from the main loop once there is an outcome, unless the request is cancelled first.
---@param listener fun(outcome: ffinav.Outcome)
function Pending:on_done(listener)
  self.listener = listener
  if self.outcome then
    vim.schedule(function()
      self:deliver()
    end)
  end
end

---@package
function Pending:deliver()
  if self.listener and not self.is_cancelled then
    self.listener(self.outcome)
  end
end

---@package
function Pending:cancel()
  self.is_cancelled = true
  if self.process and not self.outcome then
    self.process:kill("sigterm")
  end
end

--- A request whose outcome is known without asking.
---@param outcome ffinav.Outcome
---@return ffinav.Pending
function M.settled(outcome)
  return setmetatable({ outcome = outcome }, Pending)
end

---@param channel string
---@param request table
---@return ffinav.Pending
function M.start(channel, request)
  if latest[channel] then
    latest[channel]:cancel()
  end
  local binary, reason = require("ffinav.binary").find()
  if not binary then
    return M.settled({ reason = reason })
  end
  local pending = setmetatable({}, Pending)
  ---@param completed vim.SystemCompleted
  local function on_exit(completed)
    local response, cause = M.decode(completed)
    pending.outcome = { response = response, reason = cause }
    pending:deliver()
  end
  local input = { stdin = vim.json.encode(request) .. "\n" }
  local started, process = pcall(vim.system, { binary, "query" }, input, vim.schedule_wrap(on_exit))
  if not started then
    return M.settled({ reason = ("cannot run %s: %s"):format(binary, tostring(process)) })
  end
  pending.process, latest[channel] = process, pending
  return pending
end

---@param channel string
---@param request table
---@param on_done fun(response: ffinav.Response?, reason: string?)
function M.send(channel, request, on_done)
  M.start(channel, request):on_done(function(outcome)
    on_done(outcome.response, outcome.reason)
  end)
end

return M
