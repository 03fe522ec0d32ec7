/// Sets a flag for as long as it lives, and then gives it its former value.
#pragma once

#include <utility>

namespace diorama {

class RaisedFlag {
 public:
  explicit RaisedFlag(bool& flag) : flag_(flag), before_(std::exchange(flag, true)) {}
  RaisedFlag(const RaisedFlag&) = delete;
  RaisedFlag& operator=(const RaisedFlag&) = delete;
  ~RaisedFlag() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

}  // namespace diorama
