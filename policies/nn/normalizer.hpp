#pragma once

#include <deft/math.hpp>
#include <deft/services/communicator.hpp>

namespace deft::learning {

/// The count, mean and variance of each column of all the rows added so far.
struct RunningStats {
  double count = 0;
  Eigen::ArrayXd mean;
  Eigen::ArrayXd variance;

  explicit RunningStats(Eigen::Index columns)
      : mean(Eigen::ArrayXd::Zero(columns)), variance(Eigen::ArrayXd::Zero(columns)) {}

  void add(const ConstMatrixView& rows) {
    RunningStats part(rows.cols());
    part.count = static_cast<double>(rows.rows());
    for (const auto& row : rows.rowwise())
      part.mean += row.transpose().array().cast<double>() / part.count;
    for (const auto& row : rows.rowwise())
      part.variance += (row.transpose().array().cast<double>() - part.mean).square();
    part.variance /= part.count;
    add(part);
  }

  void add(const RunningStats& other) {
    if (other.count == 0) return;
    count += other.count;
    const double share = other.count / count;
    const Eigen::ArrayXd shift = other.mean - mean;
    mean += share * shift;
    variance += share * (other.variance - variance) + share * (1 - share) * shift.square();
  }

  /// Those of all ranks' rows together.
  [[nodiscard]] RunningStats over(const Communicator& ranks) const {
    if (ranks.size() == 1) return *this;
    const Eigen::Index columns = mean.size();
    Eigen::ArrayXd sums(2 * columns + 1);
    sums << count * mean, count * (variance + mean.square()), count;
    ranks.sum(std::span(sums.data(), sums.size()));
    RunningStats all(columns);
    all.count = sums[2 * columns];
    all.mean = sums.head(columns) / all.count;
    all.variance = (sums.segment(columns, columns) / all.count - all.mean.square()).max(0);
    return all;
  }
};

/// Centres, scales and clips observations.
struct Normalizer {
  static constexpr float clip = 6;
  /// Keeps a value that barely varied in training from being magnified without bound later.
  static constexpr double least_deviation = 1e-3;

  Eigen::RowVectorXf mean;
  Eigen::RowVectorXf scale;

  explicit Normalizer(const RunningStats& statistics)
      : mean(statistics.mean.cast<float>()),
        scale((statistics.variance.sqrt() + least_deviation).inverse().cast<float>()) {}

  void apply(const ConstMatrixView& raw, MatrixView normalized) const {
    for (Eigen::Index row = 0; row < raw.rows(); ++row) {
      normalized.row(row) =
          (raw.row(row) - mean).cwiseProduct(scale).cwiseMax(-clip).cwiseMin(clip);
    }
  }
};

}  // namespace deft::learning
