-- shelf.lua
return function(args)
  local parts = {}
  local function bar(size, position, color)
    table.insert(parts, { mesh = { kind = "box", size = size }, position = position, material = { color = color, roughness = 0.5 } })
  end
  local height = 2 * args.gap + 0.5
  for _, z in ipairs({ -0.45, 0.45 }) do
    for _, x in ipairs({ -args.width / 2, args.width / 2 }) do bar({ 0.07, height, 0.07 }, { x, height / 2, z }, args.paint) end
    for level = 0, 2 do bar({ args.width, 0.09, 0.05 }, { 0, 0.15 + level * args.gap, z }, "#e2761f") end
  end
  for level = 0, 2 do bar({ args.width, 0.04, 0.86 }, { 0, 0.18 + level * args.gap, 0 }, "#b9b4a8") end
  return parts
end
