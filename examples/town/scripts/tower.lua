-- A round tower of `floors` floors, with a sail that turns in play mode.
local FLOOR = 2.6

local function drum(name, radius, height, y, color)
  return {
    name = name,
    mesh = { kind = "cylinder", radius = radius, height = height },
    material = { color = color },
    position = { 0, y, 0 },
  }
end

local function floor(number, radius, color)
  local parts = { drum("wall", radius, FLOOR, 0, color), drum("band", radius + 0.1, 0.2, FLOOR / 2, "#b5ab99") }
  for side = 0, 3 do
    local angle = side * math.pi / 2
    table.insert(parts, {
      name = "window" .. side + 1,
      prefab = "../prefabs/window.scene.json",
      position = { radius * math.sin(angle), 0, radius * math.cos(angle) },
      eulerAngles = { 0, side * 90, 0 },
      scale = 0.7,
    })
  end
  return { name = "floor" .. number, position = { 0, (number - 0.5) * FLOOR, 0 }, children = parts }
end

local function sails(y, radius)
  local parts = { { name = "axle", mesh = { kind = "box", size = { 0.4, 0.4, 1.6 } }, material = { color = "#5b4132" }, position = { 0, 0, -0.5 } } }
  for i = 1, 4 do
    parts[i + 1] = {
      name = "sail" .. i,
      eulerAngles = { 0, 0, 90 * i + 25 },
      children = {
        { name = "spar", mesh = { kind = "box", size = { 0.16, 4.2, 0.16 } }, material = { color = "#5b4132" }, position = { 0, 2.1, 0 } },
        { name = "cloth", mesh = { kind = "box", size = { 1, 3.1, 0.06 } }, material = { color = "#fbf6ea" }, position = { 0.55, 2.6, 0 } },
      },
    }
  end
  return { name = "sails", position = { 0, y, radius + 0.9 }, components = { Spin = { axis = { 0, 0, 1 }, speed = 25 } }, children = parts }
end

return function(args)
  local floors, nodes = args.floors or 3, {}
  for i = 1, floors do
    nodes[i] = floor(i, 2.3 - 0.7 * i / floors, args.color or "#f3e3c3")
  end
  local top = floors * FLOOR
  table.insert(nodes, { name = "cap", mesh = { kind = "sphere", radius = 1.65 }, material = { color = "#c4573a" }, position = { 0, top, 0 } })
  table.insert(nodes, sails(top + 0.5, 1.6))
  return nodes
end
