--- From a question to its outcome: ask ffinav and, where they can add to it, the language servers.
local client = require("ffinav.client")
local fallback = require("ffinav.fallback")
local merge = require("ffinav.merge")
local questions = require("ffinav.question")
local servers = require("ffinav.servers")
local show = require("ffinav.show")

local M = {}

-- All in milliseconds.
--- Off a key, the binary mostly answers within this time, and then no server is asked twice.
local HEAD_START = 30
--- How long later keys are held back, so that the `cw` of `gdcw` comes after Vim's own `gd`.
local HOLD = 500
--- The wait for a server whose answer can be added later.
local SHORT_WAIT = 500
--- The wait for a server before a jump or a picker, which cannot be amended.
local LONG_WAIT = 2000
--- The wait for a server when ffinav has nothing to show.
local LONGEST_WAIT = 60000

---@param response ffinav.Response
---@return boolean
local function is_empty(response)
  return not response.hover and #response.results == 0
end

--- Finding the nearest keys takes a reading of every file, so they follow in a message of their own.
---@param question ffinav.Question
---@param message string
local function suggest(question, message)
  client.send("navigate", vim.tbl_extend("error", question.request, { suggest = true }), function(response)
    if response and response.suggestions and questions.is_current(question) then
      show.message(("%s; did you mean %s?"):format(message, table.concat(response.suggestions, " or ")))
    end
  end)
end

---@param question ffinav.Question
---@param response ffinav.Response
local function report_nothing(question, response)
  local message = "no key under the cursor"
  if response.subject then
    message = ("%s: no %s found"):format(response.subject.key, question.op)
    suggest(question, message)
  elseif question.op == "list" or question.op == "symbols" then
    message = "no keys found"
  elseif question.request.op == "trace" then
    message = "no key or function under the cursor"
  end
  show.message(response.warnings[1] and ("%s (%s)"):format(message, response.warnings[1]) or message)
end

---@param question ffinav.Question
---@param response ffinav.Response
---@return ffinav.Shown?
local function present(question, response)
  if response.hover then
    show.hover(response.hover.markdown, { focus = true })
  elseif #response.results > 0 then
    return show.results(question.op, response, question.options)
  else
    report_nothing(question, response)
  end
end

--- Waits for the servers, and goes on unless the user has.
---@param question ffinav.Question
---@param inquiry ffinav.Inquiry
---@param patience integer
---@param on_ready fun()
local function await(question, inquiry, patience, on_ready)
  inquiry:await(patience, function()
    if questions.is_current(question) then
      on_ready()
    else
      inquiry:cancel()
    end
  end)
end

---@param question ffinav.Question
---@param response ffinav.Response
---@param inquiry ffinav.Inquiry
local function merge_hover(question, response, inquiry)
  await(question, inquiry, is_empty(response) and LONGEST_WAIT or SHORT_WAIT, function()
    present(question, merge.hover(response, inquiry.answers))
    inquiry:follow(function()
      local merged = merge.hover(response, inquiry.answers).hover
      if merged and questions.is_current(question) then
        show.hover(merged.markdown, { focus = false })
      end
    end)
  end)
end

---@param question ffinav.Question
---@param response ffinav.Response
---@param inquiry ffinav.Inquiry
local function merge_references(question, response, inquiry)
  local patience = show.is_taken_over(question.options) and LONG_WAIT or SHORT_WAIT
  await(question, inquiry, is_empty(response) and LONGEST_WAIT or patience, function()
    local shown = present(question, merge.places(question.op, response, inquiry.answers))
    if shown then
      inquiry:follow(function()
        show.amend(shown, question.op, merge.places(question.op, response, inquiry.answers))
      end)
    end
  end)
end

--- Shows the servers' answer, and ffinav's only if they have none.
---@param question ffinav.Question
---@param response ffinav.Response
local function prefer_servers(question, response)
  local inquiry = servers.ask(question.op)
  await(question, inquiry, is_empty(response) and LONGEST_WAIT or LONG_WAIT, function()
    inquiry:cancel()
    local bare = { subject = response.subject, results = {}, warnings = {} }
    if #inquiry.answers == 0 then
      present(question, response)
    elseif question.op == "hover" then
      present(question, merge.hover(bare, inquiry.answers))
    else
      present(question, merge.places(question.op, bare, inquiry.answers))
    end
  end)
end

--- A server can be asked only about the cursor.
---@param question ffinav.Question
---@return boolean
local function concerns_servers(question)
  return fallback.is_standard(question.op) and not question.options.key and not question.options.line
end

--- Whether a server may know better: than a guess, than nothing, or within its own language.
---@param question ffinav.Question
---@param response ffinav.Response
---@return boolean
local function is_second_best(question, response)
  local subject = response.subject
  if not subject or not concerns_servers(question) then
    return false
  end
  if subject.by_name then
    return true
  end
  return question.options.fallback and (subject.same_language or is_empty(response)) or false
end

---@param question ffinav.Question
---@param outcome ffinav.Outcome
---@return boolean
local function falls_back(question, outcome)
  return question.options.fallback and not (outcome.response and outcome.response.subject) or false
end

---@param question ffinav.Question
---@param outcome ffinav.Outcome
---@param inquiry? ffinav.Inquiry The servers' answers that are to be merged.
local function conclude(question, outcome, inquiry)
  local is_current, response = questions.is_current(question), outcome.response
  if inquiry and (not is_current or falls_back(question, outcome)) then
    inquiry:cancel()
  end
  if not is_current then
    return
  end

  if falls_back(question, outcome) then
    if outcome.reason then
      -- The mapping still works, so the cause is told only once.
      vim.notify_once("ffinav: " .. outcome.reason, vim.log.levels.WARN)
    end
    fallback.run(question.op, question.options, question.count)
  elseif not response then
    show.message(outcome.reason, vim.log.levels.ERROR)
  elseif inquiry and question.op == "hover" then
    merge_hover(question, response, inquiry)
  elseif inquiry then
    merge_references(question, response, inquiry)
  elseif is_second_best(question, response) then
    prefer_servers(question, response)
  else
    present(question, response)
  end
end

---@param op string
---@param options ffinav.CallOptions
function M.run(op, options)
  local question = questions.new(op, options)
  local pending
  if question.request.file or options.key or op == "list" then
    pending = client.start("navigate", question.request)
  else
    pending = client.settled({ response = { results = {}, warnings = { "this buffer has no file" } } })
  end

  local inquiry
  if options.fallback and concerns_servers(question) then
    local outcome = pending:wait(#servers.having(op) == 0 and HOLD or HEAD_START)
    if outcome and falls_back(question, outcome) then
      return conclude(question, outcome)
    end
    if op == "references" or op == "hover" then
      inquiry = servers.ask(op)
    end
  end
  pending:on_done(function(outcome)
    conclude(question, outcome, inquiry)
  end)
end

return M
