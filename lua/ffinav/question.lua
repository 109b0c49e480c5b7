--- What the user asked, and where.
local client = require("ffinav.client")

local M = {}

---@class ffinav.Question
---@field op string
---@field options ffinav.CallOptions
---@field request table For the binary.
---@field count integer The count that was typed before the mapping, or 0.
---@field start table The user's whereabouts at that time.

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

--- The fields of a request that say what it is about: a key, a place that is given, or the cursor.
---@param options ffinav.CallOptions
---@return table
function M.target(options)
  local place = { key = options.key, line = options.line, column = options.column }
  if not options.line then
    place.line, place.column = vim.fn.line("."), vim.fn.col(".")
  end
  return vim.tbl_extend("error", client.context(vim.api.nvim_get_current_buf()), place)
end

---@param op string
---@param options ffinav.CallOptions
---@return ffinav.Question
function M.new(op, options)
  local request = vim.tbl_extend("error", M.target(options), {
    op = op == "callers" and "trace" or op,
    direction = op == "callers" and "up" or nil,
    all = options.all,
    depth = options.depth,
    backend = options.backend,
    pattern = options.pattern,
  })
  local start = vim.tbl_extend("force", whereabouts(), { is_typing = false })
  return { op = op, options = options, request = request, count = vim.v.count, start = start }
end

--- Whether the user still waits where they asked. An answer for another place is dropped.
---@param question ffinav.Question
---@return boolean
function M.is_current(question)
  return vim.deep_equal(question.start, whereabouts())
end

--- The same, but the cursor may have moved in its window. A list of references is still wanted then.
---@param question ffinav.Question
---@return boolean
function M.is_recent(question)
  return vim.deep_equal(question.start, vim.tbl_extend("force", whereabouts(), { cursor = question.start.cursor }))
end

return M
