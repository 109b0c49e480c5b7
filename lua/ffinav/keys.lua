--- Completing keys on the command line.
local client = require("ffinav.client")

local M = {}

--- Milliseconds for which a first completion may block; CTRL-C ends that sooner.
local PATIENCE = 10000
--- Milliseconds after which a list is read again, in the background.
local LIFETIME = 10000

---@class ffinav.KnownKeys
---@field place string The file or directory whose workspace they are of.
---@field asked_at integer
---@field names? string[]

---@type ffinav.KnownKeys?
local known = nil

---@param response ffinav.Response
---@return string[]
local function names_in(response)
  local names = {}
  -- The results are sorted by key.
  for _, result in ipairs(response.results) do
    if result.key ~= names[#names] and not result.key:find("%c") then
      table.insert(names, result.key)
    end
  end
  return names
end

--- Listing reads every file, and completion plugins ask at each keystroke, so the last list is kept.
---@return string[]
local function all()
  local buffer = vim.api.nvim_get_current_buf()
  local place = client.path_of(buffer) or vim.fn.getcwd()
  if not known or known.place ~= place then
    known = { place = place, asked_at = -LIFETIME }
  end
  local own = known
  if vim.uv.now() - own.asked_at >= LIFETIME then
    local request = client.context(buffer)
    request.op, own.asked_at = "list", vim.uv.now()
    client.send("keys", request, function(response)
      own.names = response and names_in(response) or {}
    end)
  end
  vim.wait(PATIENCE, function()
    return own.names ~= nil
  end, 5)
  return own.names or {}
end

--- The keys that start with `typed` or, if there are none, that hold it in any case.
---@param typed string
---@return string[]
function M.complete(typed)
  local names = all()
  local starting = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, names)
  if #starting > 0 then
    return starting
  end
  return vim.tbl_filter(function(name)
    return name:lower():find(typed:lower(), 1, true) ~= nil
  end, names)
end

return M
