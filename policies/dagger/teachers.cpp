#include "teachers.hpp"

#include <deft/error.hpp>
#include <deft/observation_history.hpp>
#include <deft/student.hpp>
#include <deft/trained_policy.hpp>

namespace deft::learning {

Teachers::Teachers(const Task& task, const Options& options)
    : label_columns_(columns_of(
          ObservationHistory::present_fields(fields_of_group(task.critic(), label_group)),
          task.critic(), label_group)) {
  const std::vector<std::string> names = options.texts("teachers");
  const auto* mixture = find_env<TaskMixture>(task.prototype());
  if (names.empty() || mixture == nullptr)
    throw InputError("the trainer dagger makes students; use `deft distill TEACHER`");
  if (fields_of_group(task.critic(), teacher_group).fields.empty())
    throw InputError("task '" + mixture->tasks().front().name() + "' has no student");
  if (mixture->tasks().size() != names.size())
    options.fail("teachers", "there must be one for each of the student's tasks");

  const int actions = task.action_size() - static_cast<int>(label_columns_.size());
  for (const std::string& name : names) {
    const TensorFile file = read_policy(task.catalog(), name);
    if (file.description.value("actions", Json()) != actions)
      throw InputError(file.source + ": its actions do not fit the student's");
    const Layout layout = observations_of(file);
    std::vector<int> columns;
    try {
      columns = columns_of(layout, task.critic(), teacher_group);
    } catch (const InputError& error) {
      throw InputError(file.source + ": the teacher does not fit the task: " + error.what());
    }
    teachers_.push_back({make_policy(task.catalog(), file, layout, actions), columns});
  }
}

void Teachers::label(const Env& env, const ConstMatrixView& observations, MatrixView labels) const {
  static thread_local Matrix inputs;
  const auto& [policy, columns] = teachers_[find_env<TaskMixture>(env)->task_index()];
  const auto extra = std::ssize(label_columns_);
  inputs = observations(Eigen::placeholders::all, std::span(columns));
  auto own = labels.leftCols(labels.cols() - extra);
  policy->act(inputs, own);
  own = own.cwiseMax(-1).cwiseMin(1);  // Beyond this, actions make no difference.
  labels.rightCols(extra) = observations(Eigen::placeholders::all, std::span(label_columns_));
}

}  // namespace deft::learning
