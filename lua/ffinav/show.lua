--- Showing answers: a jump, a picker, a list or a float. A path only ever goes to functions, never into a command.
local M = {}

---@class ffinav.List: vim.fn.setqflist.what
---@field title string
---@field items table[] As for `setqflist()`, each with its result as `user_data`.
---@field context { op: string, subject: table? }

--- Where a jump starts, for the tag stack.
---@param name string
---@return table
local function origin(name)
  return { tagname = name, from = { vim.fn.bufnr(), vim.fn.line("."), vim.fn.col("."), 0 } }
end

---@param result ffinav.Result
---@param tag table
local function jump(result, tag)
  local buffer = vim.fn.bufadd(result.path)
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  local ok, reason = pcall(vim.api.nvim_win_set_buf, 0, buffer)
  if not ok then
    return vim.notify("ffinav: " .. tostring(reason), vim.log.levels.ERROR)
  end
  vim.fn.settagstack(vim.fn.win_getid(), { items = { tag } }, "t")
  vim.api.nvim_win_set_cursor(0, { math.min(result.line, vim.api.nvim_buf_line_count(buffer)), result.column - 1 })
  vim.cmd("normal! zv")
  if result.by_name then
    vim.notify(("ffinav: %s matches by name only"):format(result.key), vim.log.levels.INFO)
  end
end

---@param result ffinav.Result
---@param shows_key boolean
---@return string
local function summary(result, shows_key)
  local text = shows_key and ("%s (%s)"):format(result.key, result.kind) or vim.trim(result.text)
  return vim.fn.strtrans((text:gsub("\t", " "))) .. (result.by_name and " [by name]" or "")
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
  if result.kind == "kernel" then
    table.insert(remarks, "kernel")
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

---@param op string
---@param response ffinav.Response
---@return ffinav.List
local function as_list(op, response)
  local items = vim.tbl_map(function(result)
    return {
      filename = result.path,
      lnum = result.line,
      col = result.column,
      end_lnum = result.end_line,
      end_col = result.end_column,
      text = M.is_tree(op) and step(result) or summary(result, not response.subject),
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

---@param list ffinav.List
---@param tag table
local function pick(list, tag)
  vim.ui.select(list.items, {
    prompt = list.title,
    kind = "ffinav",
    format_item = function(item)
      return ("%s  %s:%d"):format(item.text, vim.fn.strtrans(vim.fn.fnamemodify(item.filename, ":~:.")), item.lnum)
    end,
  }, function(item)
    if item then
      jump(item.user_data, tag)
    end
  end)
end

---@param op string
---@param response ffinav.Response
---@param options ffinav.CallOptions
function M.results(op, response, options)
  local config, list = require("ffinav.config").get(), as_list(op, response)
  local on_list, tag = options.on_list or config.on_list, origin(response.results[1].key)
  local is_jump = op == "definition" or op == "implementation"
  if on_list then
    on_list(list)
  elseif is_jump and #list.items == 1 and not options.loclist then
    jump(response.results[1], tag)
  elseif not options.loclist and (op == "list" or (is_jump and config.several == "select")) then
    pick(list, tag)
  elseif options.loclist or config.several == "loclist" then
    vim.fn.setloclist(0, {}, " ", list)
    vim.cmd.lopen()
  else
    vim.fn.setqflist({}, " ", list)
    vim.cmd("botright copen")
  end
  if M.is_tree(op) and response.warnings[1] then
    vim.notify("ffinav: " .. response.warnings[1], vim.log.levels.WARN)
  end
end

---@param markdown string
function M.hover(markdown)
  local options = vim.tbl_extend("force", { focus_id = "ffinav" }, require("ffinav.config").get().float or {})
  local has_parser = pcall(vim.treesitter.get_string_parser, "", "markdown")
  vim.lsp.util.open_floating_preview(vim.split(markdown, "\n"), has_parser and "markdown" or "plaintext", options)
end

return M
