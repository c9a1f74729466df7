#pragma once

#include <deft/options.hpp>
#include <deft/recorder.hpp>
#include <nn/storage.hpp>
#include <optional>

#include "point_net.hpp"

namespace deft::learning {

/// A head on the normalised vector observation and, if there is a cloud, PointNet's features.
class StudentNetwork {
 public:
  /// One thread's activations.
  struct Pass {
    PointNet::Pass cloud;
    Mlp::Pass head;
    Matrix inputs, input_gradient;

    void use(Compute compute) { head.compute = cloud.each.compute = cloud.last.compute = compute; }
  };

  /// Reads the shape from the recipe's "dagger" section.
  StudentNetwork(const Options& options, const Layout& observations, int actions);

  /// The observation's columns before the cloud.
  [[nodiscard]] int vector_size() const { return vector_size_; }
  [[nodiscard]] int parameter_count() const { return head_.end(); }
  /// The layers that Muon suits: all but the first on points and the last.
  [[nodiscard]] std::vector<Mlp::Layer> inner_layers() const;
  /// The outputs of all its layers, for one observation and one point.
  [[nodiscard]] double width() const;
  [[nodiscard]] std::vector<Slice> slices() const;
  void describe(TensorFile& file) const;

  void initialize(Vector& parameters, Random& random) const;
  const Matrix& forward(const Vector& parameters, const Normalizer& normalizer,
                        const ConstMatrixView& observations, Pass& pass) const;
  /// Follows `forward`, and overwrites `gradient`.
  void backward(const Vector& parameters, const ConstMatrixView& observations,
                const Matrix& action_gradient, Pass& pass, Vector& gradient) const;

 private:
  int cloud_size_, vector_size_, features_;
  std::string activation_;
  std::optional<PointNet> encoder_;
  Mlp head_;
};

}  // namespace deft::learning
