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
      text = summary(result, not response.subject),
      user_data = result,
    }
  end, response.results)
  local title = vim.fn.strtrans("ffinav " .. op .. (response.subject and " " .. response.subject.key or ""))
  return { title = title, items = items, context = { op = op, subject = response.subject } }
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
end

---@param markdown string
function M.hover(markdown)
  local options = vim.tbl_extend("force", { focus_id = "ffinav" }, require("ffinav.config").get().float or {})
  local has_parser = pcall(vim.treesitter.get_string_parser, "", "markdown")
  vim.lsp.util.open_floating_preview(vim.split(markdown, "\n"), has_parser and "markdown" or "plaintext", options)
end

return M
