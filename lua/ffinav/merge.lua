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

--- The results of `response`, and then those places of `answers` that it lacks.
---@param op string
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.places(op, response, answers)
  local results = {}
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

  for _, result in ipairs(response.results) do
    table.insert(beside(result), result)
    table.insert(results, result)
  end
  for _, answer in ipairs(answers) do
    for _, item in ipairs(answer.items) do
      local result = as_result(item, answer.server, response.subject, op)
      local neighbours = beside(result)
      local is_repeat = vim.iter(neighbours):any(function(other)
        return overlap(result, other)
      end)
      if not is_repeat then
        table.insert(neighbours, result)
        table.insert(results, result)
      end
    end
  end
  return vim.tbl_extend("force", response, { results = results })
end

--- One hover of all. Across a border ffinav's part is on top, since a server often knows only `Unknown` there.
---@param response ffinav.Response
---@param answers ffinav.ServerAnswer[]
---@return ffinav.Response
function M.hover(response, answers)
  local parts = {}
  for _, answer in ipairs(answers) do
    if not vim.list_contains(parts, answer.markdown) then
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
