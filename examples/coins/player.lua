-- player.lua
local keys = require("lib.keys")

return {
  fields = { speed = 5, jump = 8, home = vec3(0, 0, 0) },

  start = function(self)
    self.home = self.node.position
  end,

  attach = function(self)
    game.camera = self.node:find("view")
  end,

  update = function(self, dt)
    local character = self.node:component("Character")
    local way = keys.direction()
    local velocity = way * self.speed
    velocity.y = character.velocity.y
    if character.grounded and game.input.pressed("space") then velocity.y = self.jump end
    character.velocity = velocity

    if way:length() > 0 then
      local looks = self.node:find("looks")
      looks.rotation = looks.rotation:lerp(quat(0, math.deg(math.atan(way.x, way.z)), 0), 14 * dt)
    end
    if self.node.position.y < -8 then self:goHome() end
  end,

  goHome = function(self)
    self.node.position = self.home
    self.node:component("Character").velocity = vec3(0)
  end,

  -- If it is falling, it bounces up and returns true.
  stomp = function(self)
    local character = self.node:component("Character")
    if character.velocity.y >= 0 then return false end
    character.velocity = vec3(0, self.jump, 0)
    return true
  end,
}
