#include "bridge/session.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <span>

#include "bridge/commands/prefab_commands.hpp"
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

Session::Session(std::shared_ptr<Channel> channel, SharedState& shared)
    : channel_(std::move(channel)), shared_(&shared) {
  channel_->sendText(fmt::format(R"({{"type": "hello", "protocol": {}}})", kProtocolVersion));
}

bool Session::receive(const std::string& project) {
  const auto end = std::chrono::steady_clock::now() + kTurn;
  while (const std::optional<std::string> text = channel_->receive()) {
    const Result<Value> message = Value::parse(*text);
    ReplyDetails details;
    if (!message || !(*message)["type"].isString()) {
      reply({}, fail("bad-message", "a message must be a JSON object with a `type`"));
    } else if (const Result<Value> result = handle(*message, project, details);
               !result || message->find("request") != nullptr) {
      const std::optional<std::int64_t> request = wholeNumber((*message)["request"]);
      reply(request ? Value(*request) : Value(), result, details);
    }
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

Result<Value> Session::handle(const Value& message, const std::string& project, ReplyDetails& details) {
  const std::string& type = message["type"].asString();
  if (type == "subscribe") return subscribe(message);
  if (type == "edit") return editCommand(shared_->game, project, gesture_, message, details);
  if (type == "save") return saveCommand(*shared_, message, details);
  if (isPrefabCommand(type)) return prefabCommand(shared_->game, project, message);
  if (type == "listen") return events_.listen(shared_->game, message);
  if (type == "send") return sendCommand(shared_->game, message);
  if (type == "picture") return requestPicture(message);
  if (type == "unsubscribe") {
    watched_.erase(wholeNumber(message["id"]).value_or(-1));
    return {};
  }
  if (type == "input") {
    if (const Result<> noted = noteKeys(message); !noted) return fail(noted.error());
  }
  return runCommand(shared_->game, message);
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
  return shared_->topics.get(message["to"].asString(), name).map([&](std::shared_ptr<Topic> topic) {
    watched_[*id] = {std::move(topic), nullptr};
    told_.reset();
    return Value();
  });
}

Result<Value> Session::requestPicture(const Value& message) {
  const std::int64_t width = wholeNumber(message["width"]).value_or(-1);
  const std::int64_t height = wholeNumber(message["height"]).value_or(-1);
  if (std::min(width, height) < 0 || std::max(width, height) > kMaxPictureSide) {
    return fail("bad-message",
                fmt::format("`width` and `height` must be whole numbers up to {}", kMaxPictureSide));
  }
  picture_ = width * height == 0 ? PictureRequest{}
                                 : PictureRequest{static_cast<int>(width), static_cast<int>(height)};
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
  for (const std::string& key : std::exchange(keysDown_, {})) shared_->game.input().release(key);
}

void Session::reply(const Value& id, const Result<Value>& result, const ReplyDetails& details) {
  if (replies_.size() >= kMaxWaitingMessages || replyBytes_ > kMaxWaitingBytes) {
    channel_->refuse("too-frequent", "the client keeps sending requests, and does not take the replies");
    return;
  }
  Value message = Value::Object{{"type", id.isNull() && !result ? "error" : "reply"}};
  if (!id.isNull()) message.set("request", id);
  result ? message.set("result", *result) : message.set("error", problemValue(result.error().first()));
  if (!details.conflict.isNull()) message.find("error")->set("conflict", details.conflict);
  Value::Array warnings;
  for (const Diagnostic& warning : details.warnings) warnings.push_back(problemValue(warning));
  if (!warnings.empty()) message.set("warnings", std::move(warnings));
  replyBytes_ += replies_.emplace_back(message.text()).size();
}

bool Session::sendChanges() {
  std::string changes;
  auto next = watched_.lower_bound(resumeAt_.value_or(0));
  for (; next != watched_.end() && changes.size() < kMaxWaitingBytes; ++next) {
    auto& [id, watched] = *next;
    if (watched.sent == watched.topic->reading()) continue;
    changes += fmt::format(R"({}{{"id": {}, {}}})", changes.empty() ? "" : ", ", id,
                           watched.topic->changeFrom(watched.sent));
    watched.sent = watched.topic->reading();
  }
  if (!changes.empty()) {
    channel_->sendText(
        fmt::format(R"({{"type": "update", "frame": {}, "changes": [{}]}})", shared_->game.frame(), changes));
  }
  resumeAt_ = next == watched_.end() ? std::nullopt : std::optional(next->first);
  return !resumeAt_;
}

void Session::flush(bool withReplies) {
  flushChanges(withReplies);
  // After the changes, so that a client that hears an event sees the state that it left.
  if (resumeAt_ || channel_->congested()) return;
  if (std::optional<std::string> heard = events_.take(shared_->game.frame()))
    channel_->sendText(std::move(*heard));
}

void Session::flushChanges(bool withReplies) {
  const std::uint64_t version = shared_->topics.version();
  if ((told_ == version && !resumeAt_ && replies_.empty()) || channel_->congested()) return;
  if (!resumeAt_) {
    told_ = version;
    repliesDue_ = withReplies ? replies_.size() : 0;
  }
  if (!sendChanges()) return;
  for (std::string& text : std::span(replies_).first(repliesDue_)) {
    replyBytes_ -= text.size();
    channel_->sendText(std::move(text));
  }
  replies_.erase(replies_.begin(), replies_.begin() + static_cast<std::ptrdiff_t>(repliesDue_));
}

}  // namespace diorama::bridge
