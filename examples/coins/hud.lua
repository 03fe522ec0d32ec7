-- hud.lua
return {
  fields = { score = { type = "integer" } },

  start = function(self)
    game.keep(self.node)
  end,

  attach = function(self)
    self:say("")
  end,

  update = function(self)
    self.node:component("Text").text = "Score " .. self.score
    if game.input.pressed("l") and not game.load("coins") then self:say("Reach a flag first", 2) end
  end,

  -- Shows a message, for some seconds or for good.
  say = function(self, message, seconds)
    self.node:find("banner"):component("Text").text = message
    if self.timer then self.timer:cancel() end
    self.timer = seconds and game.after(seconds, function() self:say("") end)
  end,

  on = {
    scored = function(self, event) self.score = self.score + event.points end,
    saved = function(self) self:say("Saved. Press L to come back here", 2) end,
    won = function(self) self:say("You made it, with " .. self.score .. " points!") end,
  },
}
