#include "bridge/session.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "bridge/commands.hpp"
#include "bridge/limits.hpp"

namespace diorama::bridge {
namespace {

constexpr std::chrono::milliseconds kTurn{4};
constexpr std::size_t kMaxKeysDown = 64;
constexpr std::size_t kMaxNameBytes = 4096;

std::optional<std::int64_t> wholeNumber(const Value& value) {
  const double number = value.asNumber(-1);
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

}  // namespace

Session::Session(std::shared_ptr<Channel> channel, Game& game, Topics& topics)
    : channel_(std::move(channel)), game_(&game), topics_(&topics) {
  channel_->sendText(fmt::format(R"({{"type": "hello", "protocol": {}}})", kProtocolVersion));
}

void Session::receive(const std::string& project) {
  const auto end = std::chrono::steady_clock::now() + kTurn;
  while (const std::optional<std::string> text = channel_->receive()) {
    const Result<Value> message = Value::parse(*text);
    if (!message || !(*message)["type"].isString()) {
      reply({}, fail("bad-message", "a message must be a JSON object with a `type`"));
    } else if (const Result<Value> result = handle(*message, project);
               !result || message->find("request") != nullptr) {
      const std::optional<std::int64_t> request = wholeNumber((*message)["request"]);
      reply(request ? Value(*request) : Value(), result);
    }
    if (std::chrono::steady_clock::now() > end) return;
  }
}

Result<Value> Session::handle(const Value& message, const std::string& project) {
  const std::string& type = message["type"].asString();
  if (type == "subscribe") return subscribe(message);
  if (type == "picture") return wishForPicture(message);
  if (type == "unsubscribe") {
    watched_.erase(wholeNumber(message["id"]).value_or(-1));
    return {};
  }
  if (type == "input") {
    if (const Result<> noted = noteKeys(message); !noted) return fail(noted.error());
  }
  return runCommand(*game_, project, message);
}

Result<Value> Session::subscribe(const Value& message) {
  const std::optional<std::int64_t> id = wholeNumber(message["id"]);
  const std::string& name = message["name"].asString();
  if (!id)
    return fail("bad-message", "a subscription needs an `id`, a whole number of the client's choosing");
  if (name.size() > kMaxNameBytes)
    return fail("limit", fmt::format("a `name` may have {} bytes", kMaxNameBytes));
  if (watched_.size() >= kMaxSubscriptions && !watched_.contains(*id)) {
    return fail("limit",
                fmt::format("a client may have {} subscriptions; end some first", kMaxSubscriptions));
  }
  return topics_->get(message["to"].asString(), name).map([&](std::shared_ptr<Topic> topic) {
    watched_[*id] = {std::move(topic), nullptr};
    told_.reset();
    return Value();
  });
}

Result<Value> Session::wishForPicture(const Value& message) {
  const std::int64_t width = wholeNumber(message["width"]).value_or(-1);
  const std::int64_t height = wholeNumber(message["height"]).value_or(-1);
  if (std::min(width, height) < 0 || std::max(width, height) > kMaxPictureSide) {
    return fail("bad-message",
                fmt::format("`width` and `height` must be whole numbers up to {}", kMaxPictureSide));
  }
  picture_ =
      width * height == 0 ? PictureWish{} : PictureWish{static_cast<int>(width), static_cast<int>(height)};
  return {};
}

Result<> Session::noteKeys(const Value& message) {
  if (message["releaseAll"].asBool()) releaseKeys();
  if (const Value& key = message["press"]; key.isString()) {
    if (keysDown_.size() >= kMaxKeysDown || key.asString().size() > kMaxKeysDown) {
      return fail("limit",
                  fmt::format("a client may hold {0} keys down, with names of {0} bytes", kMaxKeysDown));
    }
    keysDown_.insert(key.asString());
  }
  keysDown_.erase(message["release"].asString());
  return {};
}

void Session::releaseKeys() {
  for (const std::string& key : std::exchange(keysDown_, {})) game_->input().release(key);
}

void Session::reply(const Value& id, const Result<Value>& result) {
  if (replies_.size() >= kMaxWaitingMessages || replyBytes_ > kMaxWaitingBytes) {
    channel_->refuse("too-frequent", "the client keeps sending requests, and does not take the replies");
    return;
  }
  Value message = Value::Object{{"type", id.isNull() && !result ? "error" : "reply"}};
  if (!id.isNull()) message.set("request", id);
  result ? message.set("result", *result) : message.set("error", errorValue(result.error()));
  replyBytes_ += replies_.emplace_back(message.text()).size();
}

void Session::flush(bool withReplies) {
  if ((told_ == topics_->version() && replies_.empty()) || channel_->congested()) return;
  told_ = topics_->version();
  std::string changes;
  for (auto& [id, watched] : watched_) {
    if (watched.sent == watched.topic->reading()) continue;
    changes += fmt::format(R"({}{{"id": {}, {}}})", changes.empty() ? "" : ", ", id,
                           watched.topic->changeFrom(watched.sent));
    watched.sent = watched.topic->reading();
  }
  if (!changes.empty()) {
    channel_->sendText(
        fmt::format(R"({{"type": "update", "frame": {}, "changes": [{}]}})", game_->frame(), changes));
  }
  if (!withReplies) return;
  for (std::string& text : std::exchange(replies_, {})) channel_->sendText(std::move(text));
  replyBytes_ = 0;
}

}  // namespace diorama::bridge
