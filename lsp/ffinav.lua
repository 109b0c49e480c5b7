local filetypes =
  { "python", "pyrex", "c", "cpp", "cuda", "objcpp", "rust", "swig", "java", "yaml", "mlir", "tablegen" }

-- Neovim has none of these file types, and `:checkhealth` warns of one that nothing defines.
for filetype, example in pairs({ hip = "a.hip", cython = "a.pyx", metal = "a.metal" }) do
  local has_files = vim.list_contains(vim.fn.getcompletion(filetype, "filetype"), filetype)
  if has_files or vim.filetype.match({ filename = example }) == filetype then
    table.insert(filetypes, filetype)
  end
end

-- For `vim.lsp.enable("ffinav")`. There are no root markers: the server finds each file's root itself,
-- so one process serves all projects.
---@type vim.lsp.Config
return {
  cmd = { require("ffinav.binary").find() or "ffinav", "lsp" },
  filetypes = filetypes,
  commands = {
    -- Running a code lens lists the places that it counts.
    ---@param command lsp.Command
    ---@param context { client_id: integer }
    ["ffinav.showReferences"] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local locations = command.arguments[3] --[[@as lsp.Location[] ]]
      local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
      vim.fn.setqflist({}, " ", { title = "ffinav: " .. command.title, items = items })
      vim.cmd("botright cwindow")
    end,
  },
}
