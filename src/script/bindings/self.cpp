#include "script/bindings/self.hpp"

namespace diorama::lua {

void Self::enter(Sandbox::Stack& stack, std::optional<int> arguments, bool mayWait, bool isUpdate) {
  Call call{&game_.world(), node_, type_, &game_, nullptr, this, &random_, mayWait};
  ++depth_;
  try {
    arguments ? stack.runForAll(call, *arguments) : stack.resume(call);
  } catch (...) {
    --depth_;
    throw;
  }
  --depth_;
  if (isUpdate) updateWaits_ = call.wait.has_value();
  if (!call.wait) return;

  game_.after(*call.wait, [weak = weak_from_this(),
                           thread = std::make_shared<Reference>(table.script(), stack.L), isUpdate] {
    const std::shared_ptr<Self> self = weak.lock();
    if (!self) return;
    Sandbox::Stack later(self->file());
    thread->push(later.L);
    self->enter(later, std::nullopt, true, isUpdate);
  });
}

std::uint64_t Self::callLater(lua_State* L, double seconds) {
  return game_.after(seconds,
                     [weak = weak_from_this(), function = std::make_shared<Reference>(table.script(), L)] {
                       const std::shared_ptr<Self> self = weak.lock();
                       if (!self) return;
                       Sandbox::Stack stack(self->file());
                       function->push(stack.L);
                       self->table.push(stack.L);
                       self->run(stack, 1);
                     });
}

}  // namespace diorama::lua
