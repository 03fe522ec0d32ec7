// The only file that includes Beast, which is slow to compile.
#include "bridge/network/transport.hpp"

#include <fmt/core.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "bridge/limits.hpp"
#include "core/text.hpp"

namespace diorama::bridge {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;
using Clock = std::chrono::steady_clock;
/// One type for every handler keeps Beast's templates to one instance each.
using Done = std::function<void(beast::error_code, std::size_t)>;
using Finished = std::function<void(beast::error_code)>;

constexpr std::chrono::seconds kPatience{20};
constexpr int kCongestion = 3;
/// Small, so that a slow client's changes are merged here and do not grow stale in the system's buffer.
constexpr int kSendBufferBytes = 128 * 1024;
/// How much of a file a download holds in memory.
constexpr std::size_t kFilePieceBytes = std::size_t{64} << 10U;

/// What the listener shares with its connections.
struct ListenerState {
  HttpSite site;
  std::atomic<std::size_t> connections = 0;
  std::mutex mutex;
  std::vector<std::shared_ptr<Channel>> arrivals;
  /// Every reason for a refusal that has been noted, and those that the game's thread has yet to take.
  std::set<std::string> reasons;
  Diagnostics refusals;

  void noteRefusal(std::string_view reason) {
    if (reason.ends_with('\n')) reason.remove_suffix(1);
    const std::lock_guard lock(mutex);
    if (reasons.size() >= kMaxLoggedRefusals || !reasons.emplace(reason).second) return;
    refusals.push_back(
        {Severity::Warning, "client-refused", {}, fmt::format("turned a client away: {}", reason)});
  }
};

std::string_view viewOf(beast::string_view text) { return {text.data(), text.size()}; }

/// An HTTP request, and the WebSocket that it may become.
class Connection final : public Channel, public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::io_context& context, Tcp::socket socket, ListenerState& lobby)
      : context_(context), socket_(std::move(socket)), deadline_(context), lobby_(lobby) {
    ++lobby_.connections;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { --lobby_.connections; }

  void start() {
    beast::error_code ignored;
    (void)socket_.next_layer().set_option(Tcp::no_delay(true), ignored);
    (void)socket_.next_layer().set_option(Tcp::socket::send_buffer_size(kSendBufferBytes), ignored);
    // A client that vanished without a word would hold its place for ever.
    (void)socket_.next_layer().set_option(Tcp::socket::keep_alive(true), ignored);
    dropLater();
    parser_.header_limit(kMaxHeaderBytes);
    http::async_read_header(socket_.next_layer(), buffer_, parser_,
                            Done([self = shared_from_this()](beast::error_code error, std::size_t) {
                              error ? self->answerUnreadable(error) : self->answer();
                            }));
  }

  bool open() const override { return open_; }
  bool congested() const override { return unsent_ >= kCongestion || unsentBytes_ >= kMaxWaitingBytes; }

  std::optional<std::string> receive() override {
    const std::lock_guard lock(mutex_);
    if (inbox_.empty()) return std::nullopt;
    std::string message = std::move(inbox_.front());
    inbox_.pop_front();
    inboxBytes_ -= message.size();
    return message;
  }

  void sendText(std::string text) override { send({std::make_shared<std::string>(std::move(text)), false}); }
  void sendBinary(std::shared_ptr<const std::string> bytes) override { send({std::move(bytes), true}); }

  void refuse(std::string_view code, std::string_view message) override {
    if (!open_.exchange(false)) return;
    lobby_.noteRefusal(message);
    sendText(fmt::format(R"({{"type": "error", "error": {{"code": {}, "message": {}}}}})", quote(code),
                         quote(message)));
    send({});
  }

 private:
  /// A message waiting to be sent. One without bytes closes the socket.
  struct Outgoing {
    std::shared_ptr<const std::string> bytes;
    bool binary = false;
  };

  /// A handler that goes on with `next`, or drops the connection after an error.
  Done then(void (Connection::*next)()) {
    return [self = shared_from_this(), next](beast::error_code error, std::size_t) {
      error ? self->drop() : (*self.*next)();
    };
  }
  Finished finishing(void (Connection::*next)()) {
    return [done = then(next)](beast::error_code error) { done(error, 0); };
  }

  void drop() {
    open_ = false;
    beast::error_code ignored;
    (void)socket_.next_layer().close(ignored);
    deadline_.cancel();
  }

  void dropLater() {
    deadline_.expires_after(kPatience);
    deadline_.async_wait(Finished([self = shared_from_this()](beast::error_code cancelled) {
      if (!cancelled) self->drop();
    }));
  }

  void answer() {
    const auto& request = parser_.get();
    Response response = lobby_.site.answer(
        {viewOf(request.method_string()), viewOf(request.target()), viewOf(request[http::field::host]),
         viewOf(request[http::field::origin]), beast::websocket::is_upgrade(request)});
    if (response.status != 101) return respond(std::move(response), request.method() != http::verb::head);
    socket_.read_message_max(0);
    socket_.auto_fragment(false);
    socket_.async_accept(request, finishing(&Connection::join));
  }

  void answerUnreadable(beast::error_code error) {
    if (error != http::error::header_limit) return respond({400, "This is no HTTP request.\n"}, true);
    respond({.status = 431,
             .body = fmt::format("A request's headers may have {} bytes. Clear this site's cookies.\n",
                                 kMaxHeaderBytes),
             .refusal = true},
            true);
  }

  void respond(Response response, bool withBody) {
    if (response.refusal) lobby_.noteRefusal(response.body);
    page_ = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: "
        "no-cache\r\n"
        "X-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n{}\r\n",
        response.status, viewOf(http::obsolete_reason(http::int_to_status(response.status))),
        response.mediaType, response.body.size() + response.fileBytes, response.headers);
    if (withBody) {
      page_ += response.body;
      response_ = std::move(response);
    }
    writePiece();
  }

  void writePiece() {
    asio::async_write(socket_.next_layer(), asio::buffer(page_), then(&Connection::nextPiece));
  }

  void nextPiece() {
    // A download may take any time, as long as it moves.
    dropLater();
    if (response_.fileBytes == 0) {
      response_ = {};
      beast::error_code ignored;
      (void)socket_.next_layer().shutdown(Tcp::socket::shutdown_send, ignored);
      return awaitClose();
    }
    page_.resize(std::min<std::uintmax_t>(response_.fileBytes, kFilePieceBytes));
    if (!response_.file->read(page_.data(), std::ssize(page_))) return drop();
    response_.fileBytes -= page_.size();
    writePiece();
  }

  /// Closing a socket that has unread bytes resets it, and the client would lose the response.
  void awaitClose() {
    socket_.next_layer().async_read_some(buffer_.prepare(kFilePieceBytes), then(&Connection::awaitClose));
  }

  void join() {
    deadline_.cancel();
    open_ = true;
    buffer_.clear();
    {
      const std::lock_guard lock(lobby_.mutex);
      std::erase_if(lobby_.arrivals, [](const auto& channel) { return !channel->open(); });
      lobby_.arrivals.push_back(shared_from_this());
    }
    read();
  }

  /// In pieces, so that a message that is too long is refused before it is all in memory.
  void read() { socket_.async_read_some(buffer_, kMaxMessageBytes / 16, then(&Connection::heard)); }

  void heard() {
    if (buffer_.size() > kMaxMessageBytes) {
      closeCode_ = beast::websocket::close_code::too_big;
      refuse("too-large", fmt::format("a message may have at most {} bytes", kMaxMessageBytes));
    } else if (open_ && socket_.is_message_done() && !keep(beast::buffers_to_string(buffer_.data()))) {
      refuse("too-frequent", fmt::format("a client may send {} messages a second", kMessageBurst / 2));
    }
    if (!open_ || socket_.is_message_done()) buffer_.clear();
    read();
  }

  bool keep(std::string message) {
    const Clock::time_point now = Clock::now();
    const double earned =
        std::chrono::duration<double>(now - std::exchange(lastHeard_, now)).count() * kMessageBurst / 2;
    allowance_ = std::min<double>(allowance_ + earned, kMessageBurst) - 1;
    const std::lock_guard lock(mutex_);
    if (allowance_ < 0 || inbox_.size() >= kMaxWaitingMessages || inboxBytes_ > kMaxWaitingBytes)
      return false;
    inboxBytes_ += message.size();
    inbox_.push_back(std::move(message));
    return true;
  }

  void send(Outgoing message) {
    ++unsent_;
    if (message.bytes) unsentBytes_ += message.bytes->size();
    asio::post(context_, [self = shared_from_this(), message = std::move(message)] {
      if (!message.bytes) self->dropLater();
      self->outbox_.push_back(message);
      if (self->outbox_.size() == 1) self->write();
    });
  }

  void write() {
    const Outgoing& next = outbox_.front();
    if (!next.bytes) {
      socket_.async_close(closeCode_, finishing(&Connection::drop));
      return;
    }
    socket_.binary(next.binary);
    socket_.async_write(asio::buffer(*next.bytes), then(&Connection::written));
  }

  void written() {
    unsentBytes_ -= outbox_.front().bytes->size();
    outbox_.pop_front();
    --unsent_;
    if (!outbox_.empty()) write();
  }

  // The network's thread alone uses these.
  asio::io_context& context_;
  beast::websocket::stream<Tcp::socket, false> socket_;
  asio::steady_timer deadline_;
  ListenerState& lobby_;
  beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  /// The response being sent. Its `fileBytes` counts down the bytes that are left.
  Response response_;
  /// The piece of the response that is being written.
  std::string page_;
  std::deque<Outgoing> outbox_;
  beast::websocket::close_code closeCode_ = beast::websocket::close_code::policy_error;
  double allowance_ = kMessageBurst;
  Clock::time_point lastHeard_ = Clock::now();

  std::atomic<bool> open_ = false;
  std::atomic<int> unsent_ = 0;
  std::atomic<std::size_t> unsentBytes_ = 0;
  std::mutex mutex_;
  std::deque<std::string> inbox_;
  std::size_t inboxBytes_ = 0;
};

class Listener final : public Transport {
 public:
  /// Throws boost::system::system_error.
  Listener(const Tcp::endpoint& endpoint, HttpSite site)
      : lobby_{std::move(site)}, acceptor_(context_, endpoint) {
    port_ = acceptor_.local_endpoint().port();
    await();
    thread_ = std::thread([this] { context_.run(); });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    context_.stop();
    thread_.join();
    lobby_.arrivals.clear();
  }

  int port() const override { return port_; }
  std::vector<std::shared_ptr<Channel>> accept() override {
    const std::lock_guard lock(lobby_.mutex);
    return std::exchange(lobby_.arrivals, {});
  }
  Diagnostics refusals() override {
    const std::lock_guard lock(lobby_.mutex);
    return std::exchange(lobby_.refusals, {});
  }

 private:
  void await() {
    acceptor_.async_accept([this](beast::error_code error, Tcp::socket socket) {
      if (!error && lobby_.connections < kMaxConnections) {
        std::make_shared<Connection>(context_, std::move(socket), lobby_)->start();
      } else if (!error) {
        lobby_.noteRefusal(fmt::format("the server takes {} connections at a time", kMaxConnections));
      }
      if (!error) return await();
      // With no descriptor to spare, the same client would be refused again at once.
      pause_.expires_after(std::chrono::milliseconds(100));
      pause_.async_wait(Finished([this](beast::error_code) { await(); }));
    });
  }

  // The context destroys the connections that its handlers hold, and they count themselves out of the lobby.
  ListenerState lobby_;
  asio::io_context context_{1};
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  int port_ = 0;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Transport>> Transport::listen(const std::string& host, int port, HttpSite site) {
  if (port < 0 || port > 65535) return fail("listen", fmt::format("{} is no port; use 0 to 65535", port));
  try {
    const asio::ip::address address = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host);
    return std::make_unique<Listener>(Tcp::endpoint(address, static_cast<std::uint16_t>(port)),
                                      std::move(site));
  } catch (const boost::system::system_error& error) {
    return fail("listen",
                fmt::format("cannot listen on {} port {}: {}; give an IP address of this machine and a "
                            "free port, or port 0",
                            host, port, error.code().message()));
  }
}

}  // namespace diorama::bridge
