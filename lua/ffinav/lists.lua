--- Results as a quickfix list.
local M = {}

---@class ffinav.List: vim.fn.setqflist.what
---@field title string
---@field items table[] As for `setqflist()`, each with its result as `user_data`.
---@field context { op: string, subject: table? }

---@type table<string, string>
local ITEM_TYPES = { error = "E", warning = "W" }

---@param result ffinav.Result
---@param shows_key boolean
---@return string
local function summary(result, shows_key)
  if result.message then
    return vim.fn.strtrans(("%s [%s]"):format(result.message, result.code))
  end
  local text = shows_key and ("%s (%s)"):format(result.key, result.kind) or vim.trim(result.text)
  if result.calls then
    text = ("%.0f µs, %d×: %s"):format(result.microseconds, result.calls, text)
    text = result.launched_by and ("%s, from %s"):format(text, table.concat(result.launched_by, ", ")) or text
  end
  if result.part then
    text = ("%s: %s"):format(result.part, text)
  end
  local remark = (result.by_name and " [by name]") or (result.is_extra and " [ffinav only]") or ""
  return vim.fn.strtrans((text:gsub("\t", " "))) .. remark
end

---@param op string
---@return boolean
function M.is_tree(op)
  return op == "trace" or op == "callers"
end

--- A line of a trace. The quickfix list drops leading spaces, so bars do the indenting.
---@param result ffinav.Result
---@return string
local function step(result)
  local remarks = {}
  if result.kind == "gap" then
    table.insert(remarks, "gap: " .. result.reason)
  elseif result.kind == "library" or (result.kind == "kernel" and result.role ~= "reference") then
    table.insert(remarks, result.kind)
  end
  if result.label then
    table.insert(remarks, result.label)
  end
  if result.by_name then
    table.insert(remarks, "by name")
  end
  if result.repeated then
    table.insert(remarks, "see above")
  end
  local text = result.within and result.within.name or result.key
  if #remarks > 0 then
    text = ("%s [%s]"):format(text, table.concat(remarks, ", "))
  end
  return ("│ "):rep(result.depth) .. vim.fn.strtrans(text)
end

--- The lines of a trace in the quickfix window. The place goes last, so that the tree lines up.
---@param window { id: integer, quickfix: integer, winid: integer, start_idx: integer, end_idx: integer }
---@return string[]
local function tree_lines(window)
  local what = { id = window.id, items = true }
  local list = window.quickfix == 1 and vim.fn.getqflist(what) or vim.fn.getloclist(window.winid, what)
  local width = 0
  for _, item in ipairs(list.items) do
    width = math.max(width, math.min(vim.fn.strdisplaywidth(item.text), 72))
  end
  return vim.tbl_map(function(item)
    local path = vim.fn.strtrans(vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":~:."))
    return ("%s%s  %s:%d"):format(item.text, (" "):rep(width - vim.fn.strdisplaywidth(item.text)), path, item.lnum)
  end, vim.list_slice(list.items, window.start_idx, window.end_idx))
end

--- The kernels, library functions and gaps of a trace, each once. A leaf is a guess if each way to it has one.
---@param results ffinav.Result[]
---@return ffinav.Result[]
function M.leaves(results)
  ---@type ffinav.Result[], table<string, ffinav.Result>, boolean[]
  local leaves, known, is_guessed = {}, {}, {}
  for number, result in ipairs(results) do
    is_guessed[number] = result.by_name or (type(result.parent) == "number" and is_guessed[result.parent + 1])
    if result.kind == "kernel" or result.kind == "library" or result.kind == "gap" then
      local place = result.kind == "library" and result.key or ("%s:%d"):format(result.path, result.line)
      if not known[place] then
        known[place] = vim.tbl_extend("force", result, { depth = 0, by_name = true })
        table.insert(leaves, known[place])
      end
      known[place].by_name = known[place].by_name and is_guessed[number]
    end
  end
  return leaves
end

---@param op string
---@param response ffinav.Response
---@return ffinav.List
function M.of(op, response)
  local items = vim.tbl_map(function(result)
    return {
      filename = result.path,
      lnum = result.line,
      col = result.column,
      end_lnum = result.end_line,
      end_col = result.end_column,
      text = M.is_tree(op) and step(result) or summary(result, not response.subject),
      type = ITEM_TYPES[result.severity],
      user_data = result,
    }
  end, response.results)
  local title = vim.fn.strtrans("ffinav " .. op .. (response.subject and " " .. response.subject.key or ""))
  return {
    title = title,
    items = items,
    context = { op = op, subject = response.subject },
    quickfixtextfunc = M.is_tree(op) and tree_lines or nil,
  }
end

return M
