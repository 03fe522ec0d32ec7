/// A fixture that converts a file which the test has written, and loads the result.
#pragma once

#include <diorama/import_model.hpp>
#include <diorama/world.hpp>

#include "support/support.hpp"

namespace diorama::test {

/// The bytes of numbers, as a binary file on this machine has them.
template <class T>
std::string packed(std::initializer_list<T> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

/// A TGA of one row, from pixels written as 0xAARRGGBB.
inline std::string tgaRow(std::initializer_list<std::uint32_t> pixels) {
  return packed<std::uint16_t>({0, 2, 0, 0, 0, 0, static_cast<std::uint16_t>(pixels.size()), 1, 32}) +
         packed(pixels);
}

inline const std::string kObjTriangle = "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n";

class ModelTest : public testing::Test {
 protected:
  void convert(const std::string& name, const std::string& bytes) {
    made = must(convertModel(folder.write(name, bytes)));
    const auto files = std::make_shared<MemoryFiles>();
    for (const auto& [path, content] : made.files) files->write(path, content);
    world = std::make_unique<World>(WorldOptions{.files = files});
    must(world->load(made.mainScene, made.documents.at(made.mainScene).text()));
  }

  /// The error's code and message.
  std::string refusal(const std::string& name, const std::string& bytes) {
    const Result<Conversion> outcome = convertModel(folder.write(name, bytes));
    return outcome ? "converted" : outcome.error().first().code + ": " + outcome.error().first().message;
  }

  NodeId node(const std::string& address) const {
    const NodeId found = world->find(address);
    if (found == NodeId{}) throw std::runtime_error("there is no node " + address);
    return found;
  }
  const Primitive& primitive(const std::string& address, std::size_t index = 0) const {
    return world->mesh(node(address)).value().mesh->primitives.at(index);
  }
  Vec3 place(const std::string& address) const {
    world->update();
    return world->worldMatrix(node(address)).position();
  }
  testing::AssertionResult spans(const std::string& address, Vec3 least, Vec3 most) const {
    world->update();
    const Bounds box = world->bounds(node(address));
    return near(box.min, least) ? near(box.max, most) : near(box.min, least);
  }

  TempFolder folder;
  Conversion made;
  std::unique_ptr<World> world;
};

}  // namespace diorama::test
