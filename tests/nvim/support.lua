-- What scenarios are written with. Each runs in a copy of fixtures/shapes, by keystrokes.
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

local function float_text()
  local lines = {}
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      vim.list_extend(lines, vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false))
    end
  end
  return table.concat(lines)
end

--- Waits for a float that has all of the texts, in their order.
local function float_shows(...)
  local pattern = table.concat(vim.tbl_map(vim.pesc, { ... }), ".*")
  await(function()
    return float_text():find(pattern)
  end)
end

local function attach(config, count)
  vim.lsp.start(config)
  await(function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == count
  end)
end

--- The first block of Lua after `marker` in docs/neovim.md, as a function.
local function snippet(marker)
  local page = table.concat(vim.fn.readfile(vim.env.CHECKOUT .. "/docs/neovim.md"), "\n")
  local start = assert(page:find(marker, 1, true), "the page lacks the marker")
  return assert(loadstring(page:match("```lua\n(.-)```", start)), "the block is no Lua")
end

local function stub_server(...)
  return { name = "second", cmd = { "python3", vim.env.CHECKOUT .. "/tests/server.py", ... } }
end

local function start_ffinav_server()
  if vim.lsp.enable then
    vim.lsp.enable("ffinav")
    vim.cmd.edit()
  else
    vim.lsp.start(vim.tbl_extend("force", dofile(vim.env.CHECKOUT .. "/lsp/ffinav.lua"), { name = "ffinav" }))
  end
end

--- The places in the quickfix list, as in `circle.cc:11`.
local function listed()
  return vim.tbl_map(function(item)
    return ("%s:%d"):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum)
  end, vim.fn.getqflist())
end

local function lists(expected)
  await(function()
    messages.listed = listed()
    return vim.deep_equal(messages.listed, expected)
  end)
end

--- Runs the scenario that $SCENARIO names.
local function run(scenarios)
  vim.cmd.edit("python/shapes/circle.py")
  local ok, reason = pcall(scenarios[vim.env.SCENARIO])
  io.write(ok and "passed" or tostring(reason))
  vim.cmd("qall!")
end

return {
  attach = attach,
  await = await,
  float_shows = float_shows,
  float_text = float_text,
  holds = holds,
  lands = lands,
  lists = lists,
  press = press,
  run = run,
  says = says,
  snippet = snippet,
  start_ffinav_server = start_ffinav_server,
  stub_server = stub_server,
}
