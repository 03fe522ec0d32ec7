-- Goes when the player touches it, and tells whoever keeps the score.
---@type diorama.Type
return {
  on = {
    enter = function(self, event)
      if not event.other:component("Player") then return end
      game.emit("coin")
      game.remove(self.node)
    end,
  },
}
