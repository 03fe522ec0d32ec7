#pragma once

#include <gtest/gtest.h>

#include "world/instruction_set.hpp"

namespace diorama::test {

/// Runs `check` with the kernels of each instruction set that this processor has.
template <class Check>
void onEachInstructionSet(const Check& check) {
  const InstructionSet best = instructionSet();
  for (int set = 0; set <= static_cast<int>(best); ++set) {
    SCOPED_TRACE(set);
    instructionSet() = static_cast<InstructionSet>(set);
    check();
  }
}

}  // namespace diorama::test
