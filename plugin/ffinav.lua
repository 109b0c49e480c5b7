if vim.g.loaded_ffinav then
  return
end
vim.g.loaded_ffinav = true

---@type table<string, string>
local actions = {
  definition = "go to where the key under the cursor is registered",
  references = "list every use of the key under the cursor",
  implementation = "go to the code that the key under the cursor binds",
  hover = "describe the key under the cursor",
  trace = "list the calls from the cursor down to GPU kernels",
  callers = "list the callers of the function under the cursor, up to Python",
  list = "pick a key of the workspace",
  symbols = "list the keys that this file defines",
  rename = "give the key under the cursor another name, in every language",
  check = "show this file's broken links as diagnostics",
}

--- The option that an action's argument is, unless that is `key`.
---@type table<string, string>
local arguments = { list = "pattern", rename = "new_name" }

for name, description in pairs(actions) do
  vim.keymap.set("n", "<Plug>(ffinav-" .. name .. ")", function()
    require("ffinav")[name]()
  end, { desc = "ffinav: " .. description })
end

for _, name in ipairs({ "definition", "references", "implementation", "hover" }) do
  vim.keymap.set("n", "<Plug>(ffinav-" .. name .. "-or-fallback)", function()
    require("ffinav")[name]({ fallback = true })
  end, { desc = "ffinav: " .. actions[name] .. ", or ask the language server" })
end

---@param start string
---@return string[]
local function actions_starting_with(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(actions))
  table.sort(names)
  return names
end

vim.api.nvim_create_user_command("Ffinav", function(command)
  local name, argument = command.args:match("^(%S+)%s*(.*)$")
  if not actions[name] then
    local known = table.concat(actions_starting_with(""), ", ")
    vim.notify(("ffinav: no action is called %s; there are %s"):format(name, known), vim.log.levels.ERROR)
  elseif argument == "" then
    require("ffinav")[name]()
  else
    require("ffinav")[name]({ [arguments[name] or "key"] = argument })
  end
end, {
  nargs = "+",
  desc = "Navigate across language borders",
  complete = function(start, line)
    return line:match("Ffinav%s+%S+%s") and {} or actions_starting_with(start)
  end,
})

vim.api.nvim_create_autocmd("BufWritePost", {
  group = vim.api.nvim_create_augroup("ffinav", {}),
  desc = "ffinav: check the saved file, if check_on_save is set",
  callback = function(event)
    -- Nothing is loaded for a user who has set no option.
    if package.loaded["ffinav.config"] or vim.g.ffinav then
      require("ffinav.check").after_save(event.buf)
    end
  end,
})
