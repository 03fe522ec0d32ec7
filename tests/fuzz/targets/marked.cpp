// The input is a scene with conflict markers.
#include <diorama/review.hpp>

#include "document/document.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {

bool runMarked(std::string_view input) {
  using Side = MarkedScene::Side;
  const Result<MarkedScene> marked = MarkedScene::parse(std::string(input), kMain);
  if (!marked) return refused(marked.error());
  std::string text = marked->text(Side::Ours);
  required(Document::parse(text, kMain), "a side of a marked scene loads");
  require(required(marked->sidesIn(text), "a side can be recognised").size() == marked->conflicts().size(),
          "each conflict has a side");
  for (std::size_t conflict = 0; conflict < marked->conflicts().size(); ++conflict) {
    const Result<std::string> taken = marked->take(text, conflict, Side::Theirs);
    if (!taken) return !refused(taken.error());
    text = *taken;
    required(Document::parse(text, kMain), "a scene loads after a side is taken");
  }
  const auto lost = required(
      diffScenes({marked->text(Side::Theirs), "theirs"}, {text, "taken"}, {kMain, Bundle().project()}),
      "the sides can be compared");
  if (!lost.empty()) throw Broken("taking their side of every conflict gives their scene", lost[0].text());
  return true;
}

Inputs markedSeeds() {
  return {R"({"diorama": 2, "nodes": {
  "a": {"children": {
<<<<<<< ours
    "b": {"position": [1, 0, 0], "tags": ["red"]},
    "c": {"prefab": "lamp.scene.json"}
||||||| base
    "b": {}
=======
    "b": {"position": [2, 0, 0]},
    "d": {"was": ["c"], "scale": 2}
>>>>>>> theirs
  }},
<<<<<<< ours
=======
  "e": {"mesh": {}}, // new
>>>>>>> theirs
  "f": {}
}})"};
}

}  // namespace diorama::fuzz
