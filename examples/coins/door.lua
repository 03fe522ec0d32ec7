-- door.lua
return {
  fields = { opening = false, left = 3.1 },

  update = function(self, dt)
    if not self.opening or self.left == 0 then return end
    local drop = math.min(self.left, 3 * dt)
    self.left = self.left - drop
    self.node.position = self.node.position - vec3(0, drop, 0)
  end,

  on = { open = function(self) self.opening = true end },
}
