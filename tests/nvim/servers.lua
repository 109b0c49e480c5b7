-- The plugin beside language servers: ty, clangd, a stub, and its own.
local support = dofile(vim.env.CHECKOUT .. "/tests/nvim/support.lua")
local attach = support.attach
local await = support.await
local float_shows = support.float_shows
local holds = support.holds
local lands = support.lands
local lists = support.lists
local says = support.says
local press = support.press
local snippet = support.snippet
local start_ffinav_server = support.start_ffinav_server
local stub_server = support.stub_server

local scenarios = {}

function scenarios.falls_back_to_vim_and_to_a_server()
  press("12G$bgd")
  await(function()
    return vim.fn.line(".") == 11
  end)
  attach(stub_server(), 1)
  press("12G$bgd")
  lands("circle.py:1:3")
  press("9G0fAgd")
  lands("circle.cc:11:22")
end

function scenarios.asks_the_server_before_a_guess()
  vim.fn.writefile({ 'TVM_MODULE_VTABLE_ENTRY("run", f);' }, "module.cc")
  press('Gomod["run"]()<Esc>0frgd')
  lands("module.cc:1:26")
  press("<C-o>")
  attach(stub_server(), 1)
  press("gd")
  lands("circle.py:1:3")
end

function scenarios.a_lens_lists_the_python_uses()
  vim.cmd.edit("src/circle.cc")
  start_ffinav_server()
  attach(stub_server(), 2)
  local client = vim.lsp.get_clients({ name = "ffinav" })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local command = vim.lsp.buf_request_sync(0, "textDocument/codeLens", params, 20000)[client.id].result[1].command
  client.commands[command.command](command, { client_id = client.id })
  await(function()
    local first = vim.fn.getqflist()[1]
    return first and vim.fn.bufname(first.bufnr):find("%.py$") and first.text:find("Area")
  end)

  vim.fn.setqflist({})
  vim.cmd.cclose()
  command.arguments[3] = {}
  client.commands[command.command](command, { client_id = client.id })
  holds(vim.fn.getqflist()[1].text:find("Area"))
end

function scenarios.serves_beside_another_server()
  attach(stub_server(), 1)
  start_ffinav_server()
  attach(stub_server(), 2)
  press("9G0fA:lua vim.lsp.buf.implementation()<CR>")
  lands("circle.cc:7:8")
  press("<C-o>Go_ffi_api.Aera<Esc>")
  await(function()
    return #vim.diagnostic.get(0) == 1
  end)
end

function scenarios.merges_references_and_hover_with_ty()
  vim.fn.writefile({ "from .circle import Circle", "Circle(1.0)" }, "python/shapes/use.py")
  press('/^class Circle<CR>o"""A round shape."""<Esc>:w<CR>')
  attach({ name = "ty", cmd = { "ty", "server" }, root_dir = vim.fn.getcwd() .. "/python" }, 1)
  press("k0fCK")
  float_shows("shapes.Circle", "Defined at", "A round shape.")
  press("grr")
  await(function()
    local places = {}
    for _, item in ipairs(vim.fn.getqflist()) do
      local place = ("%s:%d:%d"):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum, item.col)
      assert(not places[place], place .. " is listed twice")
      places[place] = true
    end
    local all = table.concat(vim.tbl_keys(places), " ")
    return all:find("circle.h:", 1, true) and places["use.py:2:1"]
  end)
end

function scenarios.drops_a_servers_bare_unknown()
  attach(stub_server("--unknown"), 1)
  press("12G$bK")
  float_shows("Unknown")
  local merged = require("ffinav.merge").hover
  local has_merged = false
  require("ffinav.merge").hover = function(response, answers)
    has_merged = has_merged or #answers > 0
    return merged(response, answers)
  end
  press(":fclose!<CR>9G0fAK")
  await(function()
    return has_merged
  end)
  float_shows("double Area")
  holds(not support.float_text():find("Unknown"))
end

function scenarios.a_lens_follows_an_edit_elsewhere()
  local refreshes = 0
  vim.cmd.edit("src/circle.cc")
  local buffer = vim.api.nvim_get_current_buf()
  local config = {
    name = "ffinav",
    cmd = { vim.g.ffinav.binary, "lsp" },
    root_dir = vim.fn.getcwd(),
    capabilities = { workspace = { codeLens = { refreshSupport = true } } },
    handlers = {
      ["workspace/codeLens/refresh"] = function()
        refreshes = refreshes + 1
        return vim.NIL
      end,
    },
  }
  attach(config, 1)
  local function title()
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    local _, answer = next(vim.lsp.buf_request_sync(buffer, "textDocument/codeLens", params, 20000))
    return answer.result[1].command.title
  end
  holds(title() == "2 Python uses")
  vim.cmd.split("python/shapes/circle.py")
  attach(config, 1)
  press("Go_ffi_api.Area(1)<Esc>")
  await(function()
    return refreshes > 0
  end)
  holds(title() == "3 Python uses")
end

function scenarios.findings_follow_the_disk_under_every_root()
  vim.fn.mkdir("../other/.git", "p")
  vim.fn.writefile({ 'PYBIND11_MODULE(kiln, m) { m.def("fire", &fire); }' }, "../other/kiln.cc")
  vim.fn.writefile({ "import kiln", "kiln.cool()" }, "../other/use.py")
  local config = { name = "ffinav", cmd = { vim.g.ffinav.binary, "lsp" }, root_dir = vim.fn.getcwd() }
  vim.cmd.edit("../other/use.py")
  local other = vim.api.nvim_get_current_buf()
  attach(config, 1)
  await(function()
    return #vim.diagnostic.get(other) == 1
  end)
  vim.cmd.split("python/shapes/circle.py")
  attach(config, 1)
  vim.fn.writefile({ 'PYBIND11_MODULE(kiln, m) { m.def("cool", &cool); }' }, "../other/kiln.cc")
  await(function()
    return #vim.diagnostic.get(other) == 0
  end)
end

function scenarios.renames_an_operation_through_the_server()
  vim.fn.writefile({
    'def Pix_Dialect : Dialect { let name = "pix"; }',
    'def Pix_BlurOp : Op<Pix_Dialect, "blur">;',
  }, "Pix.td")
  vim.fn.writefile({ "%a = pix.blur" }, "a.mlir")
  vim.cmd.edit("a.mlir")
  attach({ name = "ffinav", cmd = { vim.g.ffinav.binary, "lsp" }, root_dir = vim.fn.getcwd() }, 1)
  press("$:lua vim.lsp.buf.rename('soften')<CR>")
  await(function()
    return vim.fn.getline(1) == "%a = pix.soften"
  end)
  holds(vim.fn.getbufline("Pix.td", 2)[1] == 'def Pix_SoftenOp : Op<Pix_Dialect, "soften">;')
end

function scenarios.clangd_picks_the_overload()
  vim.fn.writefile({ "-xc++", "-D__device__=", "-D__global__=" }, "compile_flags.txt")
  vim.fn.writefile({
    "__device__ int clip(int x) { return x; }",
    "__device__ float clip(float x) { return x; }",
    "__global__ void k() { clip(1.f); }",
    "int broken = ;",
  }, "clip.cu")
  press(":edit clip.cu<CR>3G0fcK")
  float_shows("2 overloads", "clip(int x)", "clip(float x)")
  attach({ name = "clangd", cmd = { "clangd", "--log=error" }, root_dir = vim.fn.getcwd() }, 1)
  -- Its error shows that it has read the file.
  await(function()
    return #vim.diagnostic.get(0) > 0
  end)
  vim.ui.select = function()
    error("the user was asked", 0)
  end
  press("gd")
  lands("clip.cu:2:18")
  press(":fclose!<CR><C-o>K")
  float_shows("float clip(float x)", "2 overloads")
  press("grr")
  lists({ "clip.cu:2", "clip.cu:3", "clip.cu:1" })
  holds(vim.endswith(vim.fn.getqflist()[3].text, "[ffinav only]"))
end

function scenarios.a_slow_server_is_not_waited_for()
  attach(stub_server("--gate", "open"), 1)
  press("9G0fAK")
  float_shows("double Area")
  vim.fn.writefile({}, "open")
  float_shows("double Area", "from the second server")

  vim.fn.delete("open")
  press("grrj")
  lists({ "circle.cc:11", "circle.py:9", "circle.py:12" })
  vim.fn.writefile({}, "open")
  lists({ "circle.cc:11", "circle.py:9", "circle.py:12", "circle.py:1" })

  vim.fn.delete("open")
  require("ffinav").setup({ picker = function() end })
  press(":cclose<CR>9G0fAgrr")
  lists({ "circle.cc:11", "circle.py:9", "circle.py:12", "circle.py:9" })
  holds(vim.fn.getqflist()[4].text:find("second is still searching", 1, true))
  vim.fn.writefile({}, "open")
  says("a language server found 1 more")
end

function scenarios.the_server_answers_for_a_key_that_nothing_defines()
  attach(stub_server(), 1)
  press("Go_ffi_api.Elsewhere<Esc>gd")
  lands("circle.py:1:3")
end

function scenarios.mappings_in_lsp_attach_work_and_health_names_a_hidden_one()
  snippet("## Mappings in `LspAttach`")()
  attach(stub_server(), 1)
  holds(vim.fn.maparg("gd", "n", false, true).buffer == 1)
  press("9G0fAgd")
  lands("circle.cc:11:22")
  press("<C-o>12G$bgd")
  lands("circle.py:1:3")

  vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = true })
  start_ffinav_server()
  press(":checkhealth ffinav vim.lsp<CR>")
  local report
  await(function()
    report = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
    return report:find("has its own `K`", 1, true) and report:find("Active [Cc]lients")
  end)
  holds(not report:find("own `gd`", 1, true) and not report:find("Unknown filetype", 1, true))
end

support.run(scenarios)
