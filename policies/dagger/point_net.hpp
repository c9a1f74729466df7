#pragma once

#include <nn/network.hpp>

namespace deft::learning {

/// One network for each point, ReLU, the maximum over the points that are not padding, and a last
/// layer with ReLU. Clouds are rows of points. Like Mlp, it owns no weights.
class PointNet {
 public:
  /// One thread's activations.
  struct Pass {
    Mlp::Pass each, last;
    Matrix points;
    Matrix pooled;
    /// Per cloud and channel, the point that gave the maximum; -1 if none was above zero.
    Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> winners;
    Matrix features;
  };

  PointNet(int offset, const std::vector<int>& widths, int features, bool layer_norm);

  [[nodiscard]] const Mlp& each() const { return each_; }
  [[nodiscard]] const Mlp& last() const { return last_; }

  void initialize(Vector& parameters, Random& random) const;
  const Matrix& forward(const Vector& parameters, const ConstMatrixView& clouds, Pass& pass) const;
  /// Follows `forward`. Only the points that won a channel have a gradient, so only they are
  /// visited. Overwrites this network's stretch of `gradient`.
  void backward(const Vector& parameters, const ConstMatrixView& clouds,
                const ConstMatrixView& feature_gradient, Pass& pass, Vector& gradient) const;

 private:
  Mlp each_, last_;
};

}  // namespace deft::learning
