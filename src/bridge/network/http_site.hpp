/// Decides who may connect, and how each HTTP request is answered. It does not touch sockets.
#pragma once

#include <cstdint>
#include <diorama/bridge.hpp>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

namespace diorama::bridge {

struct Request {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  /// The Origin header; empty for a client that is not a browser.
  std::string_view origin;
  bool wantsSocket = false;
};

struct Response {
  /// The HTTP status. 101 accepts the WebSocket.
  int status = 200;
  std::string body{};
  std::string_view mediaType = "text/plain; charset=utf-8";
  /// Extra header lines, each ending in CRLF.
  std::string headers{};
  /// An open file and its size, to send in place of `body`.
  std::unique_ptr<std::ifstream> file{};
  std::uintmax_t fileBytes = 0;
  /// Whether the client is refused. `body` then gives the reason, which the server also logs.
  bool refusal = false;
};

/// Answers HTTP requests. It is immutable, so any thread may use it.
class HttpSite {
 public:
  /// Creates a site with a new random token.
  static Result<HttpSite> make(const ServerOptions& options);

  const std::string& token() const { return token_; }
  Response answer(const Request& asked) const;

 private:
  bool hasToken(std::string_view query) const;
  Response admit(const Request& request, std::string_view query) const;
  Response file(std::string_view path) const;

  std::string token_;
  /// The folder that is served, with links resolved and a trailing `/`; empty if there is none.
  std::string folder_;
  std::vector<std::string> origins_;
  bool loopback_ = true;
};

}  // namespace diorama::bridge
