-- coin.lua
return {
  on = {
    enter = function(self, event)
      if not event.other:component("Player") then return end
      game.emit("scored", { points = 1 })
      game.remove(self.node)
    end,
  },
}
