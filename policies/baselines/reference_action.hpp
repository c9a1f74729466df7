#pragma once

#include <deft/error.hpp>
#include <deft/recorder.hpp>

namespace deft::baselines {

/// Picks out of an observation the action that would replay the task's reference.
class ReferenceAction {
 public:
  ReferenceAction(const Layout& layout, int action_size) {
    for (int column = 0; const auto& [name, size] : layout.fields) {
      for (int index = 0; index < size; ++index, ++column) {
        if (name.ends_with("reference_action")) columns_.push_back(column);
      }
    }
    if (std::ssize(columns_) != action_size) {
      throw InputError(
          "this baseline needs a task from demonstrations with the option interface=direct; leave "
          "out --recipe to get its own");
    }
  }

  [[nodiscard]] Matrix operator()(const ConstMatrixView& observations) const {
    return observations(Eigen::placeholders::all, columns_);
  }

 private:
  std::vector<int> columns_;
};

}  // namespace deft::baselines
