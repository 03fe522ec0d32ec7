/// Who may connect, and what each HTTP request gets. It knows nothing of sockets.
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
  /// Empty for a client that is no browser.
  std::string_view origin;
  bool wantsSocket = false;
};

struct Response {
  /// 101 accepts the WebSocket.
  int status = 200;
  std::string body{};
  std::string_view mediaType = "text/plain; charset=utf-8";
  /// Whole lines, each with its CRLF.
  std::string headers{};
  /// An open file and its size, to send in place of `body`.
  std::unique_ptr<std::ifstream> file{};
  std::uintmax_t fileBytes = 0;
  /// Whether a client is turned away. `body` then says why, for the server's log too.
  bool refusal = false;
};

/// It never changes, so any thread may ask it.
class HttpSite {
 public:
  /// Makes a new random token.
  static Result<HttpSite> make(const ServerOptions& options);

  const std::string& token() const { return token_; }
  Response answer(const Request& request) const;

 private:
  bool hasToken(std::string_view query) const;
  Response admit(const Request& request, std::string_view query) const;
  Response file(std::string_view path) const;

  std::string token_;
  /// With links resolved and a final `/`; empty when there is none.
  std::string folder_;
  std::vector<std::string> origins_;
  bool loopback_ = true;
};

}  // namespace diorama::bridge
