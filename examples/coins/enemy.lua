-- enemy.lua
return {
  fields = { lives = 1, points = 5, speed = 1, range = 1.5, walked = 0 },

  update = function(self, dt)
    local before = math.sin(self.walked / self.range)
    self.walked = self.walked + self.speed * dt
    self.node.position = self.node.position + vec3((math.sin(self.walked / self.range) - before) * self.range, 0, 0)
  end,

  on = {
    enter = function(self, event)
      local player = event.other:component("Player")
      if not player then return end
      if not player:stomp() then return player:goHome() end

      self.lives = self.lives - 1
      if self.lives == 0 then
        game.emit("scored", { points = self.points })
        return game.remove(self.node)
      end
      local looks = self.node:find("looks")
      looks.scale = vec3(1.2, 0.6, 1.2)
      game.wait(0.15)
      looks.scale = vec3(1)
    end,
  },
}
