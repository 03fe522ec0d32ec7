-- switch.lua
return {
  fields = { door = { type = "ref" } },

  on = {
    enter = function(self)
      self.node:find("button"):set("material.color", "#4cc46a")
      if self.door then self.door:send("open") end
    end,
  },
}
