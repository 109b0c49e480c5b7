-- For `vim.lsp.enable("ffinav")`. There are no root markers: the server finds each file's root itself,
-- so one process serves all projects.
---@type vim.lsp.Config
return {
  cmd = { require("ffinav.binary").find() or "ffinav", "lsp" },
  filetypes = {
    "python",
    "pyrex",
    "cython",
    "c",
    "cpp",
    "cuda",
    "hip",
    "objcpp",
    "rust",
    "yaml",
    "mlir",
    "tablegen",
  },
}
