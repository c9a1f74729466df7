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
  std::vector<std::shared_ptr<const Policy>> policies_;
  int first_input_ = 0;
  int inputs_ = 0;
  int actions_ = 0;  // A teacher's.
};

}  // namespace deft::learning
