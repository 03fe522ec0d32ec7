-- Every name that Diorama 1.1 adds for a script. A check that fails is a `script` error.
-- It notes each thing that happens in `log`, and ends in the level quest.scene.json.
local function near(a, b)
  for i = 1, #b do assert(math.abs(a[i] - b[i]) < 1e-3, table.concat(a, " ")) end
end

assert(require("lib.util").double(2) == 4)

local function vectors()
  local a, b = vec3(3, 0, 4), vec3({ 0, 1, 0 })
  near({ a.x, a.y, a.z, a:length(), a:dot(b), a:distance({ 3, 2, 4 }) }, { 3, 0, 4, 5, 0, 2 })
  near(-(a + b - vec3(1)) * 2 / 4, { -1, 0, -1.5 })
  near(a:cross(b), { -4, 0, 3 })
  near(a:normalized(), { 0.6, 0, 0.8 })
  near(a:lerp(vec3(), 0.5), { 1.5, 0, 2 })
  assert(a * b == vec3())
  local q = quat(b, 90)
  near(q * a, { 4, 0, -3 })
  near(quat(0, 90, 0) * q:inverse(), { 0, 0, 0, 1 })
  near(quat():lerp(q, 0.5):eulerAngles(), { 0, 45, 0 })
  near({ quat(0, 0, 0, 2):length(), quat(0, 0, 0, 2):normalized().w, q:dot(q) }, { 2, 1, 1 })
end

local function arguments()
  local house = game.find("house")
  assert(house.args.floors == 2 and house:find("walls").address == "house/walls")
  house.args = { floors = 4 }
  near(house:find("top").position, { 0, 6, 0 })
  house:set("args.roof", "flat")
  assert(house:find("chimney") == nil)
  local floors = house.parameters[2]
  assert(floors.name == "floors" and floors.type == "integer" and floors.default == 2 and floors.doc == "Storeys.")
  assert(floors.min == 1 and floors.max == 6 and floors.array == false and floors.variantSet == false)
  assert(game.parameters("../prefabs/house.scene.json")[5].choices[2] == "rich" and game.parameters()[1].name == "time")
  game.args = { time = "dusk" }
  assert(game.args.time == "dusk")
  game.setArg("time", "night")
  assert(game.args.time == "night")
  local hut = game.spawn({ prefab = "../prefabs/house.scene.json", args = { floors = 1 } })
  assert(hut.args.height == 3)
  game.remove(hut)
  assert(game.find("robot/body").extras.kind == "tin")
end

local function collisions(self)
  local door = game.find("door")
  local hit = game.cast("ray", { 0, 0, 5 }, { 0, 0, -5 })
  assert(hit.node == door)
  near({ hit.distance, hit.point.z, hit.normal.z }, { 4.5, 0.5, 1 })
  assert(game.cast(0.25, { 0, 0, 5 }, { 0, 0, -5 }, { mask = 4 }) == nil)
  assert(game.overlap({ kind = "box", size = { 1, 0.2, 1 }, rotation = quat() }, { 0, 0, 0 })[1] == door)
  local capsule = { kind = "capsule", radius = 0.1, height = 1 }
  assert(game.overlap(capsule, { 0, 0, 50 }, { triggers = true, ignore = false })[1] == self.node)
end

local function cells()
  local cell = game.find("cell")
  assert(game.cellState(cell) == "unloaded" and game.cellState(game.find("door")) == nil)
  game.pin(cell)
  assert(game.loadCell(cell) and game.cellState(cell) == "loaded")
  game.pin(cell, false)
  game.setViewer("scout", { 500, 0, 0 })
  game.setViewer("scout", nil)
  local next = game.preload("../quest.scene.json")
  assert(next.progress >= 0 and type(next.done) == "boolean")
  next:cancel()
end

return {
  fields = {
    log = { type = "any", default = { made = true } },
    uv = { type = "vec2", default = { 1, 2 } }, edges = { type = "vec4", default = { 1, 2, 3, 4 } }, turn = { type = "quat" },
  },

  start = function(self)
    near({ self.uv[2], self.edges[4], self.turn[4] }, { 2, 4, 1 })
    vectors()
    arguments()
    collisions(self)
    cells()
    assert(game.camera.name == "eye")
    game.camera = game.find("spy")
    assert(game.camera.name == "spy")

    local door = game.find("door")
    local sum, node = door:component("Door"):open(1)
    assert(sum == 2 and node == door)
    door:send("knock", { times = 3 })
    game.after(0.05, function() error("this timer was cancelled") end):cancel()
    game.after(0.5, self.visit)
    self.log.start = true
  end,

  visit = function(self)
    local guest = game.spawn({ name = "guest", position = { 0, 0, 50 },
                               components = { Collider = { radius = 0.1 }, Body = { kinematic = true } } })
    game.wait(0.1)
    game.remove(guest)
    game.wait(0.1)
    game.save("probe")
    game.wait(0.1)
    assert(game.saves()[#game.saves()] == "probe" and game.load("empty") == false)
    game.keep(self.node, false)
    game.keep(self.node)
    assert(game.open("../quest.scene.json", { gift = 9 }))
  end,

  on = {
    heard = function(self, event) self.log[event.what] = true end,
    enter = function(self, event) self.log.enter = event.other.name end,
    exit = function(self, event) self.log.exit = not event.other.alive end,
    saved = function(self, event) self.log.saved = event.slot end,
  },
}
