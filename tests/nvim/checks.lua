-- `:Ffinav check`.
local support = dofile(vim.env.CHECKOUT .. "/tests/nvim/support.lua")
local await = support.await
local holds = support.holds
local lists = support.lists
local press = support.press
local says = support.says

local scenarios = {}

function scenarios.checks_on_save()
  require("ffinav").setup({ check_on_save = true })
  press("Go_ffi_api.Aera<Esc>:w<CR>")
  await(function()
    return vim.diagnostic.get(0)[1] and vim.diagnostic.get(0)[1].message:find("did you mean shapes.Area", 1, true)
  end)
end

local function has_findings(lines)
  await(function()
    local found = vim.tbl_map(function(own)
      return own.lnum + 1
    end, vim.diagnostic.get(0))
    table.sort(found)
    return vim.deep_equal(found, lines)
  end)
end

function scenarios.checks_paths_and_the_workspace_into_the_quickfix_list()
  vim.fn.mkdir("my tools")
  vim.fn.writefile({ "get_global_func('shapes.Lost')" }, "my tools/a.py")
  press("2Go_ffi_api.Aera<Esc>:Ffinav check .<CR>")
  lists({ "a.py:1", "circle.py:3" })
  says("2 findings")
  holds(vim.fn.getqflist()[2].type == "E" and vim.fn.getqflist()[2].text:find("did you mean shapes.Area", 1, true))
  press(":cclose<CR>:Ffinav check my<Tab><CR>")
  lists({ "a.py:1" })
  press(":cclose<CR>:Ffinav check %<CR>")
  lists({ "circle.py:3" })
  press(":cclose<CR>:Ffinav check src<CR>")
  lists({})
  press(":cd /<CR>:Ffinav! check<CR>")
  lists({ "a.py:1", "circle.py:3" })
  press(":cclose<CR>:Ffinav check nowhere<CR>")
  says("nowhere")
end

function scenarios.a_mended_finding_goes_away()
  press("2Go_ffi_api.Aera<CR>_ffi_api.Volume<Esc>:w<CR>:Ffinav check<CR>")
  has_findings({ 3, 4 })
  press("3G$ciwArea<Esc>")
  has_findings({ 4 })
  press("ggO#<Esc>")
  has_findings({ 5 })
  press(':split src/circle.cc<CR>ggoTVM_REGISTER_GLOBAL("shapes.Volume");<Esc>:wq<CR>')
  has_findings({})
end

function scenarios.a_finding_shows_once_beside_the_server()
  press("2Go_ffi_api.Aera<Esc>:w<CR>:Ffinav check<CR>")
  has_findings({ 3 })
  vim.lsp.start(vim.tbl_extend("force", dofile(vim.env.CHECKOUT .. "/lsp/ffinav.lua"), { name = "ffinav" }))
  local function is_from_server()
    local all = vim.diagnostic.get(0)
    return #all == 1 and all[1].namespace ~= require("ffinav.check").namespace
  end
  await(is_from_server)
  press("4Go_ffi_api.Volume<Esc>:Ffinav check<CR>")
  says("2 findings")
  has_findings({ 3, 5 })
end

support.run(scenarios)
