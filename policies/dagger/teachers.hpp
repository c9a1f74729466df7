#pragma once

#include <deft/policy.hpp>
#include <deft/task.hpp>

namespace deft::learning {

/// The policies that label a student's states: one for each of its tasks, in their order.
class Teachers {
 public:
  /// Reads the option "teachers". Throws InputError if they do not fit the task.
  Teachers(const Task& task, const Options& options);

  /// `observations` are rows of a Batch that share the scene of `env`. Safe to call from
  /// several threads.
  void label(const Env& env, const ConstMatrixView& observations, MatrixView labels) const;

 private:
  struct Teacher {
    std::shared_ptr<const Policy> policy;
    std::vector<int> columns;  // Of its observations among the task's.
  };

  std::vector<int> label_columns_;
  std::vector<Teacher> teachers_;
};

}  // namespace deft::learning
