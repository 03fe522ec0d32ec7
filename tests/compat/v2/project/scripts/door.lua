-- Tells all what it hears.
return {
  open = function(self, by) return by + 1, self.node end,
  on = {
    knock = function(self, event) game.emit("heard", { what = "knock" .. event.times }) end,
    collide = function(self, event)
      assert(event.other.name == "ball" and math.abs(event.point.y - 0.5) < 0.1 and event.normal.y < -0.9 and event.impulse > 0)
      game.emit("heard", { what = "collide" })
    end,
    finished = function(self, event) game.emit("heard", { what = event.clip }) end,
  },
}
