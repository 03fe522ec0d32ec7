// A plugin as the headers of 1.0 made it, which name no version. Loading it ends the program.
#include <cstdlib>

namespace diorama {
class Game;
}  // namespace diorama

extern "C" [[gnu::visibility("default")]] void dioramaRegister(diorama::Game& /*game*/) {}

namespace {

[[gnu::constructor]] void endOnLoad() { std::abort(); }

}  // namespace
