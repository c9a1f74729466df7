#pragma once

#include <deft/policy.hpp>
#include <deft/task.hpp>
#include <deft/tensor_file.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

inline constexpr const char* policy_file_name = "policy.safetensors";
/// The task's name in the file of a policy that has more than one.
inline constexpr const char* several_tasks = "several";

/// A policy file for `task` with its description filled in and no tensors yet.
TensorFile describe_policy(const Task& task, int decision_interval);
/// The same, with `options` in place of the task's own.
TensorFile describe_policy(const Task& task, int decision_interval, Json options);

/// Reads POLICY: a policy file, a run folder, the name of a task that ships one, or TASK:NAME for
/// another that it ships.
TensorFile read_policy(const Catalog& catalog, const std::string& policy);

/// A policy's options, with the paths of the inputs that its run keeps. If the file has been copied
/// out of the run, the originals serve, as long as they are unchanged.
Json options_of_policy(const Catalog& catalog, const TensorFile& file);

/// Leaves a policy of several tasks with the one named. Throws InputError if it has no such task.
void keep_task(TensorFile& file, const std::string& task);

/// Throws InputError if the file was made for other observations, naming the first that differs.
std::shared_ptr<Policy> make_policy(const Catalog& catalog, const TensorFile& file,
                                    const Layout& observations, int action_size);

/// The observations that a policy file was made for.
Layout observations_of(const TensorFile& file);

/// A policy together with the inputs and the recipe that it was trained on, set up for evaluation
/// under the task's standard protocol.
class TrainedPolicy {
 public:
  /// `settings` are "key=value" changes to the protocol or the stored options; `seed` draws what
  /// all episodes share, such as objects' placements. Throws InputError if the task then differs
  /// from what the policy expects, naming the first field that does.
  TrainedPolicy(const Catalog& catalog, const TensorFile& file,
                const std::vector<std::string>& settings = {}, std::uint64_t seed = 0);

  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const Policy& policy() const { return *policy_; }

 private:
  Task task_;
  std::shared_ptr<const Policy> policy_;
};

}  // namespace deft
