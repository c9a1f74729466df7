#pragma once

#include <deft/policy.hpp>
#include <deft/task.hpp>
#include <deft/tensor_file.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

inline constexpr const char* policy_file_name = "policy.safetensors";

/// A policy file for `task` with its description filled in and no tensors yet.
TensorFile describe_policy(const Task& task, int decision_interval);

/// Reads POLICY: a policy file, a run folder, or the name of a task that ships one.
TensorFile read_policy(const Catalog& catalog, const std::string& policy);

/// A policy together with the task as it was trained on, set up for evaluation.
class TrainedPolicy {
 public:
  /// `settings` are "key=value" changes to the stored options. Throws InputError if the task then
  /// differs from what the policy expects, naming the first field that does.
  TrainedPolicy(const Catalog& catalog, const TensorFile& file,
                const std::vector<std::string>& settings = {});

  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const Policy& policy() const { return *policy_; }

 private:
  Task task_;
  std::shared_ptr<const Policy> policy_;
};

}  // namespace deft
