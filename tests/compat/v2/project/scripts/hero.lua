return {
  fields = { gift = 0, gold = 0, starts = 0, loadedAt = 0, seenBy = "" },
  start = function(self)
    self.starts = self.starts + 1
    game.spawn({ name = "pet", position = { 0, 2, 0 } }, self.node)
  end,
  on = {
    loaded = function(self) self.loadedAt, self.seenBy = game.time, game.camera.address end,
  },
  update = function(self)
    if game.input.pressed("s") then
      self.gold = self.gold + self.gift
      self.node.position = { 3, 0, 0 }
      game.remove(game.find("coin"))
      game.find("goblin/hat").parent = self.node
      game.camera = game.find("spy")
      game.keep(self.node)
      game.save("first")
    end
    if game.input.pressed("l") then game.load("first") end
  end,
}
