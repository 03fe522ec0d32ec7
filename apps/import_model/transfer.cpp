#include "import_model/transfer.hpp"

namespace diorama {
namespace {

Value packDiagnostics(const Diagnostics& diagnostics) {
  Value list = Value::Array{};
  for (const auto& [severity, code, where, message] : diagnostics)
    list.push(Value::Object{
        {"error", severity == Severity::Error}, {"code", code}, {"file", where.file}, {"message", message}});
  return list;
}

Diagnostics unpackDiagnostics(const Value& list) {
  Diagnostics diagnostics;
  for (const Value& item : list.items()) {
    diagnostics.push_back({item["error"].asBool() ? Severity::Error : Severity::Warning,
                           item["code"].asString(),
                           {item["file"].asString()},
                           item["message"].asString()});
  }
  return diagnostics;
}

}  // namespace

std::string packConversion(const Result<Conversion>& outcome) {
  if (!outcome)
    return Value(Value::Object{{"diagnostics", packDiagnostics(outcome.error().diagnostics)}}).text() + "\n";
  Value::Object leftOut;
  for (const auto& [kind, places] : outcome->leftOut)
    leftOut.emplace_back(kind, Value::Array(places.begin(), places.end()));
  Value::Object sizes;
  for (const auto& [path, bytes] : outcome->files) sizes.emplace_back(path, bytes.size());
  const Value head =
      Value::Object{{"source", outcome->source},
                    {"mainScene", outcome->mainScene},
                    {"documents", Value::Object(outcome->documents.begin(), outcome->documents.end())},
                    {"files", std::move(sizes)},
                    {"brought", Value::Object(outcome->brought.begin(), outcome->brought.end())},
                    {"leftOut", std::move(leftOut)},
                    {"diagnostics", packDiagnostics(outcome->warnings)}};
  std::string packed = head.text() + "\n";
  for (const auto& [path, bytes] : outcome->files) packed += bytes;
  return packed;
}

std::optional<Result<Conversion>> unpackConversion(std::string_view bytes) {
  const std::size_t lineEnd = bytes.find('\n');
  const Value head = Value::parse(bytes.substr(0, lineEnd)).value_or(Value());
  if (lineEnd == std::string_view::npos || !head["diagnostics"].isArray()) return std::nullopt;
  bytes.remove_prefix(lineEnd + 1);
  Conversion conversion{.source = head["source"].asString(),
                        .mainScene = head["mainScene"].asString(),
                        .warnings = unpackDiagnostics(head["diagnostics"])};
  if (hasErrors(conversion.warnings)) return fail(Error{std::move(conversion.warnings)});

  const auto count = [](const Value& number) { return number.asInteger<std::size_t>().value_or(0); };
  conversion.documents.insert(head["documents"].members().begin(), head["documents"].members().end());
  for (const auto& [kind, number] : head["brought"].members()) conversion.brought[kind] = count(number);
  for (const auto& [kind, places] : head["leftOut"].members()) {
    for (const Value& place : places.items()) conversion.leftOut[kind].push_back(place.asString());
  }
  for (const auto& [path, size] : head["files"].members()) {
    if (count(size) > bytes.size()) return std::nullopt;
    conversion.files[path] = bytes.substr(0, count(size));
    bytes.remove_prefix(count(size));
  }
  return conversion;
}

}  // namespace diorama
