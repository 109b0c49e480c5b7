--- Options, from `vim.g.ffinav` and `setup()`. They are read on each use, so neither can come too late.
local M = {}

---@class ffinav.Options
---@field binary? string The program's path.
---@field roots? string[] The workspace's directories.
---@field several? "select"|"quickfix"|"loclist" Where several definitions go.
---@field on_list? fun(list: ffinav.List)
---@field picker? fun() Shows the quickfix list, in place of its window and of `vim.ui.select()`.
---@field check_on_save? boolean
---@field float? table Options for hover's window.

---@type table<string, string>
local types = {
  binary = "string",
  roots = "table",
  several = "string",
  on_list = "function",
  picker = "function",
  check_on_save = "boolean",
  float = "table",
}

---@type any
local given = nil
---@type table<string, boolean>
local reported = {}

---@param name any
---@param value any
---@return string?
local function mistake(name, value)
  if not types[name] then
    return ("unknown option `%s`"):format(tostring(name))
  elseif type(value) ~= types[name] then
    return ("option `%s` must be a %s, not a %s"):format(name, types[name], type(value))
  elseif name == "several" and not vim.tbl_contains({ "select", "quickfix", "loclist" }, value) then
    return 'option `several` must be "select", "quickfix" or "loclist"'
  elseif name == "roots" then
    for index, root in pairs(value) do
      if type(index) ~= "number" or type(root) ~= "string" then
        return "option `roots` must be a list of strings"
      end
    end
  end
end

--- The valid options, and what is wrong with the others.
---@return ffinav.Options, string[]
function M.read()
  local options, mistakes = { several = "select" }, {}
  for _, source in ipairs({ vim.g.ffinav or {}, given or {} }) do
    if type(source) ~= "table" then
      table.insert(mistakes, "the options must be a table, not a " .. type(source))
    else
      for name, value in pairs(source) do
        local message = mistake(name, value)
        if message then
          table.insert(mistakes, message)
        else
          options[name] = value
        end
      end
    end
  end
  return options, mistakes
end

--- The options in force. Each mistake is reported once.
---@return ffinav.Options
function M.get()
  local options, mistakes = M.read()
  for _, message in ipairs(mistakes) do
    if not reported[message] then
      reported[message] = true
      vim.notify("ffinav: " .. message, vim.log.levels.WARN)
    end
  end
  return options
end

---@param options? ffinav.Options
function M.set(options)
  given = options
  M.get()
end

return M
