#include "core/jobs.hpp"

#include <algorithm>
#include <diorama/threads.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace diorama::test {
namespace {

class Jobs : public testing::Test {
 protected:
  void TearDown() override { setThreadBudget(0); }
};

TEST_F(Jobs, NestedLoopsVisitEveryIndexOnce) {
  std::vector<int> visits(40 * 50);
  parallelForUneven(40, [&](std::size_t row) {
    parallelFor(50, [&](std::size_t column) { ++visits[row * 50 + column]; });
  });
  EXPECT_THAT(visits, testing::Each(1));
  parallelFor(0, [](std::size_t /*index*/) { ADD_FAILURE(); });
}

TEST_F(Jobs, TheLowestIndexThatThrowsWinsAndTheRestStillRun) {
  std::atomic<int> calls = 0;
  const auto loop = [&] {
    parallelFor(100, [&](std::size_t index) {
      ++calls;
      if (index % 10 == 7) throw std::runtime_error(std::to_string(index));
    });
  };
  EXPECT_THAT(loop, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("7")));
  EXPECT_EQ(calls, 100);
}

TEST_F(Jobs, ABudgetOfOneKeepsAllWorkOnTheCaller) {
  setThreadBudget(1);
  EXPECT_EQ(threadBudget(), 1);
  std::vector<std::thread::id> threads(1000);
  parallelFor(threads.size(), [&](std::size_t index) { threads[index] = std::this_thread::get_id(); });
  EXPECT_THAT(threads, testing::Each(std::this_thread::get_id()));
  Task<std::thread::id> task([] { return std::this_thread::get_id(); });
  EXPECT_TRUE(task.ready());
  EXPECT_EQ(task.get(), std::this_thread::get_id());
}

TEST_F(Jobs, ABudgetCanBeLiftedButAddsNoThreads) {
  const std::size_t cores = threadBudget();
  setThreadBudget(1);
  setThreadBudget(cores + 100);
  EXPECT_EQ(threadBudget(), cores);
}

TEST_F(Jobs, ATaskRunsWithoutBeingWaitedFor) {
  Task<std::thread::id> task([] { return std::this_thread::get_id(); });
  while (!task.ready()) std::this_thread::yield();
  EXPECT_NE(task.get(), std::this_thread::get_id());
  EXPECT_FALSE(task.valid());
}

TEST_F(Jobs, ATaskPassesOnItsException) {
  Task<void> task([] { throw std::runtime_error("no"); });
  EXPECT_THROW(task.get(), std::runtime_error);
}

TEST_F(Jobs, DroppingATaskCancelsItOrWaitsForIt) {
  std::atomic<int> stage = 0;
  {
    const Task<void> task([&] {
      stage = 1;
      for (int turn = 0; turn < 100; ++turn) std::this_thread::yield();
      stage = 2;
    });
    while (stage == 0) std::this_thread::yield();
  }
  EXPECT_EQ(stage, 2);
  setThreadBudget(1);
  (void)Task<void>([&] { stage = 3; });
  EXPECT_EQ(stage, 2);
}

}  // namespace
}  // namespace diorama::test
