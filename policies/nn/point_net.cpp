#include "point_net.hpp"

#include <deft/services/point_cloud.hpp>

namespace deft::learning {
namespace {

constexpr int channels = CloudPoint::channels;
/// Points that go through the network together: enough to pay for each call of LibTorch.
constexpr int points_at_once = 3840;
/// LibTorch compiles a bfloat16 product anew for each shape, so rows come in multiples of this.
constexpr int row_multiple = 128;

Eigen::Map<const Matrix> points_of(const ConstMatrixView& clouds, Eigen::Index row) {
  return {clouds.row(row).data(), clouds.cols() / channels, channels};
}

bool is_padding(const Eigen::Map<const Matrix>& points, int point) {
  return points(point, CloudPoint::type_channel) < 0;
}

/// Takes one point into the running maximum. Without branches, so that it vectorises.
[[gnu::target_clones("avx512f", "avx2", "default")]] void pool_point(int count,
                                                                     const float* __restrict values,
                                                                     int point,
                                                                     float* __restrict best,
                                                                     int* __restrict winners) {
  for (int channel = 0; channel < count; ++channel) {
    const int wins = -static_cast<int>(values[channel] > best[channel]);
    winners[channel] = (point & wins) | (winners[channel] & ~wins);
    best[channel] = std::max(best[channel], values[channel]);
  }
}

}  // namespace

PointNet::PointNet(int offset, const std::vector<int>& widths, int features, bool layer_norm)
    : each_(offset, channels, {widths.begin(), widths.end() - 1}, widths.back(), "relu",
            layer_norm),
      last_(each_.end(), widths.back(), {}, features, "relu") {}

void PointNet::initialize(VectorView& parameters, Random& random) const {
  each_.initialize(parameters, 1, random);
  last_.initialize(parameters, 1, random);
}

const Matrix& PointNet::forward(const ConstVectorView& parameters, const ConstMatrixView& clouds,
                                Activations& pass) const {
  const int width = each_.layers().back().outputs;
  const int size = static_cast<int>(clouds.cols()) / channels;
  const Eigen::Index group = std::max(1, points_at_once / size);
  pass.pooled.setZero(clouds.rows(), width);
  pass.winners.setConstant(clouds.rows(), width, -1);
  for (Eigen::Index first = 0; first < clouds.rows(); first += group) {
    const Eigen::Index count = std::min(group, clouds.rows() - first);
    pass.points.resize(count * size, channels);
    for (Eigen::Index row = 0; row < count; ++row)
      pass.points.middleRows(row * size, size) = points_of(clouds, first + row);
    const Matrix& values = each_.forward(parameters, pass.points, pass.each);
    for (Eigen::Index row = first; row < first + count; ++row) {
      for (int point = 0; point < size; ++point) {
        if (is_padding(points_of(clouds, row), point)) continue;
        pool_point(width, &values((row - first) * size + point, 0), point, &pass.pooled(row, 0),
                   &pass.winners(row, 0));
      }
    }
  }
  return pass.features = last_.forward(parameters, pass.pooled, pass.last).cwiseMax(0);
}

void PointNet::backward(const ConstVectorView& parameters, const ConstMatrixView& clouds,
                        const ConstMatrixView& feature_gradient, Activations& pass,
                        VectorView& gradient) const {
  static thread_local Matrix by_pooled;
  static thread_local Matrix by_values;
  static thread_local Eigen::VectorXf of_group;
  last_.backward(parameters, pass.pooled,
                 feature_gradient.cwiseProduct((pass.features.array() > 0).cast<float>().matrix()),
                 pass.last, gradient, &by_pooled);

  const int start = each_.layers().front().weight;
  auto own = gradient.segment(start, each_.end() - start).setZero();
  of_group.resize(each_.end());
  VectorView part = of_group;
  const Eigen::Index width = by_pooled.cols();
  pass.points.setZero(points_at_once + width + row_multiple, channels);
  std::vector<int> slot_of_point(clouds.cols() / channels);
  struct Win {
    int slot, channel;
    float gradient;
  };
  std::vector<Win> wins;
  for (int row = 0, slots = 0; row < clouds.rows(); ++row) {
    std::ranges::fill(slot_of_point, -1);
    for (int channel = 0; channel < width; ++channel) {
      const int point = pass.winners(row, channel);
      if (point < 0) continue;
      if (slot_of_point[point] < 0)
        pass.points.row(slot_of_point[point] = slots++) = points_of(clouds, row).row(point);
      wins.push_back({slot_of_point[point], channel, by_pooled(row, channel)});
    }
    if (slots == 0 || (slots < points_at_once && row + 1 < clouds.rows())) continue;
    slots = (slots + row_multiple - 1) / row_multiple * row_multiple;
    by_values.setZero(slots, width);
    for (const Win& win : wins) by_values(win.slot, win.channel) = win.gradient;
    each_.forward(parameters, pass.points.topRows(slots), pass.each);
    each_.backward(parameters, pass.points.topRows(slots), by_values, pass.each, part);
    own += part.tail(own.size());
    wins.clear();
    slots = 0;
  }
}

}  // namespace deft::learning
