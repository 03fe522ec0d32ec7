-- Steers its node's Character by the keys.
local keys = require("lib.keys")

---@type diorama.Type
return {
  fields = { speed = 5, jump = 5.5 },

  update = function(self)
    local character = self.node:component("Character")
    local velocity = keys.direction() * self.speed
    velocity.y = character.velocity.y
    if character.grounded and game.input.pressed("space") then velocity.y = self.jump end
    character.velocity = velocity

    if self.node.position.y < -10 then game.open("main.scene.json") end
    if game.input.pressed("k") then game.save("quick") end
    if game.input.pressed("l") then game.load("quick") end
  end,
}
