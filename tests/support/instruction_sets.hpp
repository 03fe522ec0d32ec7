#pragma once

#include <gtest/gtest.h>

#include "world/instruction_set.hpp"

namespace diorama::test {

/// Runs `check` with the kernels of each instruction set that this processor has, the best one last.
template <class Check>
void onEachInstructionSet(const Check& check) {
  for (int set = 0; set <= static_cast<int>(bestInstructionSet()); ++set) {
    SCOPED_TRACE(testing::Message() << "instruction set " << set);
    chosenInstructionSet = static_cast<InstructionSet>(set);
    check();
  }
}

}  // namespace diorama::test
