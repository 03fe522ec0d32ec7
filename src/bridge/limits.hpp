/// The protocol's version and limits, which docs/reference/bridge.md documents.
#pragma once

#include <cstddef>
#include <cstdint>

namespace diorama::bridge {

inline constexpr int kProtocolVersion = 1;

inline constexpr std::size_t kMaxConnections = 256;
/// The most header bytes in an HTTP request, cookies included. Beast cannot hold a single field that is
/// longer.
inline constexpr std::uint32_t kMaxHeaderBytes = 65000;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 20U;
/// A client may send a burst of this many messages, and half as many each second after that.
inline constexpr std::size_t kMessageBurst = 2000;
/// Limits on a client's messages that the game has not read yet, and on replies that the client has not taken
/// yet.
inline constexpr std::size_t kMaxWaitingMessages = 4096;
inline constexpr std::size_t kMaxWaitingBytes = 8 * kMaxMessageBytes;
inline constexpr std::size_t kMaxSubscriptions = 1000;
inline constexpr std::size_t kMaxEventNameBytes = 256;
inline constexpr std::size_t kMaxRows = 10000;
inline constexpr int kMaxPictureSide = 2048;
/// The most errors listed in the `files` subscription, and the most conflicts listed in the reply to a save.
inline constexpr std::size_t kMaxListedProblems = 100;
/// The most distinct refusals that one server logs. Anyone who can reach its port can cause them.
inline constexpr std::size_t kMaxLoggedRefusals = 100;

}  // namespace diorama::bridge
