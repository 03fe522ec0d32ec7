return {
  fields = { posts = { default = 0, was = { "count" } } },
  rebuild = function(self)
    local posts = {}
    for i = 1, self.posts do posts[i] = { name = "post", position = { i, 0, 0 } } end
    return posts
  end,
}
