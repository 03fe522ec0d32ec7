-- Goes when the player touches it, and counts itself on the board.
return {
  fields = { board = { type = "ref" } },

  attach = function(self)
    self.player = game.find("player")
  end,

  update = function(self)
    local offset = self.node:toLocal(self.player.worldPosition)
    if offset[1] ^ 2 + offset[3] ^ 2 > 0.8 ^ 2 then return end
    local score = self.board:component("Score")
    score.collected = score.collected + 1
    game.remove(self.node)
  end,
}
