#include "bridge/network/http_site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "core/paths.hpp"
#include "core/percent_encoding.hpp"
#include "core/platform/process.hpp"
#include "core/text.hpp"

namespace diorama::bridge {
namespace {

constexpr std::string_view kHtml = "text/html; charset=utf-8";

constexpr std::string_view kViewerPage = R"(<!doctype html>
<meta charset="utf-8"><title>Diorama</title>
<body style="margin:0;height:100vh;display:grid;place-items:center;background:#20242b;color:#ccc;font:16px sans-serif">
<img alt="Waiting for the picture" style="max-width:100vw;max-height:100vh">
<script>
const image = document.querySelector("img");
const socket = new WebSocket(`ws://${location.host}/ws${location.search}`);
const stop = (reason) => { image.removeAttribute("src"); image.alt = reason; };
socket.onopen = () => socket.send(JSON.stringify({ type: "picture", width: 1280, height: 720 }));
socket.onclose = () => fetch(`/ws${location.search}`).then(
  async (answer) => stop(answer.status === 403 ? await answer.text() : "The connection was lost. Reload the page."),
  () => stop("The server has stopped. Start it again, and open the new URL that it prints."));
socket.onmessage = ({ data }) => {
  if (typeof data === "string") return JSON.parse(data).error && stop(JSON.parse(data).error.message);
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(data);
};
</script>
)";

std::string_view mediaTypeOf(std::string_view path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kTypes{{
      {".html", kHtml},
      {".js", "text/javascript"},
      {".mjs", "text/javascript"},
      {".css", "text/css"},
      {".json", "application/json"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".webp", "image/webp"},
      {".woff2", "font/woff2"},
      {".wasm", "application/wasm"},
      {".txt", "text/plain; charset=utf-8"},
  }};
  const auto* found =
      std::ranges::find_if(kTypes, [&](const auto& type) { return hasExtension(path, type.first); });
  return found != kTypes.end() ? found->second : "application/octet-stream";
}

bool isLoopbackName(std::string_view name) {
  const bool numeric = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return sameButForCase(name, "localhost") || name == "::1" || name == "[::1]" ||
         (numeric && name.starts_with("127."));
}

std::string_view withoutPort(std::string_view host) {
  return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
}

/// As a browser spells the origin of the page at this URL: without a path, or the scheme's default port.
std::string originOf(std::string_view url) {
  const std::size_t schemeEnd = url.find("://");
  if (schemeEnd == std::string_view::npos) return std::string(url);
  std::string_view origin = url.substr(0, url.find_first_of("/?#", schemeEnd + 3));
  const std::string_view defaultPort = sameButForCase(url.substr(0, schemeEnd), "https") ? ":443" : ":80";
  if (origin.ends_with(defaultPort)) origin.remove_suffix(defaultPort.size());
  return std::string(origin);
}

/// A request may give a whole URL as its target, whose host then counts in place of the header's.
Request withPlainTarget(Request request) {
  constexpr std::string_view kScheme = "http://";
  if (!sameButForCase(request.target.substr(0, kScheme.size()), kScheme)) return request;
  const std::string_view rest = request.target.substr(kScheme.size());
  request.host = rest.substr(0, rest.find_first_of("/?"));
  request.target = rest.substr(request.host.size());
  if (!request.target.starts_with('/')) request.target = "/";
  return request;
}

/// A browser hides from a page why its WebSocket failed. So the page asks again with `fetch`, and these
/// headers let it read the answer from any origin.
constexpr std::string_view kReadableAnywhere =
    "Access-Control-Allow-Origin: *\r\nAccess-Control-Expose-Headers: Diorama-Refusal\r\n";

Response refusal(std::string_view code, const std::string& why) {
  return {.status = 403,
          .body = why + "\n",
          .headers = fmt::format("{}Diorama-Refusal: {}\r\n", kReadableAnywhere, code),
          .refusal = true};
}

/// A header's value, made fit for a message.
std::string shownHeader(std::string_view value) { return printable(value.substr(0, 200)); }

}  // namespace

Result<HttpSite> HttpSite::make(const ServerOptions& options) {
  HttpSite site;
  std::array<std::uint64_t, 2> secret{};
  if (!fillWithSecureRandom(std::as_writable_bytes(std::span(secret))))
    return fail("listen", "the system gave no random token");
  site.token_ = fmt::format("{:016x}{:016x}", secret[0], secret[1]);
  for (const std::string& url : options.origins) site.origins_.push_back(originOf(url));
  site.loopback_ = isLoopbackName(options.host);
  if (options.staticFolder.empty()) return site;
  std::error_code error;
  if (!std::filesystem::is_directory(options.staticFolder, error)) {
    return fail("missing-file", "there is no such folder to serve", {options.staticFolder});
  }
  site.folder_ = std::filesystem::canonical(options.staticFolder, error) / "";
  return site;
}

bool HttpSite::hasToken(std::string_view query) const {
  const std::string fields = "&" + std::string(query) + "&";
  const std::string wanted = "&token=" + token_ + "&";
  const std::size_t at = fields.find("&token=");
  if (at == std::string::npos || fields.size() - at < wanted.size()) return false;
  // Every character is compared, so that the time taken tells nothing.
  int difference = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) difference |= fields[at + i] ^ wanted[i];
  return difference == 0;
}

Response HttpSite::admit(const Request& request, std::string_view query) const {
  if (!hasToken(query)) {
    return refusal("wrong-token",
                   "The token is missing or wrong. Use the URL that the server printed: its token is new "
                   "each time that it starts.");
  }
  const auto isTheirs = [&](const std::string& origin) { return sameButForCase(request.origin, origin); };
  if (!request.origin.empty() && !isTheirs("http://" + std::string(request.host)) &&
      std::ranges::none_of(origins_, isTheirs)) {
    return refusal(
        "wrong-origin",
        fmt::format("Pages from {0} may not connect. To let them, start the server with --origin {0}",
                    shownHeader(request.origin)));
  }
  if (request.wantsSocket) return {101};
  return {.status = 426,
          .body = "This address takes a WebSocket.\n",
          .headers = fmt::format("{}Upgrade: websocket\r\nConnection: Upgrade\r\n", kReadableAnywhere)};
}

Response HttpSite::file(std::string_view path) const {
  if (folder_.empty() && path == "/") return {200, std::string(kViewerPage), kHtml};
  const std::string name = percentDecoded(path);
  // No segment may start with a dot, which keeps out `..` and hidden files alike.
  if (!folder_.empty() && name.starts_with('/') && name.find("/.") == std::string::npos &&
      name.find('\0') == std::string::npos) {
    std::error_code error;
    std::filesystem::path found = folder_ + name;
    if (std::filesystem::is_directory(found, error)) found /= "index.html";
    const std::string real = std::filesystem::canonical(found, error);
    if (!error && real.starts_with(folder_)) {
      // Only a regular file has a size, so this also keeps a pipe or a device from being opened.
      const std::uintmax_t bytes = std::filesystem::file_size(real, error);
      auto stream = error ? nullptr : std::make_unique<std::ifstream>(real, std::ios::binary);
      if (stream && stream->is_open())
        return {.mediaType = mediaTypeOf(found.native()), .file = std::move(stream), .fileBytes = bytes};
    }
  }
  return {404, "There is no such page.\n"};
}

Response HttpSite::answer(const Request& asked) const {
  const Request request = withPlainTarget(asked);
  if (request.method != "GET" && request.method != "HEAD")
    return {.status = 405, .body = "Only GET and HEAD are served.\n", .headers = "Allow: GET, HEAD\r\n"};
  // A page elsewhere can point a name of its own at this machine, but cannot make that name "localhost".
  if (loopback_ && !isLoopbackName(withoutPort(request.host)))
    return refusal("wrong-host", fmt::format("This server answers to localhost only, not to {}. Use the URL "
                                             "that it printed, or start it with --host.",
                                             shownHeader(request.host)));
  const std::size_t mark = std::min(request.target.find('?'), request.target.size());
  const std::string_view path = request.target.substr(0, mark);
  if (path != "/ws") return file(path);
  return admit(request, request.target.substr(std::min(mark + 1, request.target.size())));
}

}  // namespace diorama::bridge
