/// What all the clients of one server share.
#pragma once

#include "bridge/subscriptions/disk_follower.hpp"
#include "bridge/subscriptions/topics.hpp"

namespace diorama::bridge {

struct SharedState {
  explicit SharedState(Game& served) : game(served), disk(served), topics(served, disk) {}

  Game& game;
  DiskFollower disk;
  Topics topics;
};

}  // namespace diorama::bridge
