/// The protocol's version and limits. docs/bridge.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace diorama::bridge {

inline constexpr int kProtocolVersion = 1;

inline constexpr std::size_t kMaxConnections = 256;
/// Of an HTTP request, cookies included. Beast holds no single field that is longer.
inline constexpr std::uint32_t kMaxHeaderBytes = 65000;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 20U;
/// A client may send a burst of this many, and half as many each second after that.
inline constexpr std::size_t kMessageBurst = 2000;
/// Messages from a client that the game has yet to read, and replies that the client has yet to take.
inline constexpr std::size_t kMaxWaitingMessages = 4096;
inline constexpr std::size_t kMaxWaitingBytes = 8 * kMaxMessageBytes;
inline constexpr std::size_t kMaxSubscriptions = 1000;
inline constexpr std::size_t kMaxRows = 10000;
inline constexpr int kMaxPictureSide = 2048;
/// Errors in the `files` subscription, and conflicts in the answer to a save.
inline constexpr std::size_t kMaxListedProblems = 100;
/// Different refusals that one server reports. Anyone who reaches its port can cause them.
inline constexpr std::size_t kMaxLoggedRefusals = 100;

}  // namespace diorama::bridge
