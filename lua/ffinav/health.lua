--- `:checkhealth ffinav`.
local client = require("ffinav.client")

local M = {}

--- The user's file. The current buffer is the report itself by now.
---@return string
local function place()
  local buffer = vim.fn.bufnr("#")
  return buffer > 0 and client.path_of(buffer) or vim.fn.getcwd()
end

--- Stands in the report until the workspace has been read.
local PLACEHOLDER = "reading the workspace..."

--- What the whole of `ffinav doctor` adds to the report.
---@param process vim.SystemCompleted
---@return string[]
local function survey_lines(process)
  local report, reason = client.decode(process)
  if not report then
    return { "ERROR " .. (reason or "no answer") }
  end
  local dialects = vim.tbl_keys(report.dialects)
  table.sort(dialects)
  local lines = {
    "framework dialects: " .. (#dialects > 0 and table.concat(dialects, ", ") or "none"),
    "snapshot: " .. (report.snapshot and report.snapshot.state or "missing"),
  }
  for _, skipped in ipairs(report.skipped) do
    table.insert(lines, "WARNING " .. skipped)
  end
  return lines
end

--- Puts items in place of the placeholder, if the report is still open.
---@param buffer integer
---@param items string[]
local function fill_in(buffer, items)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  for number, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) do
    if line == "- " .. PLACEHOLDER then
      local lines = vim.tbl_map(function(item)
        return "- " .. vim.fn.strtrans(item)
      end, items)
      local was_modifiable = vim.bo[buffer].modifiable
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, number - 1, number, false, lines)
      vim.bo[buffer].modifiable = was_modifiable
      return
    end
  end
end

--- Reports at once what takes no reading of the workspace, and the rest when that is done.
---@param binary string
---@param roots string[]
local function check_workspace(binary, roots)
  local arguments = { "--format", "json" }
  for _, root in ipairs(roots) do
    table.insert(arguments, "--root=" .. root)
  end
  vim.list_extend(arguments, { "--", place() })
  local started, process = pcall(vim.system, vim.list_extend({ binary, "doctor", "--brief" }, arguments))
  if not started then
    return vim.health.error("cannot run it: " .. tostring(process))
  end
  local report, reason = client.decode(process:wait(10000))
  if not report then
    return vim.health.error(reason or "no answer")
  end
  vim.health.ok(("version %s, protocol %d"):format(report.binary_version, report.version))
  vim.health.ok("root: " .. table.concat(report.roots, ", "))
  vim.health.info(PLACEHOLDER)

  local buffer = vim.api.nvim_get_current_buf()
  ---@param completed vim.SystemCompleted
  local function on_exit(completed)
    fill_in(buffer, survey_lines(completed))
  end
  vim.system(vim.list_extend({ binary, "doctor" }, arguments), {}, vim.schedule_wrap(on_exit))
end

--- A buffer's own mapping, as one made in `LspAttach`, hides a global one of the same keys.
local function check_mappings()
  local buffer = vim.fn.bufnr("#")
  local own = {}
  for _, mapping in ipairs(buffer > 0 and vim.api.nvim_buf_get_keymap(buffer, "n") or {}) do
    own[mapping.lhs] = mapping.rhs or ""
  end
  for _, mapping in ipairs(vim.api.nvim_get_keymap("n")) do
    local is_hidden = own[mapping.lhs] and not own[mapping.lhs]:find("ffinav", 1, true)
    if is_hidden and vim.startswith(mapping.rhs or "", "<Plug>(ffinav-") then
      vim.health.warn(
        ("your buffer has its own `%s`, which hides ffinav's"):format(mapping.lhs),
        ":help ffinav-LspAttach"
      )
    end
  end
end

function M.check()
  vim.health.start("ffinav")
  local options, mistakes = require("ffinav.config").read()
  for _, mistake in ipairs(mistakes) do
    vim.health.error(mistake)
  end
  check_mappings()
  local binary, reason = require("ffinav.binary").find()
  if binary then
    vim.health.ok("binary: " .. binary)
    check_workspace(binary, options.roots or {})
  else
    vim.health.error(reason or "no binary")
  end
end

return M
