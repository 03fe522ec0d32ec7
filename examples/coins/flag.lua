-- flag.lua
return {
  fields = { goal = false, level = { type = "asset" }, reached = false },

  on = {
    enter = function(self, event)
      local player = event.other:component("Player")
      if not player or self.reached then return end
      self.reached = true
      self.node:find("cloth"):set("material.color", "#4cc46a")
      if self.level then return game.open(self.level) end
      if self.goal then return game.emit("won") end
      player.home = self.node.worldPosition
      game.save("coins")
    end,
  },
}
