-- Runs the scenario that $SCENARIO names in a copy of fixtures/shapes, by keystrokes.
local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

local function place()
  return ("%s:%d:%d"):format(vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.col("."))
end

local function holds(condition)
  assert(condition, debug.traceback("does not hold"))
end

local function await(condition)
  local is_met = vim.wait(20000, function()
    press("")
    return condition() and true or false
  end, 20)
  assert(is_met, debug.traceback(("at %s after %s"):format(place(), vim.inspect(messages))))
end

local function lands(expected)
  await(function()
    return place() == expected
  end)
end

local function says(text)
  await(function()
    return table.concat(messages, "\n"):find(text, 1, true)
  end)
end

local function float_shows(text)
  await(function()
    return vim.iter(vim.api.nvim_list_wins()):any(function(window)
      local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
      return vim.api.nvim_win_get_config(window).relative ~= "" and table.concat(lines):find(text, 1, true) ~= nil
    end)
  end)
end

local function attach(config, count)
  vim.lsp.start(config)
  await(function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == count
  end)
end

local second_server = { name = "second", cmd = { "python3", vim.env.CHECKOUT .. "/tests/server.py" } }
local scenarios = {}

function scenarios.jumps_and_returns()
  holds(not package.loaded["ffinav"] and not package.loaded["ffinav.config"])
  for _, back in ipairs({ "<C-o>", "<C-t>" }) do
    press("9G0fAgd")
    lands("circle.cc:11:22")
    press(back)
    lands("circle.py:9:25")
  end
  press(":Ffinav implementation<CR>")
  lands("circle.cc:7:8")
  holds(vim.deep_equal(vim.fn.getcompletion("Ffinav l", "cmdline"), { "list" }))
end

function scenarios.sees_unsaved_buffers_and_odd_names()
  local odd = "a $(touch pwned) | %#.cc"
  vim.fn.writefile({ "" }, odd)
  vim.cmd.edit(vim.fn.fnameescape(odd))
  press('i\t/* é */ TVM_REGISTER_GLOBAL("shapes.New");<Esc><C-^>')
  press("Go_ffi_api.New<Esc>gd")
  lands(odd .. ":1:32")
  holds(vim.fn.filereadable("pwned") == 0)
end

function scenarios.lists_picks_and_hovers()
  press("9G0fAK")
  float_shows("double Area(double radius)")
  press("grr")
  await(function()
    return #vim.fn.getqflist() == 3
  end)
  press(":cclose<CR>")
  vim.ui.select = function(items, options, choose)
    holds(#items == 2 and options.format_item(items[2]):find("shapes.CirclePerimeter", 1, true))
    choose(items[2])
  end
  press(":Ffinav list *meter<CR>")
  lands("circle.cc:15:1")
  local titles = {}
  require("ffinav").symbols({
    on_list = function(list)
      table.insert(titles, list.title .. " " .. #list.items)
    end,
  })
  await(function()
    return titles[1] == "ffinav symbols 3"
  end)
end

function scenarios.traces_down_and_up()
  local function lists(line, pattern)
    await(function()
      return vim.bo.buftype == "quickfix" and vim.fn.getline(line):find(pattern)
    end)
  end
  press(":edit python/shapes/raster.py<CR>5G0ff:Ffinav trace<CR>")
  lists(5, "^│ │ │ fill_tiles %[kernel%] +src/raster.cu:4$")
  press("5G<CR>")
  lands("raster.cu:4:17")
  press("<Plug>(ffinav-callers)")
  lists(5, "^│ │ │ │ draw ")
  press("5G<CR>")
  lands("raster.py:5:22")
  require("ffinav").trace({ key = "shapes::fill_circle", depth = 1 })
  says("the trace is cut at depth 1")
  holds(#vim.fn.getqflist() == 3)
end

function scenarios.falls_back_to_vim_and_to_a_server()
  press("12G$bgd")
  await(function()
    return vim.fn.line(".") == 11
  end)
  attach(second_server, 1)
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
  attach(second_server, 1)
  press("gd")
  lands("circle.py:1:3")
end

function scenarios.drops_a_late_answer()
  press("9G0fAgdgg")
  vim.wait(1500)
  holds(vim.fn.expand("%:t") == "circle.py")
  press("9G0fAgd15G0fCgd")
  lands("circle.cc:15:1")
end

function scenarios.names_what_is_wrong()
  vim.g.ffinav = { binary = "/no/such/ffinav", colour = true }
  press("12G$bgd")
  says("unknown option `colour`")
  says("/no/such/ffinav is not executable")
  await(function()
    return vim.fn.line(".") == 11
  end)
  require("ffinav").setup({ binary = "false" })
  press(":Ffinav definition<CR>")
  says("ended with status 1")
end

function scenarios.checks_on_save()
  require("ffinav").setup({ check_on_save = true })
  press("Go_ffi_api.Aera<Esc>:w<CR>")
  await(function()
    return vim.diagnostic.get(0)[1] and vim.diagnostic.get(0)[1].message:find("did you mean shapes.Area", 1, true)
  end)
end

function scenarios.renames_in_buffers()
  vim.fn.writefile({ "wanted = ['shapes.Area']" }, "late.py")
  press("9G0fA:Ffinav rename CircleDiameter<CR>")
  says("is taken")
  vim.ui.input = function(options, enter)
    holds(options.default == "Area")
    enter("Size")
  end
  press(":Ffinav rename<CR>")
  says("Skipped 1")
  holds(vim.fn.getline(9):find("_ffi_api.Size", 1, true))
  holds(vim.fn.getbufline("src/circle.cc", 11)[1]:find('"shapes.Size").set_body_typed(Area)', 1, true))
  holds(vim.fn.readfile("src/circle.cc")[11]:find("shapes.Area", 1, true))
  holds(vim.fn.getqflist()[1].text == "it matches by name only")
  press("gd")
  lands("circle.cc:11:22")
end

function scenarios.reports_health()
  press(":checkhealth ffinav<CR>")
  await(function()
    local report = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
    return report:find("protocol 1") and report:find("root: .*/project") and report:find("dialects: .*tvm")
  end)
end

local function start_ffinav_server()
  if vim.lsp.enable then
    vim.lsp.enable("ffinav")
    vim.cmd.edit()
  else
    vim.lsp.start(vim.tbl_extend("force", dofile(vim.env.CHECKOUT .. "/lsp/ffinav.lua"), { name = "ffinav" }))
  end
end

function scenarios.a_lens_lists_the_python_uses()
  vim.cmd.edit("src/circle.cc")
  start_ffinav_server()
  attach(second_server, 2)
  local client = vim.lsp.get_clients({ name = "ffinav" })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local command = vim.lsp.buf_request_sync(0, "textDocument/codeLens", params, 20000)[client.id].result[1].command
  client.commands[command.command](command, { client_id = client.id })
  await(function()
    local first = vim.fn.getqflist()[1]
    return first and vim.fn.bufname(first.bufnr):find("%.py$") and first.text:find("Area")
  end)
end

function scenarios.serves_beside_another_server()
  attach(second_server, 1)
  start_ffinav_server()
  attach(second_server, 2)
  press("9G0fA:lua vim.lsp.buf.implementation()<CR>")
  lands("circle.cc:7:8")
  press("<C-o>Go_ffi_api.Aera<Esc>")
  await(function()
    return #vim.diagnostic.get(0) == 1
  end)
end

vim.cmd.edit("python/shapes/circle.py")
local ok, reason = pcall(scenarios[vim.env.SCENARIO])
io.write(ok and "passed" or tostring(reason))
vim.cmd("qall!")
