--- Finding the program.
local M = {}

local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

--- The configured program, else the one built in the plugin's directory, else the one on PATH.
---@return string? path, string? reason
function M.find()
  local configured = require("ffinav.config").get().binary
  local candidates = { vim.fs.joinpath(plugin, "target", "release", "ffinav"), "ffinav" }
  for _, candidate in ipairs(configured and { vim.fs.normalize(configured, { expand_env = false }) } or candidates) do
    if vim.fn.executable(candidate) == 1 then
      return vim.fn.exepath(candidate)
    end
  end
  if configured then
    return nil, ("the configured binary %s is not executable"):format(configured)
  end
  return nil, ("the binary is not on PATH; install it with pip, or run `cargo build --release` in %s"):format(plugin)
end

return M
