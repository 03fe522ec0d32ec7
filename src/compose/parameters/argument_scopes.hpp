/// The arguments in force for an instance and for each instance nested in it.
#pragma once

#include <map>

#include "compose/parameters/binding.hpp"
#include "compose/template.hpp"

namespace diorama {

/// It computes a nested instance's arguments when they are first asked for, and lives for one job.
class ArgumentScopes {
 public:
  /// `own` are the instance's arguments, and `outer` those of the file that defines the instance.
  ArgumentScopes(Expressions& expressions, const Instance& instance, SharedArguments own,
                 const Arguments& outer)
      : expressions_(expressions), instance_(instance), own_(std::move(own)), outer_(outer) {}

  /// The arguments of a part that is an instance, or of the instance itself. Any other part has none.
  const SharedArguments& of(PartIndex part);
  /// For the instance that lies `up` owners above a part.
  ArgumentChange above(PartIndex part, int up);

 private:
  const SharedArguments& composedWith(PartIndex part) const;
  bool givesTheSame(PartIndex part, PartIndex other) const;

  Expressions& expressions_;
  const Instance& instance_;
  SharedArguments own_;
  const Arguments& outer_;
  std::map<PartIndex, SharedArguments> nested_;
  /// The last part whose arguments were computed. Its siblings often give the same.
  PartIndex lastComputed_ = kNoPart;
};

}  // namespace diorama
