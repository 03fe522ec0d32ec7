#include "fuzz/targets/promises.hpp"

#include <algorithm>
#include <diorama/stream.hpp>
#include <vector>

#include "core/utf8.hpp"

namespace diorama::fuzz {
namespace {

struct Turret {
  NodeId target;
  std::vector<NodeId> allies;
  float range = 10;
  int shots = 0;
  Vec3 aim{0};
  std::string label;
};

std::string outlineLine(const World& world, NodeId node) {
  std::string line = world.address(node) + " < " + world.address(world.parent(node)) + " ";
  line.append(sourceName(world.source(node))).append(world.visible(node) ? "" : " hidden");
  // Adding zero takes the sign off a negative one.
  for (const Vec4& row : world.worldMatrix(node).rows)
    line += Value(Quat(row.w + 0.F, row.x + 0.F, row.y + 0.F, row.z + 0.F)).text();
  for (const std::string& tag : world.tags(node)) line += " #" + tag;
  if (const auto* turret = world.get<Turret>(node)) {
    line += Value(Value::Array{world.address(turret->target), turret->range, turret->shots, turret->aim,
                               turret->label})
                .text();
    for (const NodeId ally : turret->allies) line += " +" + world.address(ally);
  }
  return line;
}

}  // namespace

void require(bool kept, std::string_view promise, const std::string& detail) {
  if (!kept) throw Broken(promise, detail);
}

void requireSame(std::string_view actual, std::string_view expected, std::string_view promise) {
  if (actual == expected) return;
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
  const std::size_t start = actual.substr(0, same).rfind('\n') + 1;
  const auto line = [&](std::string_view text) {
    return std::string(text.substr(start, text.find('\n', same) - start));
  };
  throw Broken(promise, "  actual: " + line(actual) + "\nexpected: " + line(expected));
}

void checkDiagnostics(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::string text = diagnostic.text();
    require(!diagnostic.code.empty() && !diagnostic.message.empty(), "a diagnostic has a code and a cause",
            text);
    require(isUtf8(text), "a diagnostic is UTF-8", text);
    require(std::ranges::none_of(text, [](unsigned char c) { return c < ' '; }),
            "a diagnostic is one line, with no control characters", text);
  }
}

bool refused(const Error& error) {
  require(hasErrors(error.diagnostics), "a failure holds an error", error.text());
  checkDiagnostics(error.diagnostics);
  return false;
}

bool isSmall(const World& world) { return world.stats().nodes <= 300; }

void registerTypes(World& world) {
  world.components()
      .add<Turret>("Turret")
      .field("target", &Turret::target)
      .field("allies", &Turret::allies)
      .field("range", &Turret::range, {.min = 0, .was = {"reach"}})
      .field("shots", &Turret::shots)
      .field("aim", &Turret::aim)
      .field("label", &Turret::label);
}

void loadCells(World& world) {
  for (int depth = 0; depth < 3 && isSmall(world); ++depth) {
    for (const Cell& cell : world.streaming().cells()) (void)world.streaming().load(cell.node);
  }
}

void checkNodes(World& world) {
  std::size_t count = 0;
  world.forEach([&](NodeId node) {
    ++count;
    const std::string address = world.address(node);
    require(world.find(address) == node, "a node is found by its address", address);
    for (const NodeId child : world.children(node))
      require(world.parent(child) == node, "a node is the parent of its children", address);
  });
  require(count == world.stats().nodes, "the count of nodes is that of a walk");
  checkDiagnostics(world.diagnostics());
}

std::string outlineOf(World& world) {
  world.update();
  std::string text;
  world.forEach([&](NodeId node) { text += outlineLine(world, node) + "\n"; });
  return text;
}

std::string definitionsOf(World& world) {
  world.update();
  std::string text;
  world.forEach([&](NodeId node) {
    text += outlineLine(world, node) + " " + world.addressed(world.definition(node)).text() + "\n";
  });
  return text;
}

std::string problemsOf(const World& world) {
  std::string text;
  for (const Diagnostic& diagnostic : world.diagnostics()) text += diagnostic.text() + "\n";
  return text;
}

}  // namespace diorama::fuzz
