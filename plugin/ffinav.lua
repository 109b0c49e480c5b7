if vim.g.loaded_ffinav then
  return
end
vim.g.loaded_ffinav = true

-- A server attaches only to a buffer that has a file type. With the lowest priority, any other rule for Metal wins.
vim.filetype.add({ pattern = { [".*%.metal"] = { "metal", { priority = -math.huge } } } })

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

for name, description in pairs(actions) do
  vim.keymap.set("n", "<Plug>(ffinav-" .. name .. ")", function()
    require("ffinav")[name]()
  end, { desc = "ffinav: " .. description })
end

for _, name in ipairs({ "definition", "references", "implementation", "hover" }) do
  vim.keymap.set("n", "<Plug>(ffinav-" .. name .. "-or-fallback)", function()
    require("ffinav")[name]({ fallback = true })
  end, { desc = "ffinav: " .. actions[name] .. ", with the language server" })
end

vim.api.nvim_create_user_command("Ffinav", function(command)
  require("ffinav.command").run(command)
end, {
  nargs = "+",
  range = true,
  bang = true,
  desc = "Navigate across language borders",
  complete = function(start, line, position)
    return require("ffinav.command").complete(start, line, position)
  end,
})

vim.api.nvim_create_autocmd("BufWritePost", {
  group = vim.api.nvim_create_augroup("ffinav", {}),
  desc = "ffinav: bring the findings up to date",
  callback = function(event)
    -- Nothing is loaded for a user who has neither set an option nor used the plugin.
    if package.loaded["ffinav.config"] or vim.g.ffinav then
      require("ffinav.check").after_save(event.buf)
    end
  end,
})
