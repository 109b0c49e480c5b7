-- The commands and mappings, without a language server.
local support = dofile(vim.env.CHECKOUT .. "/tests/nvim/support.lua")
local await = support.await
local float_shows = support.float_shows
local holds = support.holds
local lands = support.lands
local lists = support.lists
local press = support.press
local says = support.says
local snippet = support.snippet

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
  holds(vim.deep_equal(vim.fn.getcompletion("Ffinav li", "cmdline"), { "list" }))
end

function scenarios.writes_stubs()
  vim.cmd("Ffinav stubs")
  says("wrote")
  holds(
    table.concat(vim.fn.readfile("python/shapes/_ffi_api.pyi")):find("def Area(radius: float, /) -> float", 1, true)
  )
  vim.cmd("Ffinav stubs --out")
  says("no native module is called --out")
end

function scenarios.locates_a_range_a_file_and_a_terminal()
  local function finds(command, line)
    vim.fn.setqflist({}, "f")
    vim.cmd(command)
    await(function()
      return vim.deep_equal(
        vim.tbl_map(function(item)
          return item.lnum
        end, vim.fn.getqflist()),
        { line }
      )
    end)
    vim.cmd.cclose()
  end
  vim.fn.writefile({ "Name,Total Time (ns),Instances", "fill_tiles,3000,2" }, "a b.csv")
  finds("Ffinav locate a\\ b.csv", 4)
  holds(vim.fn.getqflist()[1].text:find("3 µs, 2×: fill_tiles", 1, true))
  vim.cmd.new()
  vim.fn.setline(1, { "void fill_tiles<float>(float*, float)", "fill_pixels" })
  finds("2Ffinav locate", 3)
  vim.cmd.new()
  local channel = vim.api.nvim_open_term(0, {})
  vim.api.nvim_chan_send(channel, (" "):rep(vim.fn.winwidth(0) - 4) .. "fill_tiles\r\n")
  await(function()
    return vim.fn.getline(2):find("tiles")
  end)
  finds("Ffinav locate", 4)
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
  local function has_line(line, pattern)
    await(function()
      return vim.bo.buftype == "quickfix" and vim.fn.getline(line):find(pattern)
    end)
  end
  press(":edit python/shapes/raster.py<CR>5G0ff:Ffinav trace<CR>")
  has_line(5, "^│ │ │ fill_tiles %[kernel%] +src/raster.cu:4$")
  press("5G<CR>")
  lands("raster.cu:4:17")
  press("<Plug>(ffinav-callers)")
  has_line(5, "^│ │ │ │ draw ")
  press("5G<CR>")
  lands("raster.py:5:22")
  require("ffinav").trace({ key = "shapes::fill_circle", depth = 1 })
  says("the trace is cut at depth 1")
  holds(#vim.fn.getqflist() == 2)
  press(":Ffinav trace --backend CUDA --kernels shapes::fill_circle<CR>")
  has_line(1, "^fill_pixels %[kernel%]")
  holds(#vim.fn.getqflist() == 2)
  holds(vim.filetype.match({ filename = "blur.metal" }) == "metal")
end

function scenarios.drops_a_late_answer()
  local system, has_answered = vim.system, false
  vim.system = function(command, options, on_exit)
    return system(command, options, function(result)
      on_exit(result)
      -- This comes after what the plugin has scheduled.
      vim.schedule(function()
        has_answered = true
      end)
    end)
  end
  press("9G0fAgdgg")
  await(function()
    return has_answered
  end)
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

function scenarios.renames_in_buffers()
  vim.fn.writefile({ "wanted = ['shapes.Area']" }, "late.py")
  vim.fn.writefile({ "Area = " .. ("("):rep(300) }, "zero.py")
  press("9G0fA:Ffinav rename CircleDiameter<CR>")
  says("is taken")
  vim.ui.input = function(options, enter)
    holds(options.default == "Area")
    enter("Size")
  end
  press(":Ffinav rename<CR>")
  says("Skipped 2")
  holds(vim.fn.getline(9):find("_ffi_api.Size", 1, true))
  holds(vim.fn.getbufline("src/circle.cc", 11)[1]:find('"shapes.Size").set_body_typed(Area)', 1, true))
  holds(vim.fn.readfile("src/circle.cc")[11]:find("shapes.Area", 1, true))
  holds(vim.fn.getqflist()[1].text == "it matches by name only")
  holds(vim.fn.getqflist()[3].text:find("nests brackets", 1, true))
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

function scenarios.health_does_not_wait_for_the_workspace()
  local script = 'case "$*" in *--brief*) ;; *) until [ -e open ]; do sleep 0.05; done ;; esac; exec "%s" "$@"'
  vim.fn.writefile({ "#!/bin/sh", script:format(vim.g.ffinav.binary) }, "slow")
  vim.fn.setfperm("slow", "rwx------")
  require("ffinav").setup({ binary = vim.fn.getcwd() .. "/slow" })
  local function shows(pattern)
    await(function()
      return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n"):find(pattern)
    end)
  end
  press(":checkhealth ffinav<CR>")
  shows("protocol 1.*reading the workspace")
  vim.fn.writefile({}, "open")
  shows("dialects: .*tvm")
end

function scenarios.keeps_the_workspace_after_a_jump_into_an_installed_package()
  local package = vim.fn.getcwd() .. "/../venv/lib/site-packages/far"
  vim.fn.mkdir(package, "p")
  vim.fn.writefile({ 'register_func("far.run", run)', 'get_global_func("shapes.Area")' }, package .. "/__init__.py")
  vim.fn.writefile({ 'roots = [".", "../venv/lib/site-packages/far"]' }, ".ffinav.toml")
  press('Goget_global_func("far.run")<Esc>hhgd')
  lands("__init__.py:1:16")
  press("j$hhgd")
  lands("circle.cc:11:22")
end

function scenarios.vims_own_keys_keep_their_order_and_count()
  press("12G$bgdcwother<Esc>")
  holds(vim.fn.getline(11):find("other") and not vim.fn.getline(12):find("other"))
  vim.api.nvim_create_user_command("Keyword", function(command)
    vim.notify(("looked up %s in %d"):format(command.args, command.count))
  end, { nargs = "*", count = 0 })
  vim.bo.keywordprg = ":Keyword"
  press("11G0fo3K")
  says("looked up other in 3")

  vim.fn.writefile({ "__device__ int twice(int x);", "__global__ void k() { twice(1); }" }, "a.cu")
  press(":edit a.cu<CR>2G0ftgdcwhalf<Esc>")
  holds(vim.fn.getline(1):find("half") and vim.fn.getline(2):find("twice"))
end

function scenarios.takes_modifiers_and_ranges()
  press("9G0fA:vertical Ffinav definition<CR>")
  lands("circle.cc:11:22")
  holds(vim.fn.winlayout()[1] == "row")
  press(":tab Ffinav implementation<CR>")
  lands("circle.cc:7:8")
  holds(vim.fn.tabpagenr() == 2)
  press(":tabclose<CR>:quit<CR>gg:9Ffinav definition<CR>")
  lands("circle.cc:11:22")
  holds(vim.fn.winnr("$") == 1)
  press("<C-o>Go_ffi_api.Area, _ffi_api.CircleDiameter<Esc>viw:Ffinav definition<CR>")
  lands("circle.cc:16:1")
  press(":vertical Ffinav references shapes.Area<CR>")
  await(function()
    return vim.bo.buftype == "quickfix" and vim.fn.winlayout()[1] == "row"
  end)
end

function scenarios.suggests_and_completes_keys()
  press("Go_ffi_api.Aera<Esc>gd")
  says("shapes.Aera: no definition found; did you mean shapes.Area?")
  holds(vim.deep_equal(vim.fn.getcompletion("Ffinav definition shapes.A", "cmdline"), { "shapes.Area" }))
  press(":vertical Ffinav def perim<Tab><CR>")
  lands("circle.cc:15:1")
end

function scenarios.a_picker_gets_the_quickfix_list()
  local calls = 0
  vim.g.ffinav = vim.tbl_extend("force", vim.g.ffinav, {
    picker = function()
      calls = calls + 1
    end,
  })
  press("9G0fAgrr")
  lists({ "circle.cc:11", "circle.py:9", "circle.py:12" })
  press("gd")
  lands("circle.cc:11:22")
  holds(calls == 1 and vim.fn.winnr("$") == 1)
end

function scenarios.has_help_for_every_name()
  local directory = vim.fn.tempname()
  vim.fn.mkdir(directory .. "/doc", "p")
  vim.fn.writefile(vim.fn.readfile(vim.env.CHECKOUT .. "/doc/ffinav.txt"), directory .. "/doc/ffinav.txt")
  vim.cmd.helptags(directory .. "/doc")
  vim.opt.runtimepath:prepend(directory)
  press(":help ffinav<CR>")
  holds(vim.fn.expand("%:t") == "ffinav.txt" and vim.fn.line(".") < 4)

  local names = {}
  for name in pairs(require("ffinav")) do
    table.insert(names, ("ffinav.%s()"):format(name))
  end
  for _, mapping in ipairs(vim.api.nvim_get_keymap("n")) do
    names[#names + 1] = mapping.lhs:match("^<Plug>%(ffinav.*")
  end
  for _, action in ipairs(vim.fn.getcompletion("Ffinav ", "cmdline")) do
    table.insert(names, ":Ffinav-" .. action)
  end
  holds(#names > 30)
  local text = table.concat(vim.fn.readfile(directory .. "/doc/ffinav.txt"), "\n")
  for _, name in ipairs(names) do
    assert(text:find("*" .. name .. "*", 1, true), "no tag for " .. name)
  end
end

function scenarios.the_build_hook_tells_of_a_failure()
  vim.fn.mkdir("bin")
  vim.fn.writefile({ "#!/bin/sh", "echo 'linker not found' >&2", "exit 101" }, "bin/cargo")
  vim.fn.setfperm("bin/cargo", "rwx------")
  vim.env.PATH = vim.fn.getcwd() .. "/bin:" .. vim.env.PATH
  -- Neovim 0.10 has neither `vim.pack` nor its event, so the hook is called as `vim.pack` calls it.
  local hook
  vim.api.nvim_create_autocmd = function(_, options)
    hook = options.callback
  end
  snippet("**`vim.pack`**")()
  hook({ data = { spec = { name = "ffinav" }, kind = "install", path = "." } })
  says("linker not found")
end

support.run(scenarios)
