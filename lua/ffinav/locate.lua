--- `:Ffinav locate`: the source of what a tool printed, as a list.
local client = require("ffinav.client")
local show = require("ffinav.show")

local M = {}

--- The text of some lines. A terminal breaks a long line at its width, so a full line goes on in the next.
---@param first integer
---@param last integer
---@return string
local function text_between(first, last)
  local width = vim.bo.buftype == "terminal" and vim.fn.winwidth(0) - vim.fn.getwininfo(vim.fn.win_getid())[1].textoff
  local pieces = {}
  for _, line in ipairs(vim.api.nvim_buf_get_lines(0, first - 1, last, false)) do
    table.insert(pieces, vim.fn.strdisplaywidth(line) == width and line or line .. "\n")
  end
  return table.concat(pieces)
end

---@param options ffinav.CallOptions
function M.run(options)
  local context = client.context(vim.api.nvim_get_current_buf())
  local request = { op = "locate", roots = context.roots, buffers = context.buffers }
  -- A log is seldom kept in the project that it is about.
  if context.file and vim.fs.root(0, { ".ffinav.toml", ".git" }) then
    request.workspace_of = context.file
  end
  if options.paths then
    request.input_file = options.paths[1]
  else
    request.input = options.text
      or text_between(options.line or 1, options.last_line or options.line or vim.fn.line("$"))
  end
  client.send("locate", request, function(response, reason)
    if not response then
      return show.message(reason or "no answer", vim.log.levels.ERROR)
    elseif #response.results == 0 then
      return show.summary("no kernel, frame or message of it is in the workspace", response)
    end
    show.results("locate", response, options)
    if #response.unmatched > 0 or response.warnings[1] then
      show.summary(("%d not in the workspace"):format(#response.unmatched), response)
    end
  end)
end

return M
