-- What a user would write: the plugin on the runtimepath, and the README's mappings.
vim.opt.runtimepath:prepend(vim.env.CHECKOUT)
vim.o.swapfile = false
vim.keymap.set("n", "gd", "<Plug>(ffinav-definition-or-fallback)")
vim.keymap.set("n", "grr", "<Plug>(ffinav-references-or-fallback)")
vim.keymap.set("n", "K", "<Plug>(ffinav-hover-or-fallback)")
