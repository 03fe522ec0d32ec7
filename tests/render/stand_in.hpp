/// Replaces a call of the driver for the length of a scope.
#pragma once

#include <type_traits>
#include <utility>

namespace diorama::test {

/// Every GL call goes through a pointer of the loader's, so a test can stand in for the driver.
template <class Call>
class StandIn {
 public:
  StandIn(Call& pointer, std::type_identity_t<Call> other)
      : pointer_(pointer), real_(std::exchange(pointer, other)) {}
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { pointer_ = real_; }

 private:
  Call& pointer_;
  Call real_;
};

}  // namespace diorama::test
