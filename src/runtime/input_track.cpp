#include "runtime/input_track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/value.hpp>

#include "core/text.hpp"
#include "document/encoding.hpp"

namespace diorama {
namespace {

constexpr std::array<std::string_view, 6> kInputKeys{"frame", "down", "meaning", "up", "pointer", "size"};

std::optional<Vec2> pairIn(const Value& value) {
  const Vec2 pair(value[std::size_t{0}].asFloat(kInfinity), value[1].asFloat(kInfinity));
  return value.isArray() && value.size() == 2 && std::isfinite(pair.x + pair.y) ? std::optional(pair)
                                                                                : std::nullopt;
}

}  // namespace

Result<InputTrack::Line> InputTrack::readLine(std::string_view text) {
  const Result<Value> parsed = Value::parse(text);
  if (!parsed) return fail(parsed.error());
  const Value& json = *parsed;
  const std::optional<std::int32_t> frame = json["frame"].asInteger<std::int32_t>();
  if (!frame || *frame < 0)
    return fail("bad-value", R"(each line needs a "frame" from 0, as in {"frame": 0, "down": "w"})");
  for (const auto& [key, value] : json.members()) {
    if (std::ranges::count(kInputKeys, key) == 0)
      return fail("unknown-field",
                  fmt::format("input has no {}{}", quote(key), didYouMeanOrList(key, kInputKeys, "")));
    if ((key == "down" || key == "up" || key == "meaning") && value.asString().empty())
      return fail("bad-value",
                  fmt::format(R"({} takes the name of one key, such as "w" or "space")", quote(key)));
    const std::optional<Vec2> pair = pairIn(value);
    if ((key == "pointer" && !pair) || (key == "size" && !(pair && pair->x > 0 && pair->y > 0)))
      return fail("bad-value",
                  fmt::format("{} takes two {}numbers", quote(key), key == "size" ? "positive " : ""));
  }
  return Line{static_cast<std::uint64_t>(*frame),
              json["down"].asString(),
              json["meaning"].asString(),
              json["up"].asString(),
              pairIn(json["pointer"]),
              pairIn(json["size"])};
}

Result<std::uint64_t> InputTrack::read(std::string text, const std::string& file) {
  const Result<DecodedText> decoded = decodeText(std::move(text), file);
  if (!decoded) return fail(decoded.error());
  std::vector<Line> lines;
  for (int number = 0; const std::string_view line : linesWithEnds(decoded->text)) {
    ++number;
    const std::size_t start = line.find_first_not_of(" \t\r\n");
    if (start == std::string_view::npos || line.substr(start).starts_with("//")) continue;
    Result<Line> read = readLine(line.substr(0, line.find_last_not_of("\r\n") + 1));
    if (!read) {
      const Diagnostic& cause = read.error().first();
      return fail(cause.code, cause.message, {file, number, std::max(cause.where.column, 1)});
    }
    lines.push_back(std::move(*read));
  }
  std::ranges::stable_sort(lines, {}, &Line::frame);
  lines_ = std::move(lines);
  return lines_.empty() ? 0 : lines_.back().frame + 1;
}

void InputTrack::replay(std::uint64_t frame, Input& input) const {
  for (const Line& line : std::ranges::equal_range(lines_, frame, {}, &Line::frame)) {
    if (!line.down.empty()) input.press(line.down, line.meaning);
    if (!line.up.empty()) input.release(line.up);
    input.reported_.pointer = line.pointer.value_or(input.reported_.pointer);
    input.reported_.size = line.size.value_or(input.reported_.size);
  }
}

std::vector<std::string> InputTrack::linesFor(std::uint64_t frame, const Input& input) {
  std::vector<std::string> lines;
  const auto write = [&](Value::Object members) {
    members.emplace(members.begin(), "frame", frame);
    lines.push_back(Value(std::move(members)).text());
  };
  const Input::Snapshot& now = input.reported_;
  for (const auto& [key, meaning] : written_.down) {
    if (!now.down.contains(key) || now.pressed.contains(key)) write({{"up", key}});
  }
  const auto writeDown = [&](const std::string& key, const std::string& meaning) {
    write(meaning.empty() || meaning == key ? Value::Object{{"down", key}}
                                            : Value::Object{{"down", key}, {"meaning", meaning}});
  };
  // A key may have gone down and up, and down again with another meaning.
  for (const auto& [key, meaning] : now.pressed) {
    const auto held = now.down.find(key);
    if (key.empty() || (held != now.down.end() && held->second == meaning)) continue;
    writeDown(key, meaning);
    write({{"up", key}});
  }
  for (const auto& [key, meaning] : now.down) {
    if (!key.empty() && (now.pressed.contains(key) || !written_.down.contains(key))) writeDown(key, meaning);
  }
  if (now.size != written_.size) write({{"size", Value::Array{now.size.x, now.size.y}}});
  if (now.pointer != written_.pointer) write({{"pointer", Value::Array{now.pointer.x, now.pointer.y}}});
  written_ = now;
  return lines;
}

}  // namespace diorama
