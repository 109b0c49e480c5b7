--- A buffer's findings as diagnostics. Each goes away when its line is edited.
local servers = require("ffinav.servers")

local M = {}

M.namespace = vim.api.nvim_create_namespace("ffinav")

--- The diagnostics of each buffer whose edits are followed.
---@type table<integer, table[]>
local shown = {}
--- The buffers whose last check found something.
---@type table<integer, boolean>
local faulty = {}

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
local function publish(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.diagnostic.set(M.namespace, buffer, vim.deepcopy(shown[buffer] or {}))
  end
end

--- What is left after the lines from `first` up to `last` were replaced by those up to `new_last`.
---@param diagnostics table[]
---@param first integer
---@param last integer
---@param new_last integer
---@return table[]
local function after_edit(diagnostics, first, last, new_last)
  local kept, shift = {}, new_last - last
  for _, own in ipairs(diagnostics) do
    if own.end_lnum < first then
      table.insert(kept, own)
    elseif own.lnum >= last then
      table.insert(kept, vim.tbl_extend("force", own, { lnum = own.lnum + shift, end_lnum = own.end_lnum + shift }))
    end
  end
  return kept
end

---@param buffer integer
local function follow_edits(buffer)
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function(_, _, _, first, last, new_last)
      if #shown[buffer] > 0 then
        shown[buffer] = after_edit(shown[buffer], first, last, new_last)
        vim.schedule_wrap(publish)(buffer)
      end
    end,
    -- This also comes when the file is read again.
    on_detach = function()
      shown[buffer] = nil
      vim.schedule_wrap(publish)(buffer)
    end,
  })
end

--- Whether `ffinav lsp` shows this buffer's findings.
---@param buffer integer
---@return boolean
function M.are_served(buffer)
  return vim.iter(vim.lsp.get_clients({ bufnr = buffer })):any(function(client)
    return servers.is_ffinav(client) and vim.tbl_get(client.config, "init_options", "diagnostics") ~= false
  end)
end

--- Whether the buffer's last check found something, even if edits have removed that since.
---@param buffer integer
---@return boolean
function M.had_any(buffer)
  return faulty[buffer] == true
end

---@param buffer integer
---@param results ffinav.Result[]
function M.set(buffer, results)
  if M.are_served(buffer) then
    results = {}
  end
  faulty[buffer] = #results > 0
  if not shown[buffer] and #results > 0 then
    shown[buffer] = {}
    follow_edits(buffer)
  end
  if shown[buffer] then
    shown[buffer] = vim.tbl_map(diagnostic, results)
    publish(buffer)
  end
end

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("ffinav-diagnostics", {}),
  desc = "ffinav: leave the findings to its language server",
  callback = function(event)
    if M.are_served(event.buf) then
      M.set(event.buf, {})
    end
  end,
})

return M
