--- `:Ffinav`: from its words to a call of the Lua API, and their completion.
local show = require("ffinav.show")

local M = {}

--- What follows each action.
---@type table<string, "key"|"pattern"|"new_name"|"paths"|"modules"|"nothing">
local arguments = {
  definition = "key",
  references = "key",
  implementation = "key",
  hover = "key",
  trace = "key",
  callers = "key",
  list = "pattern",
  symbols = "nothing",
  rename = "new_name",
  check = "paths",
  locate = "paths",
  stubs = "modules",
}

--- The names that the program's own commands have.
---@type table<string, string>
local short_names = { def = "definition", refs = "references", impl = "implementation" }

---@param start string
---@return string[]
local function actions_starting_with(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(arguments))
  table.sort(names)
  return names
end

--- The paths that some words name. `%`, `~` and wildcards work as in `:edit`.
---@param words string[]
---@return string[]
local function paths_in(words)
  local paths = {}
  for _, word in ipairs(words) do
    local found = vim.uv.fs_stat(word) and {} or vim.fn.expand(word, false, true) --[[@as string[] ]]
    vim.list_extend(paths, #found > 0 and found or { word })
  end
  return paths
end

--- A range asks about the start of a selection, or else about the first key on its first line.
---@param command vim.api.keyset.create_user_command.command_args
---@return integer? line, integer? column
local function place_of(command)
  if command.range == 0 then
    return nil, nil
  end
  local is_selection = vim.fn.line("'<") == command.line1 and vim.fn.line("'>") == command.line2
  if command.range == 2 and is_selection and vim.fn.visualmode() ~= "V" then
    return command.line1, vim.fn.col("'<")
  end
  return command.line1, nil
end

--- Takes `--backend NAME`, `--kernels` and `--all` off the start of some words, and gives the others.
---@param words string
---@param options ffinav.CallOptions
---@return string
local function take_flags(words, options)
  local backend, after_backend = words:match("^%-%-backend[%s=]+(%S+)%s*(.*)$")
  if backend then
    options.backend = backend
    return take_flags(after_backend, options)
  end
  local flag, after_flag = words:match("^%-%-(%l+)%s*(.*)$")
  if flag == "kernels" or flag == "all" then
    options[flag] = true
    return take_flags(after_flag, options)
  end
  return words
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, rest = command.args:match("^(%S+)%s*(.-)%s*$")
  name = short_names[name] or name
  local argument = arguments[name]
  if not argument then
    local known = table.concat(actions_starting_with(""), ", ")
    return show.message(("no action is called %s; there are %s"):format(name, known), vim.log.levels.ERROR)
  end
  ---@type ffinav.CallOptions
  local options = { mods = command.smods, workspace = command.bang }
  options.line, options.column = place_of(command)
  options.last_line = options.line and command.line2
  if name == "trace" or name == "callers" or name == "implementation" then
    rest = take_flags(rest, options)
  end
  if rest ~= "" and argument == "paths" then
    options.paths = paths_in(vim.list_slice(command.fargs, 2))
  elseif argument == "modules" then
    options.modules = vim.list_slice(command.fargs, 2)
  elseif rest ~= "" and argument ~= "nothing" then
    options[argument] = rest
  end
  require("ffinav")[name](options)
end

---@param start string The word that is being completed.
---@param line string
---@param position integer
---@return string[]
function M.complete(start, line, position)
  -- As in `:vertical Ffinav! check src/`.
  local action = line:sub(1, position):match("Ff%a*!?%s+(%S+)%s")
  if not action then
    return actions_starting_with(start)
  end
  local argument = arguments[short_names[action] or action]
  if argument == "key" or argument == "pattern" then
    return require("ffinav.keys").complete(start)
  elseif argument == "paths" then
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(start, "file"))
  end
  return {}
end

return M
