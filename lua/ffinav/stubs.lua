--- `:Ffinav stubs`: a `.pyi` file for each native module, in its Python package.
local client = require("ffinav.client")
local config = require("ffinav.config")
local show = require("ffinav.show")

local M = {}

---@param options ffinav.CallOptions
function M.run(options)
  local binary, missing = require("ffinav.binary").find()
  if not binary then
    return show.message(missing or "no binary", vim.log.levels.ERROR)
  end
  local command = { binary, "stubs", "--in-place" }
  for _, root in ipairs(config.get().roots or {}) do
    table.insert(command, "--root=" .. root)
  end
  table.insert(command, "--")
  vim.list_extend(command, options.modules or {})

  local file = client.path_of(vim.api.nvim_get_current_buf())
  local directory = file and vim.fs.dirname(file)
  ---@param process vim.SystemCompleted
  local function report(process)
    local said = vim.trim(process.stderr or ""):gsub("^ffinav: ", ""):gsub("\nffinav: ", "\n")
    show.message(said, process.code == 2 and vim.log.levels.ERROR or vim.log.levels.INFO)
    vim.cmd.checktime()
  end
  local cwd = directory and vim.uv.fs_stat(directory) and directory or nil
  local ok, reason = pcall(vim.system, command, { cwd = cwd, text = true }, vim.schedule_wrap(report))
  if not ok then
    show.message(tostring(reason), vim.log.levels.ERROR)
  end
end

return M
