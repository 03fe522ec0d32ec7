/// Sockets, HTTP and WebSocket frames, on a thread of their own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bridge/network/http_site.hpp"

namespace diorama::bridge {

/// One WebSocket, as the game's thread sees it. No call waits for the network.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual bool open() const = 0;
  /// Takes the oldest waiting message, if there is one.
  virtual std::optional<std::string> receive() = 0;
  /// Whether the client is falling behind: several earlier messages, or one large one, have not been sent
  /// yet.
  virtual bool congested() const = 0;
  virtual void sendText(std::string text) = 0;
  virtual void sendBinary(std::shared_ptr<const std::string> bytes) = 0;
  /// Sends a last error message, and closes.
  virtual void refuse(std::string_view code, std::string_view message) = 0;
};

class Transport {
 public:
  static Result<std::unique_ptr<Transport>> listen(const std::string& host, int port, HttpSite site);
  /// Every Channel must be released before the transport is destroyed.
  virtual ~Transport() = default;

  virtual int port() const = 0;
  /// The clients that have connected since the last call.
  virtual std::vector<std::shared_ptr<Channel>> accept() = 0;
  /// A warning for each client refused since the last call, unless an earlier one was refused for the same
  /// reason.
  virtual Diagnostics refusals() = 0;
};

}  // namespace diorama::bridge
