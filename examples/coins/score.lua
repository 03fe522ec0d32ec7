-- Deals the coins, and shows a lamp for each: lit once it is collected.
return {
  fields = {
    total = { type = "integer", default = 10, min = 1, max = 100 },
    collected = { type = "integer" },
    dealt = false,
  },

  -- A saved game has its coins already, and `dealt` is saved with them.
  attach = function(self)
    if not self.dealt then self:deal() end
  end,

  update = function(self)
    if self.collected == self.total and game.input.pressed("space") then self:deal() end
  end,

  deal = function(self)
    self.dealt, self.collected = true, 0
    for i = 1, self.total do
      local angle = 2 * math.pi * (i + math.random() / 2) / self.total
      game.spawn({
        prefab = "coin.scene.json",
        position = { 7 * math.cos(angle), 0, 4.8 * math.sin(angle) },
        tags = { "coin" },
        components = { Coin = { board = self.node } },
      })
    end
  end,

  -- It runs again whenever `collected` changes.
  rebuild = function(self)
    local won = self.collected == self.total
    local nodes = { {
      name = "panel",
      mesh = { kind = "box", size = { self.total + 0.6, 1.6, 0.3 } },
      material = { color = won and "#2f9d68" or "#35506a" },
      position = { 0, 0.8, 0 },
    } }
    for i = 1, self.total do
      nodes[i + 1] = {
        name = "lamp" .. i,
        mesh = { kind = "sphere", radius = 0.35 },
        material = i <= self.collected and { color = "#ffcf3f", emissive = "#b07c00" } or { color = "#22303f" },
        position = { i - (self.total + 1) / 2, 0.85, 0.15 },
      }
    end
    return nodes
  end,
}
