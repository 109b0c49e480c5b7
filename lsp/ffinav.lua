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
      -- A file whose lenses count very many places lists none of them.
      if #locations == 0 and not vim.startswith(command.title, "0 ") then
        local uri = command.arguments[1] --[[@as string]]
        local params =
          { textDocument = { uri = uri }, position = command.arguments[2], context = { includeDeclaration = false } }
        local buffer = vim.uri_to_bufnr(uri)
        local answers = vim.lsp.buf_request_sync(buffer, "textDocument/references", params, 30000) or {}
        locations = answers[client.id] and answers[client.id].result or {}
      end
      local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
      vim.fn.setqflist({}, " ", { title = "ffinav: " .. command.title, items = items })
      vim.cmd("botright cwindow")
    end,
  },
}
