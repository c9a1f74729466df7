#pragma once

#include <optional>

#include "point_net.hpp"

namespace deft::learning {

/// The default network, with hand-written passes: a multilayer perceptron. A student's cloud goes
/// through PointNet first, whose features join the other inputs.
class MlpNetwork : public Network {
 public:
  explicit MlpNetwork(const Context& context);

  [[nodiscard]] const std::optional<PointNet>& encoder() const { return encoder_; }
  [[nodiscard]] const Mlp& head() const { return head_; }
  /// The input's columns before the cloud.
  [[nodiscard]] int vector_size() const { return vector_size_; }

  [[nodiscard]] std::vector<Parameter> parameters() const override;
  void initialize(VectorView weights, float output_gain, Random& random) const override;
  [[nodiscard]] std::unique_ptr<Pass> make_pass(Compute compute) const override;
  [[nodiscard]] std::string standalone_policy() const override {
    return encoder_ ? "student" : "mlp";
  }

 private:
  bool student_;
  int vector_size_;
  std::optional<PointNet> encoder_;
  Mlp head_;
};

}  // namespace deft::learning
