-- The target `lua` adds `frames`, a list of functions. They run, and the hooks that they set, only while W is down.
local Probe = { fields = { hp = 3, friend = { type = "ref" }, friends = { type = "ref", array = true }, data = { type = "any" } }, on = {} }
hooks = {}
local frame, time, left = 0, nil, 100

function try(action, ...)
  if left == 0 or not game.input.down("w") then return end
  left = left - 1
  return pcall(action, ...)
end

for _, name in ipairs({ "start", "attach", "detach", "poke" }) do
  Probe[name] = function(self, ...) if hooks[name] then return try(hooks[name], self, ...) end end
end
for _, name in ipairs({ "enter", "exit", "collide", "ping", "saved", "loaded" }) do
  Probe.on[name] = function(self, event) if hooks[name] then try(hooks[name], self, event) end end
end

function Probe.update(self)
  if hooks.update then try(hooks.update, self) end
  if game.time == time or not frames then return end
  time, frame = game.time, frame + 1
  if frames[frame] then frames[frame](self) end
end

return Probe
