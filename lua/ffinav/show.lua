--- Showing answers: a jump, a picker, a list or a float. A path only ever goes to functions, never into a command.
local config = require("ffinav.config")
local lists = require("ffinav.lists")

local M = {}

--- Results that the user has been given.
---@class ffinav.Shown
---@field count integer
---@field id? integer Their quickfix or location list, if its window was opened.
---@field window? integer The window of a location list.

---@param text string
---@param level? integer
function M.message(text, level)
  vim.notify("ffinav: " .. text, level or vim.log.levels.INFO)
end

--- Says `text`, and with it the first of a response's warnings.
---@param text string
---@param response ffinav.Response
function M.summary(text, response)
  M.message(response.warnings[1] and ("%s (%s)"):format(text, response.warnings[1]) or text)
end

--- The modifiers that place a new window, as in `:vertical` and `:tab`, if there are any.
---@param mods? table
---@return table?
local function placement(mods)
  if mods and (mods.vertical or mods.horizontal or (mods.split or "") ~= "" or (mods.tab or -1) >= 0) then
    return { vertical = mods.vertical, horizontal = mods.horizontal, split = mods.split, tab = mods.tab }
  end
end

--- Where a jump starts, for the tag stack.
---@param name string
---@return table
local function origin(name)
  return { tagname = name, from = { vim.fn.bufnr(), vim.fn.line("."), vim.fn.col("."), 0 } }
end

---@param result ffinav.Result
---@param tag table
---@param mods? table
local function jump(result, tag, mods)
  local buffer = vim.fn.bufadd(result.path)
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  local ok, reason = pcall(function()
    if mods then
      vim.cmd.split({ mods = mods })
    end
    vim.api.nvim_win_set_buf(0, buffer)
  end)
  if not ok then
    return M.message(tostring(reason), vim.log.levels.ERROR)
  end
  vim.fn.settagstack(vim.fn.win_getid(), { items = { tag } }, "t")
  vim.api.nvim_win_set_cursor(0, { math.min(result.line, vim.api.nvim_buf_line_count(buffer)), result.column - 1 })
  vim.cmd("normal! zv")
  if result.by_name then
    M.message(("%s matches by name only"):format(result.key))
  end
end

---@param list ffinav.List
---@param tag table
---@param mods? table
local function pick(list, tag, mods)
  vim.ui.select(list.items, {
    prompt = list.title,
    kind = "ffinav",
    format_item = function(item)
      return ("%s  %s:%d"):format(item.text, vim.fn.strtrans(vim.fn.fnamemodify(item.filename, ":~:.")), item.lnum)
    end,
  }, function(item)
    if item then
      jump(item.user_data, tag, mods)
    end
  end)
end

---@param list ffinav.List
---@param mods? table
---@return ffinav.Shown
local function open_quickfix(list, mods)
  vim.fn.setqflist({}, " ", list)
  vim.cmd.copen({ mods = mods or { split = "botright" } })
  return { count = #list.items, id = vim.fn.getqflist({ id = 0 }).id }
end

---@param list ffinav.List
---@param mods? table
---@return ffinav.Shown
local function open_loclist(list, mods)
  local window = vim.api.nvim_get_current_win()
  vim.fn.setloclist(window, {}, " ", list)
  vim.cmd.lopen({ mods = mods })
  return { count = #list.items, id = vim.fn.getloclist(window, { id = 0 }).id, window = window }
end

--- A picker cannot be added to, and covers any message. So a list that is not whole says so in its last line.
---@param list ffinav.List
---@param awaited string[]
---@param picker fun()
local function open_picker(list, awaited, picker)
  for _, server in ipairs(awaited) do
    local text = ("(%s is still searching; ask again for its answer)"):format(vim.fn.strtrans(server))
    table.insert(list.items, { bufnr = vim.fn.bufnr(), lnum = vim.fn.line("."), col = vim.fn.col("."), text = text })
  end
  vim.fn.setqflist({}, " ", list)
  picker()
end

--- Whether lists go to the user's own function, which cannot be given more results afterwards.
---@param options ffinav.CallOptions
---@return boolean
function M.is_taken_over(options)
  return (options.on_list or config.get().on_list or config.get().picker) ~= nil
end

---@param op string
---@param response ffinav.Response
---@param options ffinav.CallOptions
---@return ffinav.Shown
function M.results(op, response, options)
  local settings, list, mods = config.get(), lists.of(op, response), placement(options.mods)
  local on_list, tag = options.on_list or settings.on_list, origin(response.results[1].key)
  local is_jump = op == "definition" or op == "implementation"
  local shown = { count = #list.items }
  if on_list then
    on_list(list)
  elseif is_jump and #list.items == 1 and not options.loclist then
    jump(response.results[1], tag, mods)
  elseif settings.picker and not lists.is_tree(op) and not options.loclist then
    open_picker(list, response.awaited or {}, settings.picker)
  elseif (op == "list" or (is_jump and settings.several == "select")) and not options.loclist then
    pick(list, tag, mods)
  elseif options.loclist or settings.several == "loclist" then
    shown = open_loclist(list, mods)
  else
    shown = open_quickfix(list, mods)
  end
  if lists.is_tree(op) and response.warnings[1] then
    M.message(response.warnings[1], vim.log.levels.WARN)
  end
  return shown
end

--- Adds the results that have come since `shown`. They stand at the end of `response`.
---@param shown ffinav.Shown
---@param op string
---@param response ffinav.Response
function M.amend(shown, op, response)
  local list = lists.of(op, response)
  local addition = { id = shown.id, items = vim.list_slice(list.items, shown.count + 1) }
  if #addition.items == 0 then
    return
  end
  shown.count = #list.items
  if not shown.id then
    vim.fn.setqflist({}, " ", list)
    M.message(("a language server found %d more; the quickfix list has them all"):format(#addition.items))
  elseif shown.window then
    vim.fn.setloclist(shown.window, {}, "a", addition)
  else
    vim.fn.setqflist({}, "a", addition)
  end
end

---@param markdown string
---@param behaviour { focus: boolean } Whether a hover that is open already is entered, or replaced.
function M.hover(markdown, behaviour)
  local options = vim.tbl_extend("force", { focus_id = "ffinav" }, config.get().float or {})
  if not behaviour.focus then
    options.focus = false
  end
  local has_parser = pcall(vim.treesitter.get_string_parser, "", "markdown")
  vim.lsp.util.open_floating_preview(vim.split(markdown, "\n"), has_parser and "markdown" or "plaintext", options)
end

return M
