// Each line is a message from a client to a game of the sample project, and a frame follows it.
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "bridge/session.hpp"
#include "core/utf8.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// Where `save` may write. The files are read from memory, so it starts empty.
struct SaveFolder {
  SaveFolder() { require(mkdtemp(path.data()) != nullptr, "a temporary folder can be made"); }
  SaveFolder(const SaveFolder&) = delete;
  SaveFolder& operator=(const SaveFolder&) = delete;
  ~SaveFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "diorama-XXXXXX";
};

void applyStep(Value& root, const Value& step) {
  Value* at = &root;
  const Value::Array& path = step[std::size_t{0}].items();
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i].isNumber()) {
      const auto index = static_cast<std::size_t>(path[i].asNumber());
      require(index < at->items().size(), "a patch names an item that the client has", step.text());
      at = &at->editItems()[index];
    } else if (step.size() == 1 && i + 1 == path.size()) {
      return require(at->erase(path[i].asString()), "a patch deletes a member that the client has",
                     step.text());
    } else {
      Value* const member = at->find(path[i].asString());
      at = member != nullptr ? member : &at->set(path[i].asString(), {});
    }
  }
  if (step.size() == 2) *at = step[1];
  if (step.size() != 4) return;
  const auto start = static_cast<std::ptrdiff_t>(step[1].asNumber());
  const auto end = start + static_cast<std::ptrdiff_t>(step[2].asNumber());
  Value::Array& items = at->editItems();
  require(end <= std::ssize(items), "a patch splices items that the client has", step.text());
  items.insert(items.erase(items.begin() + start, items.begin() + end), step[3].items().begin(),
               step[3].items().end());
}

/// Keeps what it is sent up to date, as the React package does.
class MirrorClient final : public bridge::Channel {
 public:
  bool open() const override { return true; }
  std::optional<std::string> receive() override { return std::exchange(outgoing, std::nullopt); }
  bool congested() const override { return behind; }
  void sendBinary(std::shared_ptr<const std::string> /*bytes*/) override {}
  void refuse(std::string_view /*code*/, std::string_view message) override {
    throw Broken("a client with a few messages is not turned away", std::string(message));
  }
  void sendText(std::string text) override {
    const Value message = required(Value::parse(text), "the server sends JSON");
    if (message["type"].asString() == "reply" || message["type"].asString() == "error")
      answers.push_back(message);
    for (const Value& change : message["changes"].items()) {
      Value& value = values[change["id"].asNumber()];
      if (change.find("patch") == nullptr)
        value = change.find("error") != nullptr ? change["error"] : change["value"];
      for (const Value& step : change["patch"].items()) applyStep(value, step);
    }
  }

  std::optional<std::string> outgoing;
  bool behind = false;
  std::vector<Value> answers;
  std::map<double, Value> values;
};

struct Connection {
  explicit Connection(Game& game) : shared(game), session(client, shared) {}

  void send(std::string_view message, const std::string& project) {
    client->outgoing = message;
    session.receive(project);
  }

  std::shared_ptr<MirrorClient> client = std::make_shared<MirrorClient>();
  bridge::SharedState shared;
  bridge::Session session;
};

}  // namespace

bool runBridge(std::string_view input) {
  const std::vector<std::string_view> lines = linesOf(input);
  // The transport lets only UTF-8 through.
  if (lines.size() > 16 || !isUtf8(input)) return false;
  const SaveFolder folder;
  Game game({.world = {.files = Bundle().project(folder.path + "/")}});
  registerTypes(game.world());
  required(game.open(folder.path + "/main.scene.json"), "the sample project loads");
  Connection connection(game);
  std::map<double, std::string_view> subscriptions;
  std::size_t requests = 0;
  for (const std::string_view line : lines) {
    const Value message = Value::parse(line).value_or(Value());
    connection.send(line, folder.path);
    if (!isSmall(game.world())) return true;
    game.step();
    // A line that ends in a space stands for a client that is behind.
    connection.client->behind = line.ends_with(' ');
    connection.session.flush(true);
    requests += message.find("request") != nullptr ? 1 : 0;
    const double id = message["id"].asNumber(-1);
    if (message["type"].asString() == "unsubscribe") subscriptions.erase(id);
    if (message["type"].asString() == "subscribe" &&
        connection.shared.topics.get(message["to"].asString(), "") &&
        message["name"].asString().size() < 4096) {
      subscriptions[id] = line;
    }
  }
  connection.client->behind = false;
  connection.session.flush(true);
  const std::size_t answers = connection.client->answers.size();
  require(answers >= requests && answers <= lines.size(), "each request gets one answer");

  Connection latecomer(game);
  for (const auto& [id, line] : subscriptions) latecomer.send(line, folder.path);
  latecomer.session.flush(true);
  for (const auto& [id, value] : latecomer.client->values) {
    const Value& patched = connection.client->values[id];
    if (patched != value)
      requireSame(patched.text(), value.text(), "patches lead to what a new client is sent");
  }
  return !latecomer.client->values.empty();
}

Inputs bridgeSeeds() {
  const Inputs subscriptions = wordsOf("bridge", R"({"type": "subscribe")");
  Inputs seeds;
  const auto watched = [&](const std::string& message) {
    const auto next = [&](std::size_t skip) {
      return subscriptions[(seeds.size() + skip) % subscriptions.size()];
    };
    seeds.push_back(next(0) + "\n" + next(3) + "\n" + message + "\n");
  };
  for (const std::string& message : wordsOf("bridge")) watched(message);
  for (const std::string& op : sampleOps()) watched(R"({"type": "edit", "request": 1, "edit": )" + op + "}");
  return seeds;
}

}  // namespace diorama::fuzz
