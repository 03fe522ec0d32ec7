-- Every name that Diorama gives a script. A check that fails is a `script` error.
local function near(a, b)
  for i = 1, #b do assert(math.abs(a[i] - b[i]) < 1e-4, table.concat(a, " ")) end
end

assert(math.pi and string.format and table.sort and utf8.len and coroutine.wrap and load and print)
assert(not (io or os or package or debug))

return {
  order = 5,
  editOnly = false,
  transient = false,
  fields = {
    flag = true, size = 1.5, word = "a", tint = "#ff0000", way = { 0, 1, 0 },
    other = { type = "ref" }, file = { type = "asset" }, data = { type = "any" },
    on = { type = "bool" }, spot = { type = "vec3" }, shade = { type = "color" },
    level = { type = "integer", default = 1, min = 0, max = 9, was = { "old" } },
    kind = { type = "string", default = "x", choices = { "x", "y" } },
    list = { type = "number", array = true },
    log = { default = "", transient = true },
  },

  attach = function(self)
    assert(self.flag and self.size == 1.5 and self.word == "a" and self.level == 3 and self.kind == "x")
    assert(self.file == nil and #self.list == 0 and self.on == false)
    near(self.way, { 0, 1, 0 })
    self:checkNodes()
    self.log = "attach"
  end,

  checkNodes = function(self)
    local node = game.spawn({ name = "made", light = { kind = "point" } }, self.node)
    assert(node.alive and node.name == "made" and node.address == "made" and node.parent == self.node)
    assert(self.node.children[1] == node and node.visible and node.active and node.light.kind == "point")
    node.position, node.eulerAngles, node.scale = { 1, 0, 0 }, { 0, 180, 0 }, { 2, 2, 2 }
    near(node.worldPosition, { 1, 5, 0 })
    near(node:toWorld({ 1, 0, 0 }), { -1, 5, 0 })
    near(node:toLocal({ -1, 5, 0 }), { 1, 0, 0 })
    node.rotation = { 0, 0, 0, 1 }
    near(node.eulerAngles, { 0, 0, 0 })
    node:lookAt({ 0, 5, 0 })
    near(node.rotation, { 0, math.sqrt(0.5), 0, math.sqrt(0.5) })
    node.parent = self.other
    node.worldPosition = { 0, 0, 3 }
    near(node.position, { 0, 0, 3 })
    node:set("light.intensity", 4)
    assert(node:get("light.intensity") == 4)
    game.remove(node)
    assert(not node.alive)
    assert(self.other:component("Spin").speed == 0 and self.other:component("Probe") == nil)
    self.other:component("Spin").axis = { 1, 0, 0 }
  end,

  update = function(self, dt)
    near({ dt, game.time }, { 1 / 60, 1 / 60 })
    assert(game.find("target") == self.other and game.tagged("mark")[1] == self.other)
    local hit = game.pick({ 0, 0, 2 }, { 0, 0, -1 }, "mark")
    assert(hit.node == self.other)
    near({ hit.distance, hit.point[3], hit.normal[3] }, { 1.5, 0.5, 1 })
    assert(game.input.down("space") and game.input.pressed("space") and not game.input.down("mouse1"))
    near(game.input.pointer, { 0.5, 0.5 })
    assert(game.pick(game.input.ray()).node == self.other)
    self.log = self.log .. " update"
  end,

  detach = function(self) game.spawn({ name = "detached" }) end,

  rebuild = function(self)
    return { { name = "wire", lines = { points = { { 0, 0, 0 }, { 0, self.size, 0 } } } } }
  end,

  inspector = function(self, ui)
    ui.field("size")
    ui.button("Go")
    local said = { ui.number("n", 2, 0, 5), tostring(ui.toggle("t", true)), ui.text("s", "hi"), ui.choice("c", { "p", "q" }) }
    ui.label(string.format("%d %s %s %s %s", said[1], said[2], said[3], said[4], ui.state.s))
  end,
}
