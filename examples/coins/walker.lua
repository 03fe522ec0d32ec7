-- Walks its node by the keys. Whatever is tagged "solid" stands in the way.
local RADIUS = 0.5

local function held(key, other)
  return (game.input.down(key) or game.input.down(other)) and 1 or 0
end

return {
  fields = { speed = { default = 6, min = 0 }, reach = { 10, 0, 10 } },

  update = function(self, dt)
    local x = held("right", "d") - held("left", "a")
    local z = held("down", "s") - held("up", "w")
    if x == 0 and z == 0 then return end
    local at = self.node.position
    self.node:lookAt({ at[1] + x, at[2], at[3] + z })
    -- One axis at a time, so that it slides along a wall.
    local stride = self.speed * dt / math.sqrt(x * x + z * z)
    self:move(1, x * stride)
    self:move(3, z * stride)
  end,

  move = function(self, axis, distance)
    if distance == 0 then return end
    local at, direction = self.node.position, { 0, 0, 0 }
    direction[axis] = distance
    local hit = game.pick({ at[1], at[2] + 0.5, at[3] }, direction, "solid")
    if hit and hit.distance < RADIUS + math.abs(distance) then return end
    at[axis] = math.max(-self.reach[axis], math.min(self.reach[axis], at[axis] + distance))
    self.node.position = at
  end,
}
