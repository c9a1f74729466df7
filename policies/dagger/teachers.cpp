#include "teachers.hpp"

#include <deft/error.hpp>
#include <deft/trained_policy.hpp>

namespace deft::learning {

Teachers::Teachers(const Task& task, const Options& options) : first_input_(task.actor().size()) {
  const std::vector<std::string> names = options.texts("teachers");
  if (names.empty() || !task.prototype().is_student())
    throw InputError("the trainer dagger makes students; use `deft distill TEACHER`");
  const std::span privileged = std::span(task.critic().fields).subspan(task.actor().fields.size());
  for (const std::string& name : names) {
    const TensorFile file = read_policy(task.catalog(), name);
    const Json own = file.description.value("observations", Json::array());
    const std::span fields = privileged.first(std::min(own.size(), privileged.size()));
    const Layout layout{{fields.begin(), fields.end()}};

    const Json actions = file.description.value("actions", Json());
    if (!actions.is_number_integer() || actions < 1 || actions > task.action_size())
      throw InputError(file.source + ": its actions do not fit the student's");
    teachers_.push_back(
        {make_policy(task.catalog(), file, layout, actions), layout.size(), actions});
  }
}

void Teachers::label(int environment, const ConstMatrixView& observations,
                     MatrixView labels) const {
  const auto& [policy, inputs, actions] = teachers_[environment % teachers_.size()];
  auto own = labels.leftCols(actions);
  policy->act(observations.middleCols(first_input_, inputs), own);
  own = own.cwiseMax(-1).cwiseMin(1);  // Beyond this, actions make no difference.
  labels.rightCols(labels.cols() - actions) = observations.rightCols(labels.cols() - actions);
}

}  // namespace deft::learning
