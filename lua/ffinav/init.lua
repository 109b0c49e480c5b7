--- The Lua API. `:help ffinav` describes it.
local M = {}

---@class ffinav.CallOptions
---@field key? string A key instead of the cursor.
---@field line? integer A line of the current buffer instead of the cursor, from 1.
---@field column? integer A byte of that line, from 1. Without it, the line's first key is meant.
---@field last_line? integer For `locate`: the end of the text that starts at `line`.
---@field modules? string[] For `stubs`: the modules that are wanted, instead of all.
---@field text? string For `locate`: what a tool printed, instead of the current buffer.
---@field paths? string[] For `check`: files and directories, whose findings go into a list. For `locate`: one file.
---@field workspace? boolean For `check`: all files, whose findings go into a list.
---@field mods? table Where a new window goes, as `smods` in `nvim_create_user_command()`.
---@field pattern? string For `list`: a glob or a substring.
---@field new_name? string For `rename`: the key's last name from now on. Without it, the user is asked.
---@field all? boolean For `trace` and `callers`: also the paths that lead nowhere. For `implementation`: all parts.
---@field depth? integer For `trace` and `callers`: the levels to show.
---@field backend? string For `trace` and `callers`: only what runs for this dispatch key.
---@field kernels? boolean For `trace`: only the leaves, each once.
---@field fallback? boolean|fun() Ask the language servers too. A function runs where ffinav knows nothing.
---@field on_list? fun(list: ffinav.List) Takes the results in place of the default handling.
---@field loclist? boolean Use the location list for several results.

---@param options? ffinav.Options
function M.setup(options)
  require("ffinav.config").set(options)
end

---@param options? ffinav.CallOptions
function M.definition(options)
  require("ffinav.navigate").run("definition", options or {})
end

---@param options? ffinav.CallOptions
function M.references(options)
  require("ffinav.navigate").run("references", options or {})
end

---@param options? ffinav.CallOptions
function M.implementation(options)
  require("ffinav.navigate").run("implementation", options or {})
end

---@param options? ffinav.CallOptions
function M.hover(options)
  require("ffinav.navigate").run("hover", options or {})
end

---@param options? ffinav.CallOptions
function M.trace(options)
  require("ffinav.navigate").run("trace", options or {})
end

---@param options? ffinav.CallOptions
function M.callers(options)
  require("ffinav.navigate").run("callers", options or {})
end

---@param options? ffinav.CallOptions
function M.list(options)
  require("ffinav.navigate").run("list", options or {})
end

---@param options? ffinav.CallOptions
function M.symbols(options)
  require("ffinav.navigate").run("symbols", options or {})
end

---@param options? ffinav.CallOptions
function M.rename(options)
  require("ffinav.rename").run(options or {})
end

---@param options? ffinav.CallOptions
function M.check(options)
  require("ffinav.check").run(options or {})
end

---@param options? ffinav.CallOptions
function M.locate(options)
  require("ffinav.locate").run(options or {})
end

---@param options? ffinav.CallOptions
function M.stubs(options)
  require("ffinav.stubs").run(options or {})
end

return M
