/// What `merge` and `settle` share: their options, and how they tell of conflicts.
#pragma once

#include <diorama/merge.hpp>
#include <string>
#include <vector>

#include "command.hpp"

namespace diorama::cli {

inline constexpr Parameter kOursOption{"--ours", "Settle each conflict our way"};
inline constexpr Parameter kTheirsOption{"--theirs", "Settle each conflict their way"};
inline constexpr Parameter kBothOption{
    "--both", "Where the sides gave one key to different nodes, keep both: theirs gets a new key"};

Result<OnConflict> chosenSide(const Arguments& arguments);

/// Prints each with its three values. `toStandardError` is for when the merged file takes standard output.
void listConflicts(const Arguments& arguments, const std::vector<Conflict>& conflicts, OnConflict onConflict,
                   bool toStandardError = false);

/// `diorama settle PATH`, quoted for a shell.
std::string settleCommand(const std::string& path);

/// The error for conflicts that are not settled. `again` says how to merge again, up to the options.
Failure conflictsLeft(const std::vector<Conflict>& conflicts, const std::string& again,
                      const std::string& path);

}  // namespace diorama::cli
