#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace deft::capture {

/// The normal equations of a least-squares problem over frames, in which a term ties at most three
/// neighbours. Solving takes time in proportion to the frames.
class Banded {
 public:
  Banded(int frames, int width);

  /// Adds the squares of `errors`. `jacobian` spans the frames from `first` on.
  void add(int first, const Eigen::MatrixXd& jacobian, const Eigen::VectorXd& errors);
  /// Adds, for each value, the square of its error, whose slope is `weights[k] * scales` in frame
  /// `first + k`.
  void add_each(int first, const Eigen::VectorXd& weights, const Eigen::VectorXd& scales,
                const Eigen::VectorXd& errors);

  /// The step, a column for each frame. It uses the equations up.
  Eigen::MatrixXd solve(const Eigen::VectorXd& damping);

 private:
  // [t][k] ties frame t to frame t - k. Of [t][0], which is symmetric, only the lower half is kept.
  std::vector<std::array<Eigen::MatrixXd, 3>> blocks_;
  Eigen::MatrixXd gradient_;
};

}  // namespace deft::capture
