--- Running `check`: for a buffer into diagnostics, and for paths or the workspace into a list.
local client = require("ffinav.client")
local diagnostics = require("ffinav.diagnostics")
local show = require("ffinav.show")

local M = {}

M.namespace = diagnostics.namespace

---@param response ffinav.Response
local function tell_count(response)
  local count = ("%d finding%s"):format(#response.results, #response.results == 1 and "" or "s")
  show.summary(count, response)
end

---@param buffer integer
---@param on_done fun(response: ffinav.Response?, reason: string?)
local function check_buffer(buffer, on_done)
  local request, edits = client.context(buffer), vim.b[buffer].changedtick
  request.op = "check"
  client.send("check " .. buffer, request, function(response, reason)
    if not response then
      on_done(nil, reason)
    elseif vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == edits then
      diagnostics.set(buffer, response.results)
      on_done(response)
    end
  end)
end

---@param options ffinav.CallOptions
local function check_into_list(options)
  local request = client.context(vim.api.nvim_get_current_buf())
  -- With a `file`, that one would be checked too.
  if request.text then
    request.buffers = vim.tbl_extend("force", request.buffers or {}, { [request.file] = request.text })
  end
  request.workspace_of, request.file, request.text = request.file, nil, nil
  request.op, request.paths = "check", options.paths
  show.message("checking…")
  client.send("check", request, function(response, reason)
    if not response then
      return show.message(reason or "no answer", vim.log.levels.ERROR)
    end
    if #response.results > 0 then
      show.results("check", response, options)
    elseif vim.fn.getqflist({ title = 0 }).title == "ffinav check" then
      vim.fn.setqflist({}, "r", { items = {} })
    end
    tell_count(response)
  end)
end

---@param options ffinav.CallOptions
function M.run(options)
  local buffer = vim.api.nvim_get_current_buf()
  if options.paths or options.workspace then
    return check_into_list(options)
  elseif not client.path_of(buffer) then
    return show.message("this buffer has no file")
  end
  check_buffer(buffer, function(response, reason)
    if response then
      tell_count(response)
    else
      show.message(reason or "no answer", vim.log.levels.ERROR)
    end
  end)
end

--- Whether a write of `saved` calls for a new check of `buffer`. A finding may be mended in another file, so
--- every buffer that had one is checked again.
---@param buffer integer
---@param saved integer
---@return boolean
local function is_due(buffer, saved)
  if not vim.api.nvim_buf_is_loaded(buffer) or not client.path_of(buffer) or diagnostics.are_served(buffer) then
    return false
  end
  if buffer == saved and require("ffinav.config").get().check_on_save then
    return true
  end
  return diagnostics.had_any(buffer)
end

---@param saved integer
function M.after_save(saved)
  -- The write is complete, and counted as an edit, only after its autocommands.
  vim.schedule(function()
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      if is_due(buffer, saved) then
        check_buffer(buffer, function(_, reason)
          if reason then
            vim.notify_once("ffinav: " .. reason, vim.log.levels.ERROR)
          end
        end)
      end
    end
  end)
end

return M
