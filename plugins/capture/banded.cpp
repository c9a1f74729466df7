#include "banded.hpp"

#include <Eigen/Cholesky>

namespace deft::capture {

Banded::Banded(int frames, int width)
    : blocks_(frames), gradient_(Eigen::MatrixXd::Zero(width, frames)) {
  for (int frame = 0; frame < frames; ++frame) {
    for (int back = 0; back <= std::min(frame, 2); ++back)
      blocks_[frame][back].setZero(width, width);
  }
}

void Banded::add(int first, const Eigen::MatrixXd& jacobian, const Eigen::VectorXd& errors) {
  const Eigen::Index width = gradient_.rows();
  for (int later = 0; later < jacobian.cols() / width; ++later) {
    const auto own = jacobian.middleCols(later * width, width).transpose();
    gradient_.col(first + later) += own.lazyProduct(errors);
    blocks_[first + later][0].selfadjointView<Eigen::Lower>().rankUpdate(own);
    for (int earlier = 0; earlier < later; ++earlier)
      blocks_[first + later][later - earlier].noalias() +=
          own * jacobian.middleCols(earlier * width, width);
  }
}

void Banded::add_each(int first, const Eigen::VectorXd& weights, const Eigen::VectorXd& scales,
                      const Eigen::VectorXd& errors) {
  for (int later = 0; later < weights.size(); ++later) {
    gradient_.col(first + later) += weights[later] * scales.cwiseProduct(errors);
    for (int earlier = 0; earlier <= later; ++earlier)
      blocks_[first + later][later - earlier].diagonal() +=
          weights[later] * weights[earlier] * scales.cwiseAbs2();
  }
}

/// Cholesky's factor has the same band, and takes the blocks' place.
Eigen::MatrixXd Banded::solve(const Eigen::VectorXd& damping) {
  const auto frames = static_cast<int>(blocks_.size());
  const auto lower = [this](int frame) { return blocks_[frame][0].triangularView<Eigen::Lower>(); };
  Eigen::MatrixXd step = -gradient_;
  for (int frame = 0; frame < frames; ++frame) {
    auto& row = blocks_[frame];
    row[0].diagonal() += damping;
    for (int back = std::min(frame, 2); back > 0; --back) {
      if (back == 1 && frame > 1) row[1].noalias() -= row[2] * blocks_[frame - 1][1].transpose();
      lower(frame - back).transpose().solveInPlace<Eigen::OnTheRight>(row[back]);
      row[0].selfadjointView<Eigen::Lower>().rankUpdate(row[back], -1);
      step.col(frame) -= row[back].lazyProduct(step.col(frame - back)).eval();
    }
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> in_place(row[0]);
    lower(frame).solveInPlace(step.middleCols(frame, 1));
  }
  for (int frame = frames - 1; frame >= 0; --frame) {
    for (int ahead = 1; ahead <= 2 && frame + ahead < frames; ++ahead)
      step.col(frame) -=
          blocks_[frame + ahead][ahead].transpose().lazyProduct(step.col(frame + ahead)).eval();
    lower(frame).transpose().solveInPlace(step.middleCols(frame, 1));
  }
  return step;
}

}  // namespace deft::capture
