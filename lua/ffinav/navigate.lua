--- From a command to its outcome: ask, then show the answer or fall back.
local client = require("ffinav.client")
local fallback = require("ffinav.fallback")
local show = require("ffinav.show")

local M = {}

--- Where the user is. An answer for another place is dropped.
---@return table
local function whereabouts()
  return {
    window = vim.api.nvim_get_current_win(),
    buffer = vim.api.nvim_get_current_buf(),
    cursor = vim.api.nvim_win_get_cursor(0),
    edits = vim.b.changedtick,
    is_typing = vim.fn.mode():find("^[iRc]") ~= nil,
  }
end

---@param op string
---@param options ffinav.CallOptions
---@param response ffinav.Response
local function present(op, options, response)
  if response.hover then
    show.hover(response.hover.markdown)
  elseif #response.results > 0 then
    show.results(op, response, options)
  else
    local message = "no key under the cursor"
    if response.subject then
      message = ("%s: no %s found"):format(response.subject.key, op)
    elseif op == "list" or op == "symbols" then
      message = "no keys found"
    elseif show.is_tree(op) then
      message = "no key or function under the cursor"
    end
    local skipped = response.warnings[1] and (" (%s)"):format(response.warnings[1]) or ""
    vim.notify("ffinav: " .. message .. skipped, vim.log.levels.INFO)
  end
end

---@param op string
---@param options ffinav.CallOptions
function M.run(op, options)
  local start = whereabouts()
  start.is_typing = false
  local request = vim.tbl_extend("error", client.context(start.buffer), {
    op = op == "callers" and "trace" or op,
    direction = op == "callers" and "up" or nil,
    all = options.all,
    depth = options.depth,
    key = options.key,
    pattern = options.pattern,
    line = start.cursor[1],
    column = start.cursor[2] + 1,
  })
  ---@param action fun()
  local function unless_moved(action)
    if vim.deep_equal(start, whereabouts()) then
      action()
    end
  end
  ---@param response? ffinav.Response
  ---@param reason? string
  local function on_done(response, reason)
    unless_moved(function()
      if not response then
        -- With a fallback the key still works, so the cause is told only once.
        local notify = options.fallback and vim.notify_once or vim.notify
        notify("ffinav: " .. reason, options.fallback and vim.log.levels.WARN or vim.log.levels.ERROR)
      end
      local is_guess = response and response.subject and response.subject.by_name
      if options.fallback and not (response and response.subject) then
        fallback.run(op, options)
      elseif response and is_guess and not options.key and not show.is_tree(op) then
        fallback.prefer_server(op, unless_moved, options, function()
          present(op, options, response)
        end)
      elseif response then
        present(op, options, response)
      end
    end)
  end
  if request.file or options.key or op == "list" then
    client.send("navigate", request, on_done)
  else
    on_done({ results = {}, warnings = { "this buffer has no file" } })
  end
end

return M
