#pragma once

#include "mlp.hpp"

namespace deft::learning {

/// One network for each point, ReLU, the maximum over the points that are not padding, and a last
/// layer with ReLU. Clouds are rows of points. Like Mlp, it owns no weights.
class PointNet {
 public:
  /// One thread's activations.
  struct Activations {
    Mlp::Activations each, last;
    Matrix points{};
    Matrix pooled{};
    /// Per cloud and channel, the point that gave the maximum; -1 if none was above zero.
    Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> winners{};
    Matrix features{};
  };

  PointNet(int offset, const std::vector<int>& widths, int features, bool layer_norm);

  [[nodiscard]] const Mlp& each() const { return each_; }
  [[nodiscard]] const Mlp& last() const { return last_; }
  [[nodiscard]] int features() const { return last_.layers().back().outputs; }

  void initialize(VectorView& parameters, Random& random) const;
  const Matrix& forward(const ConstVectorView& parameters, const ConstMatrixView& clouds,
                        Activations& pass) const;
  /// Follows `forward`. Only the points that won a channel have a gradient, so only they are
  /// visited. Overwrites this network's part of `gradient`.
  void backward(const ConstVectorView& parameters, const ConstMatrixView& clouds,
                const ConstMatrixView& feature_gradient, Activations& pass,
                VectorView& gradient) const;

 private:
  Mlp each_, last_;
};

}  // namespace deft::learning
