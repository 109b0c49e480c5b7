--- `:checkhealth ffinav`.
local client = require("ffinav.client")

local M = {}

--- The user's file. The current buffer is the report itself by now.
---@return string
local function place()
  local buffer = vim.fn.bufnr("#")
  return buffer > 0 and client.path_of(buffer) or vim.fn.getcwd()
end

---@param binary string
---@param roots string[]
local function check_workspace(binary, roots)
  local command = { binary, "doctor", "--format", "json" }
  for _, root in ipairs(roots) do
    table.insert(command, "--root=" .. root)
  end
  local started, process = pcall(vim.system, vim.list_extend(command, { "--", place() }))
  if not started then
    return vim.health.error("cannot run it: " .. tostring(process))
  end
  local report, reason = client.decode(process:wait(60000))
  if not report then
    return vim.health.error(reason or "no answer")
  end
  vim.health.ok(("version %s, protocol %d"):format(report.binary_version, report.version))
  vim.health.ok("root: " .. table.concat(report.roots, ", "))
  local dialects = vim.tbl_keys(report.dialects)
  table.sort(dialects)
  vim.health.info("framework dialects: " .. (#dialects > 0 and table.concat(dialects, ", ") or "none"))
  vim.health.info("snapshot: " .. (report.snapshot and report.snapshot.state or "missing"))
  for _, skipped in ipairs(report.skipped) do
    vim.health.warn(skipped)
  end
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
