-- A picket fence from its node through the children of `corners`. Move a corner, and the fence follows.
return {
  fields = {
    corners = { type = "ref" },
    spacing = { default = 0.45, min = 0.15, max = 5 },
    height = { default = 1, min = 0.2, max = 4 },
    color = "#fbf6ea",
  },

  rebuild = function(self)
    local nodes, from = {}, { 0, 0, 0 }
    for side, corner in ipairs(self.corners and self.corners.children or {}) do
      local to = self.node:toLocal(corner.worldPosition)
      nodes[side] = self:side("side" .. side, from, to)
      from = to
    end
    return nodes
  end,

  -- One straight stretch, built along its own +Z.
  side = function(self, name, from, to)
    local x, z = to[1] - from[1], to[3] - from[3]
    local length = math.max(math.sqrt(x * x + z * z), 0.01)
    local parts = {}
    local function board(part, size, y, along)
      table.insert(parts, {
        name = part, mesh = { kind = "box", size = size }, material = { color = self.color }, position = { 0, y, along },
      })
    end
    board("lowRail", { 0.05, 0.1, length }, self.height * 0.3, length / 2)
    board("highRail", { 0.05, 0.1, length }, self.height * 0.7, length / 2)
    local gaps = math.ceil(length / self.spacing)
    for i = 0, gaps do
      local isPost = i == 0 or i == gaps
      local height = self.height * (isPost and 1.2 or 1)
      board("picket" .. i, { isPost and 0.22 or 0.09, height, isPost and 0.22 or 0.16 }, height / 2, length * i / gaps)
    end
    return { name = name, position = from, eulerAngles = { 0, math.deg(math.atan(x, z)), 0 }, children = parts }
  end,

  inspector = function(self, ui)
    for _, name in ipairs({ "corners", "spacing", "height", "color" }) do ui.field(name) end
    ui.label(string.format("%d sides", self.corners and #self.corners.children or 0))
  end,
}
