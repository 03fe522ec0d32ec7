#include "query_lines.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "console.hpp"

namespace diorama::cli {
namespace {

// A world can have millions of lines, so they are written as text, with no Value in between.

void appendJsonNumber(std::string& line, float number) {
  if (number == 0 || number == 1) {
    line += number == 0 ? '0' : '1';
  } else if (std::isfinite(number)) {
    std::array<char, 24> digits{};
    line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  } else {
    line += "null";
  }
}

void appendMatrixColumn(std::string& line, Vec3 column) {
  for (int row = 0; row < 3; ++row) {
    if (row > 0) line += ", ";
    appendJsonNumber(line, column[row]);
  }
}

std::string quotedAddress(const World& world, NodeId node) {
  if (!node) return "null";
  std::string address = world.address(node);
  const bool plain = std::ranges::none_of(address, [](char c) { return c < ' ' || c == '"' || c == '\\'; });
  return plain ? '"' + address + '"' : Value(std::move(address)).text();
}

class QueryWriter {
 public:
  explicit QueryWriter(const World& world) : world_(world) {}

  /// The two addresses are JSON already.
  void write(NodeId node, std::string_view address, std::string_view parent) {
    line_.assign(R"({"address": )").append(address).append(R"(, "parent": )").append(parent);
    appendPlace(node);
    line_.append(R"(, "visible": )").append(world_.visible(node) ? "true" : "false");
    if (const std::string_view source = sourceName(world_.source(node)); source.empty()) {
      line_ += R"(, "source": null)";
    } else {
      line_.append(R"(, "source": ")").append(source).push_back('"');
    }
    const Value definition = world_.definition(node);
    const Value& material = definition["material"];
    Value components = definition["components"];
    for (std::size_t i = 0; i < components.size(); ++i)
      components.editMembers()[i].second.erase(kStartedField);
    line_.append(R"(, "material": )").append(material.isNull() ? "{}" : material.text());
    line_.append(R"(, "components": )")
        .append(components.isNull() ? "{}" : world_.addressed(components).text());
    line_.append(R"(, "tags": )").append(definition["tags"].isNull() ? "[]" : definition["tags"].text());
    line_.append(R"(, "light": )").append(world_.light(node) ? world_.get(node, "light").text() : "null");
    line_.append(R"(, "camera": )").append(world_.camera(node) ? world_.get(node, "camera").text() : "null");
    const bool takesArguments = world_.source(node) == Source::Prefab ||
                                world_.source(node) == Source::Model || address == R"("__root")";
    line_.append(R"(, "args": )")
        .append(takesArguments ? world_.addressed(world_.arguments(node)).text() : "{}");
    if (const Value& materials = definition["materials"]; !materials.isNull())
      line_.append(R"(, "materials": )").append(materials.text());
    if (const Value extras = world_.extras(node); !extras.isNull())
      line_.append(R"(, "extras": )").append(extras.text());
    line_ += '}';
    printLine(line_);
  }

 private:
  void appendPlace(NodeId node) {
    const Affine matrix = world_.worldMatrix(node);
    position_.clear();
    if (isFar(matrix.position())) {
      const Value exact = Value::position(world_.exactWorldPosition(node) + 0.0);
      for (const Value& coordinate : exact.items())
        position_.append(position_.empty() ? "" : ", ").append(coordinate.text());
    } else {
      appendMatrixColumn(position_, matrix.position());
    }
    line_.append(R"(, "worldPosition": [)").append(position_).append(R"(], "worldMatrix": [)");
    for (int axis = 0; axis < 3; ++axis) {
      appendMatrixColumn(line_, matrix.axis(axis));
      line_ += ", 0, ";
    }
    line_.append(position_).append(", 1]");
  }

  const World& world_;
  std::string line_;
  std::string position_;
};

}  // namespace

void printQueryLine(const World& world, NodeId node) {
  QueryWriter(world).write(node, quotedAddress(world, node), quotedAddress(world, world.parent(node)));
}

void printQueryLines(const World& world) {
  constexpr std::size_t kLinesPerProgress = 1 << 14;
  const std::size_t total = world.stats().nodes;
  std::size_t done = 0;
  QueryWriter writer(world);
  // The way down to the last node, so that each address is worked out once.
  std::vector<std::pair<NodeId, std::string>> path{{NodeId{}, "null"}};
  world.forEach([&](NodeId node) {
    const NodeId parent = world.parent(node);
    while (path.size() > 1 && path.back().first != parent) path.pop_back();
    std::string address = quotedAddress(world, node);
    writer.write(node, address, path.back().second);
    path.emplace_back(node, std::move(address));
    if (++done % kLinesPerProgress == 0) progress("Listing nodes", done, total);
  });
}

}  // namespace diorama::cli
