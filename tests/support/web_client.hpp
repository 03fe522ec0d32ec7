/// A plain, blocking HTTP and WebSocket client for a server on this machine, written from RFC 6455 so that
/// it shares no code with the server.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <stdexcept>
#include <string>

namespace diorama::test {

class WebClient {
 public:
  struct Frame {
    static constexpr int kText = 1, kBinary = 2, kClose = 8;
    int opcode = 0;
    std::string payload;
  };

  explicit WebClient(int port)
      : socket_(::socket(AF_INET, SOCK_STREAM, 0)), host_("127.0.0.1:" + std::to_string(port)) {
    const timeval patience{20, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error("cannot connect");
    }
  }
  WebClient(const WebClient&) = delete;
  WebClient& operator=(const WebClient&) = delete;
  ~WebClient() { close(socket_); }

  /// The whole response.
  std::string get(const std::string& target, const std::string& host = {},
                  const std::string& method = "GET") {
    write(method + " " + target + " HTTP/1.1\r\nHost: " + (host.empty() ? host_ : host) + "\r\n\r\n");
    return finishGet();
  }

  /// Waits for the first bytes of the response, and leaves the rest unread.
  void beginGet(const std::string& target) {
    write("GET " + target + " HTTP/1.1\r\nHost: " + host_ + "\r\n\r\n");
    read(0);
  }
  std::string finishGet() {
    while (read(0)) {
    }
    return buffer_;
  }

  /// Takes the URL that the server printed, and returns the HTTP status.
  int upgrade(const std::string& url, const std::string& origin = {}) {
    write("GET /ws" + url.substr(url.find('?')) + " HTTP/1.1\r\nHost: " + host_ +
          "\r\nOrigin: " + (origin.empty() ? "http://" + host_ : origin) +
          "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
          "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    while (buffer_.find("\r\n\r\n") == std::string::npos) {
      if (!read(0)) throw std::runtime_error("no response");
    }
    const int status = std::stoi(buffer_.substr(9, 3));
    buffer_.erase(0, buffer_.find("\r\n\r\n") + 4);
    return status;
  }

  void send(const std::string& text) {
    const int lengthBytes = text.size() < 126 ? 0 : text.size() < 65536 ? 2 : 8;
    const std::size_t mark = lengthBytes == 0 ? text.size() : lengthBytes == 2 ? 126 : 127;
    std::string frame{static_cast<char>(0x81), static_cast<char>(0x80 | mark)};
    for (int i = lengthBytes - 1; i >= 0; --i) frame += static_cast<char>(text.size() >> (8 * i));
    // A mask of zeros leaves the text as it is.
    write(frame + std::string(4, '\0') + text);
  }

  /// The next frame, if all of it has arrived. It does not wait.
  std::optional<Frame> receive() {
    while (read(MSG_DONTWAIT)) {
    }
    const auto byte = [&](std::size_t at) {
      return static_cast<std::size_t>(static_cast<unsigned char>(buffer_[at]));
    };
    if (buffer_.size() < 2) return std::nullopt;
    const std::size_t start = byte(1) < 126 ? 2 : byte(1) == 126 ? 4 : 10;
    if (buffer_.size() < start) return std::nullopt;
    std::size_t length = start == 2 ? byte(1) : 0;
    for (std::size_t at = 2; at < start; ++at) length = length << 8U | byte(at);
    if (buffer_.size() < start + length) return std::nullopt;
    Frame frame{static_cast<int>(byte(0) & 15U), buffer_.substr(start, length)};
    buffer_.erase(0, start + length);
    return frame;
  }

 private:
  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent <= 0) return;
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
  }

  bool read(int flags) {
    std::array<char, 16384> piece;
    const ssize_t count = recv(socket_, piece.data(), piece.size(), flags);
    if (count > 0) buffer_.append(piece.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  int socket_;
  std::string host_;
  std::string buffer_;
};

}  // namespace diorama::test
