--- Renaming a key: the edits go into buffers, and what was skipped into the quickfix list.
local client = require("ffinav.client")
local show = require("ffinav.show")

local M = {}

--- How often each loaded buffer has been edited.
---@return table<integer, integer>
local function edit_counts()
  local counts = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and client.path_of(buffer) then
      counts[buffer] = vim.b[buffer].changedtick
    end
  end
  return counts
end

--- Loads the buffer of each result. Says why, if one cannot take its edit.
---@param results ffinav.Result[]
---@param counts table<integer, integer> The edit counts when the request was sent.
---@return table<string, integer>? buffers, string? reason
local function load(results, counts)
  local buffers = {}
  for _, result in ipairs(results) do
    local buffer = vim.fn.bufadd(result.path)
    local is_loaded = pcall(vim.fn.bufload, buffer)
    local name = vim.fn.strtrans(vim.fn.fnamemodify(result.path, ":~:."))
    if not is_loaded or not vim.bo[buffer].modifiable then
      return nil, name .. " cannot be edited"
    end
    -- A buffer may be older than its file, or have been edited since the request.
    local line = vim.api.nvim_buf_get_lines(buffer, result.line - 1, result.line, false)[1] or ""
    local is_edited = counts[buffer] and counts[buffer] ~= vim.b[buffer].changedtick
    if is_edited or not line:find(result.text, 1, true) then
      return nil, name .. " has changed; try again"
    end
    buffers[result.path] = buffer
  end
  return buffers
end

--- Fills the quickfix list with the skipped places, and then the warnings.
---@param skipped ffinav.Result[]
---@param warnings string[]
local function list_skipped(skipped, warnings)
  local items = vim.tbl_map(function(site)
    return { filename = site.path, lnum = site.line, col = site.column, text = site.reason, user_data = site }
  end, skipped)
  for _, warning in ipairs(warnings) do
    table.insert(items, { text = "warning: " .. vim.fn.strtrans(warning) })
  end
  vim.fn.setqflist({}, " ", { title = "ffinav rename: skipped", items = items })
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright copen")
  vim.api.nvim_set_current_win(window)
end

---@param response ffinav.Response
---@param counts table<integer, integer>
local function apply(response, counts)
  local buffers, reason = load(response.results, counts)
  if not buffers then
    return show.message("nothing was renamed: " .. reason, vim.log.levels.ERROR)
  end
  -- From the last to the first, so that the places before an edit stay as they are.
  for number = #response.results, 1, -1 do
    local edit = response.results[number]
    local buffer, lines = buffers[edit.path], vim.split(edit.new_text, "\r?\n")
    vim.api.nvim_buf_set_text(buffer, edit.line - 1, edit.column - 1, edit.end_line - 1, edit.end_column - 1, lines)
    vim.bo[buffer].buflisted = true
  end

  local files, skipped = vim.tbl_count(buffers), response.skipped or {}
  local message = ("changed %d places in %d buffers; :wall saves them"):format(#response.results, files)
  if #skipped == 0 and #response.warnings == 0 then
    return show.message(message, vim.log.levels.INFO)
  end
  list_skipped(skipped, response.warnings)
  if #skipped > 0 then
    message = ("%s. Skipped %d, which the quickfix list has"):format(message, #skipped)
  else
    message = ("%s. It may be incomplete: the quickfix list says why"):format(message)
  end
  show.message(message, vim.log.levels.WARN)
end

--- Sends a request, and hands on a response that is about a key.
---@param request table
---@param on_key fun(response: ffinav.Response)
local function ask(request, on_key)
  client.send("rename", request, function(response, reason)
    if not response then
      show.message(reason or "no answer", vim.log.levels.ERROR)
    elseif not response.subject or #response.results == 0 then
      show.message("no key to rename here")
    else
      on_key(response)
    end
  end)
end

---@param options ffinav.CallOptions
function M.run(options)
  local request, counts = require("ffinav.question").target(options), edit_counts()
  if not request.file and not request.key then
    return show.message("this buffer has no file")
  end
  ---@param new_name? string
  local function rename(new_name)
    if new_name and new_name ~= "" then
      ask(vim.tbl_extend("error", request, { op = "rename", new_name = new_name }), function(response)
        apply(response, counts)
      end)
    end
  end
  if options.new_name then
    return rename(options.new_name)
  end
  ask(vim.tbl_extend("error", request, { op = "definition" }), function(response)
    local key = response.subject.key
    vim.ui.input({ prompt = ("Rename %s to: "):format(vim.fn.strtrans(key)), default = key:match("[^.:]*$") }, rename)
  end)
end

return M
