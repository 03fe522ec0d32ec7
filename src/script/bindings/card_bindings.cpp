#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

CardUi& openCard(lua_State* L) {
  CardUi* ui = Sandbox::of(L).call().ui;
  if (ui == nullptr) luaL_error(L, "ui works only in inspector");
  return *ui;
}

int cardLabel(lua_State* L) {
  luaL_checkany(L, 1);
  luaL_tolstring(L, 1, nullptr);
  openCard(L).label(checkText(L, -1).substr(0, 10'000));
  return 0;
}

int cardField(lua_State* L) {
  openCard(L).field(checkText(L, 1));
  return 0;
}

int cardButton(lua_State* L) {
  lua_pushboolean(L, static_cast<int>(openCard(L).button(checkText(L, 1))));
  return 1;
}

Value cardNumber(lua_State* L, CardUi& ui, std::string_view key) {
  const auto bound = [&](int index) {
    return lua_isnoneornil(L, index) ? std::nullopt : std::optional(luaL_checknumber(L, index));
  };
  return ui.number(key, luaL_optnumber(L, 2, 0), {.min = bound(3), .max = bound(4)});
}

Value cardToggle(lua_State* L, CardUi& ui, std::string_view key) {
  return ui.toggle(key, lua_toboolean(L, 2) != 0);
}
Value cardText(lua_State* L, CardUi& ui, std::string_view key) {
  return ui.text(key, luaL_optstring(L, 2, ""));
}

Value cardChoice(lua_State* L, CardUi& ui, std::string_view key) {
  const Value given = readValue(L, 2);
  std::vector<std::string> choices;
  for (const Value& choice : given.items()) {
    luaL_argcheck(L, choice.isString(), 2, "a list of strings expected");
    choices.push_back(choice.asString());
  }
  return ui.choice(key, choices);
}

/// A widget bound to a key of `ui.state`, which the script may also write. Its upvalue is `ui`.
template <Value (*Draw)(lua_State*, CardUi&, std::string_view)>
int boundWidget(lua_State* L) {
  CardUi& ui = openCard(L);
  const std::string_view key = checkText(L, 1);
  lua_settop(L, 4);
  if (pushMember(L, lua_upvalueindex(1), "state") != LUA_TTABLE) luaL_error(L, "ui.state must be a table");
  pushMember(L, 5, key);
  ui.state().set(key, readValue(L, -1));
  pushValue(L, Draw(L, ui, key));
  lua_pushvalue(L, -1);
  setMember(L, 5, key);
  return 1;
}

}  // namespace

void pushCardUi(lua_State* L, CardUi& ui) {
  static constexpr luaL_Reg kWidgets[] = {{"label", guarded<cardLabel>},
                                          {"field", guarded<cardField>},
                                          {"button", guarded<cardButton>},
                                          {"number", guarded<boundWidget<cardNumber>>},
                                          {"toggle", guarded<boundWidget<cardToggle>>},
                                          {"text", guarded<boundWidget<cardText>>},
                                          {"choice", guarded<boundWidget<cardChoice>>},
                                          {}};
  lua_newtable(L);
  lua_pushvalue(L, -1);
  luaL_setfuncs(L, kWidgets, 1);
  pushValue(L, ui.state());
  setMember(L, -2, "state");
}

void keepCardState(lua_State* L, int index, CardUi& ui) {
  pushMember(L, index, "state");
  Value state = readValue(L, -1);
  state.editMembers();
  ui.state() = std::move(state);
}

}  // namespace diorama::lua
