// A policy: one matrix from observations to actions.
#include <deft/policy.hpp>
#include <deft/tensor_file.hpp>

namespace {

class Linear : public deft::Policy {
 public:
  explicit Linear(const Context& context)
      : gains_(context.observations.size(), context.action_size) {
    std::ranges::copy(context.file.at("gains", {gains_.rows(), gains_.cols()}).values,
                      gains_.data());
  }

  void act(const deft::ConstMatrixView& observations, deft::MatrixView actions) const override {
    actions = observations.lazyProduct(gains_);
  }

 private:
  deft::Matrix gains_;
};

}  // namespace

DEFT_POLICY(linear, Linear);
