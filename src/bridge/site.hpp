/// Who may connect, and what each HTTP request gets. It knows nothing of sockets.
#pragma once

#include <diorama/bridge.hpp>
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
  std::string_view headers{};
};

/// It never changes, so any thread may ask it.
class Site {
 public:
  /// Makes a new random token.
  static Result<Site> make(const ServerOptions& options);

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
