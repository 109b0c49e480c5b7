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
--- Without a server, how long later keys are held back, so that the `cw` of `gdcw` comes after the jump.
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
  local message = question.options.line and "no key there" or "no key under the cursor"
  if response.subject then
    message = ("%s: no %s found"):format(response.subject.key, question.op)
    suggest(question, message)
  elseif question.op == "list" or question.op == "symbols" then
    message = "no keys found"
  elseif question.request.op == "trace" then
    message = "no key or function under the cursor"
  end
  show.summary(message, response)
end

---@param question ffinav.Question
---@param response ffinav.Response
---@return ffinav.Shown?
local function present(question, response)
  if question.op == "trace" and question.options.kernels and #response.results > 0 then
    response.results = require("ffinav.lists").leaves(response.results)
    if #response.results == 0 then
      return show.summary("it reaches no kernel", response)
    end
  end
  if response.hover then
    show.hover(response.hover.markdown, { focus = true })
  elseif #response.results > 0 then
    return show.results(question.op, response, question.options)
  else
    report_nothing(question, response)
  end
end

---@param question ffinav.Question
---@param response ffinav.Response
---@param inquiry ffinav.Inquiry
local function merge_hover(question, response, inquiry)
  inquiry:await(is_empty(response) and LONGEST_WAIT or SHORT_WAIT, function()
    if not questions.is_current(question) then
      return inquiry:cancel()
    end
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
  inquiry:await(is_empty(response) and LONGEST_WAIT or patience, function()
    if not questions.is_recent(question) then
      return inquiry:cancel()
    end
    local merged = merge.places(question.op, response, inquiry.answers)
    merged.awaited = inquiry:awaited()
    local shown = present(question, merged)
    if shown then
      inquiry:follow(function()
        merged = merge.append(question.op, merged, inquiry.answers)
        show.amend(shown, question.op, merged)
      end)
    end
  end)
end

--- Shows the servers' answer, and ffinav's only if they have none.
---@param question ffinav.Question
---@param response ffinav.Response
local function prefer_servers(question, response)
  local inquiry = servers.ask(question.op)
  inquiry:await(is_empty(response) and LONGEST_WAIT or LONG_WAIT, function()
    inquiry:cancel()
    if not questions.is_current(question) then
      return
    elseif #inquiry.answers == 0 then
      present(question, response)
    elseif question.op == "hover" then
      present(question, merge.hover({ results = {}, warnings = {} }, inquiry.answers))
    else
      present(question, merge.theirs(question.op, response, inquiry.answers))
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
  local response = outcome.response
  if inquiry and response and not falls_back(question, outcome) then
    local merge_with = question.op == "hover" and merge_hover or merge_references
    return merge_with(question, response, inquiry)
  elseif inquiry then
    inquiry:cancel()
  end

  if not questions.is_current(question) then
    return
  elseif falls_back(question, outcome) then
    if outcome.reason then
      -- The mapping still works, so the cause is told only once.
      vim.notify_once("ffinav: " .. outcome.reason, vim.log.levels.WARN)
    end
    fallback.run(question.op, question.options, question.count)
  elseif not response then
    show.message(outcome.reason, vim.log.levels.ERROR)
  elseif is_second_best(question, response) then
    prefer_servers(question, response)
  else
    present(question, response)
  end
end

--- Holds typed keys back for a while, if Vim's own key may have to run before them.
---@param question ffinav.Question
---@param pending ffinav.Pending
---@return ffinav.Outcome? outcome It is given only if it must take effect before those keys.
local function hold_keys(question, pending)
  local has_server = #servers.having(question.op) > 0
  local outcome = pending:wait(has_server and HEAD_START or HOLD)
  if not outcome and not has_server and vim.fn.getchar(1) ~= 0 then
    outcome = pending:wait(LONG_WAIT)
  end
  if not outcome or falls_back(question, outcome) then
    return outcome
  end
  -- Within one language, the answer stands in for that of Vim's key, and so is as prompt.
  if not has_server and vim.tbl_get(outcome, "response", "subject", "same_language") then
    return outcome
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
    local outcome = hold_keys(question, pending)
    if outcome then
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
