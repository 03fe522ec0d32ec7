-- Counts the coins, and shows the count in its node's Text.
---@type diorama.Type
return {
  fields = { coins = { type = "integer" } },

  on = {
    coin = function(self)
      self.coins = self.coins + 1
      self.node:component("Text").text = "Coins: " .. self.coins
    end,
  },
}
