--- `check`'s findings as diagnostics.
local client = require("ffinav.client")

local M = {}

M.namespace = vim.api.nvim_create_namespace("ffinav")

---@param result ffinav.Result
---@return table
local function diagnostic(result)
  return {
    lnum = result.line - 1,
    col = result.column - 1,
    end_lnum = result.end_line - 1,
    end_col = result.end_column - 1,
    severity = result.severity == "error" and vim.diagnostic.severity.ERROR or vim.diagnostic.severity.WARN,
    message = result.message,
    code = result.code,
    source = "ffinav",
  }
end

---@param buffer integer
---@param is_quiet boolean Nobody asked, so say little.
function M.run(buffer, is_quiet)
  local request, edits = client.context(buffer), vim.b[buffer].changedtick
  if not request.file then
    return is_quiet or vim.notify("ffinav: this buffer has no file", vim.log.levels.INFO)
  end
  request.op = "check"
  client.send("check " .. buffer, request, function(response, reason)
    if not response then
      (is_quiet and vim.notify_once or vim.notify)("ffinav: " .. reason, vim.log.levels.ERROR)
    elseif vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == edits then
      vim.diagnostic.set(M.namespace, buffer, vim.tbl_map(diagnostic, response.results))
      if not is_quiet then
        vim.notify(("ffinav: %d finding%s"):format(#response.results, #response.results == 1 and "" or "s"))
      end
    end
  end)
end

---@param buffer integer
function M.after_save(buffer)
  if require("ffinav.config").get().check_on_save then
    -- The write is complete, and counted as an edit, only after its autocommands.
    vim.schedule(function()
      if vim.api.nvim_buf_is_loaded(buffer) then
        M.run(buffer, true)
      end
    end)
  end
end

return M
