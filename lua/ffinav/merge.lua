--- Joining ffinav's response with what language servers said.
local M = {}

--- A server's place in the form of a result, so that all items of a list are alike.
---@param item table
---@param server string
---@param subject ffinav.Subject
---@param op string
---@return ffinav.Result
local function as_result(item, server, subject, op)
  return {
    path = item.filename,
    line = item.lnum,
    column = item.col,
    end_line = item.end_lnum or item.lnum,
    end_column = item.end_col or item.col,
    text = item.text,
    key = subject.key,
    kind = subject.kind or "",
    role = op == "references" and "reference" or op,
    server = server,
  }
end

--- As the name `Span` lies in the string `"ir.Span"`.
---@param one ffinav.Result
---@param other ffinav.Result
---@return boolean
local function overlap(one, other)
  return one.column == other.column or (one.column < other.end_column and other.column < one.end_column)
end

--- `first`, and then the places of `second` that it lacks.
---@param first ffinav.Result[]
---@param second ffinav.Result[]
---@return ffinav.Result[]
local function union(first, second)
  ---@type table<string, ffinav.Result[]>
  local on_line = {}
  --- The results so far on a result's line. A server may name the file through a symbolic link.
  ---@param result ffinav.Result
  ---@return ffinav.Result[]
  local function beside(result)
    local line = ("%s:%d"):format(vim.uv.fs_realpath(result.path) or result.path, result.line)
    on_line[line] = on_line[line] or {}
    return on_line[line]
  end

  local results = vim.list_slice(first)
  for _, result in ipairs(first) do
    table.insert(beside(result), result)
  end
  for _, result in ipairs(second) do
    local neighbours = beside(result)
    local is_repeat = vim.iter(neighbours):any(function(other)
      return overlap(result, other)
    end)
    if not is_repeat then
      table.insert(neighbours, result)
      table.insert(results, result)
    end
  end
  return results
end

--- The results of `response`, and then the servers' other places.
---@param op string
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.append(op, response, answers)
  local theirs = {}
  for _, answer in ipairs(answers) do
    for _, item in ipairs(answer.items) do
      table.insert(theirs, as_result(item, answer.server, response.subject, op))
    end
  end
  return vim.tbl_extend("force", response, { results = union(response.results, theirs) })
end

--- The servers' places alone.
---@param op string
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.theirs(op, response, answers)
  return M.append(op, { subject = response.subject, results = {}, warnings = {} }, answers)
end

--- One list of all. Within one language the servers' places come first, and ffinav's others are marked: they
--- may be in a file that no server has read, but also those of another overload.
---@param op string
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.places(op, response, answers)
  if #answers == 0 or not response.subject.same_language then
    return M.append(op, response, answers)
  end
  local extras = vim.tbl_map(function(result)
    return vim.tbl_extend("force", result, { is_extra = true })
  end, response.results)
  return vim.tbl_extend("force", response, { results = union(M.theirs(op, response, answers).results, extras) })
end

--- One hover of all. Across a border ffinav's part is on top, and a server's bare `Unknown` is dropped.
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.hover(response, answers)
  local parts = {}
  for _, answer in ipairs(answers) do
    -- As in "```python\nUnknown\n```".
    local says_nothing = response.hover and vim.trim(((answer.markdown or ""):gsub("```%a*", ""))) == "Unknown"
    if not says_nothing and not vim.list_contains(parts, answer.markdown) then
      table.insert(parts, answer.markdown)
    end
  end
  if response.hover then
    local is_last = response.subject.same_language or response.subject.by_name
    table.insert(parts, is_last and #parts + 1 or 1, response.hover.markdown)
  end
  if #parts == 0 then
    return response
  end
  return vim.tbl_extend("force", response, { hover = { markdown = table.concat(parts, "\n\n---\n\n") } })
end

return M
