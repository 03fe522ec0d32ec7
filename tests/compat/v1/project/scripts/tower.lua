return function(args, host)
  assert(host.name == "tower")
  local floors = {}
  for i = 1, args.floors do
    floors[i] = { name = "floor" .. i, position = { 0, i * args.like.position[2], 0 } }
  end
  floors[1].children = { { name = "pane", mesh = { kind = "plane" }, position = { 1, 0, 0 } } }
  return floors
end
