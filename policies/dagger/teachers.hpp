#pragma once

#include <deft/policy.hpp>
#include <deft/task.hpp>

namespace deft::learning {

/// The policies that label a student's states: one for each of its tasks, in their order.
class Teachers {
 public:
  /// Reads the option "teachers". Throws InputError if they do not fit the task.
  Teachers(const Task& task, const Options& options);

  /// `observations` are rows of a Batch that share the scene of `environment`. Safe to call from
  /// several threads.
  void label(int environment, const ConstMatrixView& observations, MatrixView labels) const;

 private:
  struct Teacher {
    std::shared_ptr<const Policy> policy;
    int inputs = 0;
    int actions = 0;
  };

  std::vector<Teacher> teachers_;
  int first_input_ = 0;
};

}  // namespace deft::learning
