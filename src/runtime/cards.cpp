#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"
#include "document/format/links.hpp"
#include "runtime/game_state.hpp"
#include "world/components.hpp"

namespace diorama {
namespace {

constexpr std::string_view kFieldWidget = "field:";
constexpr std::size_t kMaxWidgets = 1000;

const Value* findExpression(const Value& value) {
  const Value* source = nullptr;
  walkForms(value, nullptr, [&](const Value& form) {
    if (source == nullptr) source = form.find("$expr");
  });
  return source;
}

/// One component of one node, as a card sees it.
struct CardSubject {
  World& world;
  NodeId node;
  std::string typeName;
  /// Both null when the type is not registered.
  std::shared_ptr<const ComponentType> type;
  const void* data = nullptr;
  /// The fields that the files and later writes set.
  Value written;

  /// The path from the node to a field with this dotted name.
  FieldPath pathOf(std::string_view name) const {
    const bool isPlain = !type || type->field(name) != nullptr;
    return joined({"components", typeName}, isPlain ? FieldPath{std::string(name)} : splitField(name));
  }
  /// A field or an inner field, by its dotted name; null when there is none.
  const FieldInfo* fieldNamed(std::string_view name) const {
    return componentFieldAt(world.components(), pathOf(name));
  }
  const Value* writtenAt(std::span<const std::string> path) const {
    return valueAt(written, path.subspan(2));
  }

  /// The path under which the files have a field; its own when they lack it.
  FieldPath writtenPath(std::string_view name) const {
    FieldPath path = pathOf(name);
    if (writtenAt(path) != nullptr) return path;
    for (FieldPath& other : otherPathsTo(world.components(), path)) {
      if (writtenAt(other) != nullptr) return std::move(other);
    }
    return path;
  }

  /// Appends a field's widget, and after that of a single struct those of its inner fields. `outer` is the
  /// widget of the struct that holds it, if any does.
  void appendWidgets(const FieldInfo& field, const Value& value, std::vector<Widget>& out,
                     const Widget* outer = nullptr) const {
    const std::string label = outer != nullptr ? outer->label + "." + field.name : field.name;
    Widget widget{
        Widget::Kind::Field, std::string(kFieldWidget) + label, label, value, field.type, field.array,
        field.options};
    widget.fields = field.fields;
    const Value* set = writtenAt(writtenPath(label));
    const Value* expression = nullptr;
    if (set != nullptr) expression = isSingleStruct(field) ? set->find("$expr") : findExpression(*set);
    widget.isSet = set != nullptr;
    if (expression != nullptr) widget.expression = expression->asString();
    widget.readOnly = expression != nullptr || field.options.transient || (type && type->transient) ||
                      world.origin(node) == Origin::Generated;
    if (outer != nullptr && outer->readOnly) {
      widget.readOnly = true;
      widget.expression = outer->expression;
    }
    out.push_back(widget);
    if (!isSingleStruct(field)) return;
    for (const FieldInfo& inner : field.fields) appendWidgets(inner, value[inner.name], out, &widget);
  }
};

Result<CardSubject> cardSubject(World& world, NodeId node, std::string_view typeName) {
  flushComponents(world.state());
  if (!world.alive(node)) return fail("unknown-address", "the node is gone");
  CardSubject subject{world, node,    std::string(typeName),
                      {},    nullptr, world.definition(node)["components"][typeName]};
  if (const ComponentType* type = componentTypeOn(world.state(), node, typeName)) {
    subject.type = world.components().types()[type->id];
    subject.data = componentData(world.state(), node, type->id);
  }
  if (subject.type ? subject.data == nullptr : subject.written.isNull()) {
    return fail("bad-value",
                fmt::format("{} has no component {}", quote(world.address(node)), quote(typeName)));
  }
  return subject;
}

FieldType inferredType(const Value& value) {
  if (value.isBool()) return FieldType::Bool;
  if (value.isNumber()) return FieldType::Number;
  if (value.isString()) return FieldType::String;
  if (value.isNode()) return FieldType::Ref;
  if (value.find("$asset") != nullptr) return FieldType::Asset;
  return value.asVec3() ? FieldType::Vec3 : FieldType::Any;
}

/// A widget for each field.
std::vector<Widget> inferredCard(const CardSubject& subject) {
  std::vector<Widget> widgets;
  if (subject.type) {
    for (const FieldInfo& field : subject.type->fields) {
      if (field.name != kStartedField) subject.appendWidgets(field, field.get(subject.data), widgets);
    }
  } else {
    for (const auto& [name, value] : subject.written.members()) {
      subject.appendWidgets({name, inferredType(value)}, value, widgets);
    }
  }
  return widgets;
}

/// A copy of a component's fields, in an object that is never attached.
std::shared_ptr<void> previewOf(const CardSubject& subject) {
  const ComponentType& type = *subject.type;
  const std::align_val_t alignment{type.alignment};
  const auto release = [alignment](void* memory) { operator delete(memory, alignment); };
  std::unique_ptr<void, decltype(release)> memory(operator new(type.size, alignment), release);
  type.construct(memory.get());
  const std::shared_ptr<void> preview(memory.release(), [release, destroy = type.destroy](void* object) {
    destroy(object);
    release(object);
  });
  for (const FieldInfo& field : type.fields) field.set(preview.get(), field.get(subject.data));
  return preview;
}

class CardBuilder final : public CardUi {
 public:
  CardBuilder(const CardSubject& subject, Value& state, const CardEvent& event)
      : subject_(subject), state_(state), event_(event) {}

  std::vector<Widget> take() { return std::move(widgets_); }

  void label(std::string_view text) override {
    add(fmt::format("label:{}", ++labels_), {Widget::Kind::Label, {}, std::string(text)});
  }

  void field(std::string_view name) override {
    const FieldPath path = subject_.pathOf(name);
    std::vector<Widget> widgets;
    if (const FieldInfo* outermost = subject_.type->field(path[2]))
      subject_.appendWidgets(*outermost, outermost->get(subject_.data), widgets);
    const FieldInfo* wanted = subject_.fieldNamed(name);
    const auto first = std::ranges::find_if(
        widgets, [&](const Widget& widget) { return subject_.fieldNamed(widget.label) == wanted; });
    if (first == widgets.end()) {
      const std::vector<Widget> all = inferredCard(subject_);
      std::vector<std::string_view> names;
      names.reserve(all.size());
      for (const Widget& other : all) names.emplace_back(other.label);
      throw ScriptError(
          fmt::format("{} has no field {}{}", subject_.typeName, quote(name), didYouMean(name, names)));
    }
    for (const Widget& widget : widgets) {
      if (&widget == &*first || widget.label.starts_with(first->label + ".")) add(widget.id, widget);
    }
  }

  bool button(std::string_view label) override {
    return add(fmt::format("button:{}", label), {Widget::Kind::Button, {}, std::string(label)}).id ==
           event_.widget;
  }

  double number(std::string_view key, double initial, const FieldOptions& range) override {
    const auto clamp = [&](double number) {
      return std::min(std::max(number, range.min.value_or(number)), range.max.value_or(number));
    };
    Widget& widget = bind(Widget::Kind::Number, FieldType::Number, key, initial);
    widget.options = range;
    const double number = widget.value.asNumber();
    return keep(widget, clamp(std::isfinite(number) ? number : initial)).asNumber();
  }

  bool toggle(std::string_view key, bool initial) override {
    Widget& widget = bind(Widget::Kind::Toggle, FieldType::Bool, key, initial);
    return keep(widget, widget.value).asBool();
  }

  std::string text(std::string_view key, std::string_view initial) override {
    Widget& widget = bind(Widget::Kind::Text, FieldType::String, key, initial);
    return keep(widget, widget.value).asString();
  }

  std::string choice(std::string_view key, const std::vector<std::string>& choices) override {
    if (choices.empty())
      throw ScriptError(fmt::format("the choice {} has nothing to choose from", quote(key)));
    Widget& widget = bind(Widget::Kind::Choice, FieldType::String, key, choices.front());
    widget.options.choices = choices;
    for (const Value& candidate : {widget.value, state_[key]}) {
      if (std::ranges::count(choices, candidate.asString()) != 0) return keep(widget, candidate).asString();
    }
    return keep(widget, choices.front()).asString();
  }

  Value& state() override { return state_; }

 private:
  Widget& add(const std::string& id, Widget widget) {
    if (widgets_.size() == kMaxWidgets)
      throw ScriptError(fmt::format("a card holds at most {} widgets", kMaxWidgets));
    const int count = ++repeats_[id];
    widget.id = count == 1 ? id : fmt::format("{}#{}", id, count);
    return widgets_.emplace_back(std::move(widget));
  }

  /// Its value is the event's, else the state's, else the initial one: the first of the right kind.
  Widget& bind(Widget::Kind kind, FieldType type, std::string_view key, const Value& initial) {
    Widget& widget = add(fmt::format("state:{}", key), {kind, {}, std::string(key), initial, type});
    if (state_[key].kind() == initial.kind()) widget.value = state_[key];
    if (widget.id == event_.widget && event_.value.kind() == initial.kind()) widget.value = event_.value;
    return widget;
  }

  const Value& keep(Widget& widget, Value value) {
    widget.value = value;
    return state_.set(widget.label, std::move(value));
  }

  const CardSubject& subject_;
  Value& state_;
  const CardEvent& event_;
  std::vector<Widget> widgets_;
  std::map<std::string, int> repeats_;
  int labels_ = 0;
};

Result<> editField(Workspace& workspace, const CardSubject& subject, const CardEvent& event,
                   const EditOptions& options) {
  const std::vector<Widget> fields = inferredCard(subject);
  const auto widget = std::ranges::find_if(fields, [&](const Widget& field) {
    return event.widget == field.id || event.widget.starts_with(field.id + "#");
  });
  if (widget == fields.end())
    return fail("bad-value", fmt::format("the card has no widget {}", quote(event.widget)));
  if (widget->readOnly) {
    return fail("read-only",
                fmt::format("{} {}", quote(widget->label),
                            widget->expression.empty() ? "is not kept in a file, so it cannot be edited"
                                                       : "is computed; change its $expr in the file"));
  }
  const FieldInfo* info = subject.fieldNamed(widget->label);
  const Value value = info != nullptr ? withoutItemDefaults(*info, event.value) : event.value;
  if (info != nullptr && !event.unset) {
    if (Result<> fits = info->check(value); !fits) return fits;
  }
  World& world = subject.world;
  const FieldPath written = subject.writtenPath(widget->label);
  const std::string path = dotted(written);
  if (world.origin(subject.node.instance()) == Origin::Spawned) {
    return world.set(subject.node, path,
                     event.unset && info != nullptr ? defaultAt(world.components(), written) : value);
  }
  const std::string address = world.address(subject.node);
  return workspace.scene(world.scene(subject.node))
      .edit(event.unset ? Edit::unset(address, path) : Edit::set(address, path, value), options)
      .map([](const Edited&) {});
}

std::vector<Widget> drawCard(GameState& game, const CardSubject& subject, const CardEvent& event) {
  const auto behavior = game.behaviors.of(subject.type.get());
  if (!behavior || !behavior->hooks.inspector) return inferredCard(subject);
  const World& world = game.world;
  Value& state = game.cardStates[{world.scene(subject.node), world.address(subject.node), subject.typeName}];
  state.editMembers();
  const auto draw = [&](const CardEvent& with) {
    CardBuilder ui(subject, state, with);
    behavior->hooks.inspector({world, subject.node}, previewOf(subject).get(), ui);
    return ui.take();
  };
  try {
    // What the event changes may show in widgets that come before its own.
    if (!event.widget.empty()) draw(event);
    return draw({});
  } catch (...) {
    game.reports.set({Reports::Topic::Card, subject.typeName, subject.node},
                     scriptProblem(world, subject.node, subject.typeName, "failed in inspector",
                                   currentFailure(), behavior->hooks.where));
    game.reports.announce();
    return inferredCard(subject);
  }
}

}  // namespace

Result<std::vector<Widget>> Game::card(NodeId node, std::string_view type, const CardEvent& event,
                                       const EditOptions& options) {
  state_->scripts.loadNew();
  const Result<CardSubject> subject = cardSubject(world(), node, type);
  if (!subject) return fail(subject.error());
  if (!event.widget.starts_with(kFieldWidget)) return drawCard(*state_, *subject, event);
  if (const Result<> edited = editField(workspace(), *subject, event, options); !edited)
    return fail(edited.error());
  return card(node, type);
}

}  // namespace diorama
