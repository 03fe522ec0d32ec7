-- lib/keys.lua
local keys = {}

local function held(key, other)
  return (game.input.down(key) or game.input.down(other)) and 1 or 0
end

-- The way that the keys point, along the ground. Its length is 1, or 0.
function keys.direction()
  return vec3(held("d", "right") - held("a", "left"), 0, held("s", "down") - held("w", "up")):normalized()
end

return keys
