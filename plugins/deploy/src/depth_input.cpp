#include "depth_input.hpp"

#include <deft/error.hpp>

namespace deft {
namespace {

bool is_return(float depth) { return depth > 0 && std::isfinite(depth); }

}  // namespace

std::span<const float> DepthInput::convert(std::span<const float> metres,
                                           std::span<const std::uint16_t> millimetres) {
  if (!millimetres.empty()) {
    if (!metres.empty()) throw InputError("give depth in metres or in millimetres, not both");
    metres_.resize(millimetres.size());
    std::ranges::transform(millimetres, metres_.begin(),
                           [](std::uint16_t depth) { return static_cast<float>(depth) / 1000; });
    metres = metres_;
  }
  const std::size_t pixels = width_ * height_;
  const auto factor = static_cast<std::size_t>(std::lround(std::sqrt(metres.size() / pixels)));
  return factor > 1 && metres.size() == factor * factor * pixels ? reduce(metres, factor) : metres;
}

/// Each block becomes the median of its returns. A mean would put points in the air at edges.
std::span<const float> DepthInput::reduce(std::span<const float> image, std::size_t factor) {
  reduced_.resize(width_ * height_);
  for (std::size_t row = 0; row < height_; ++row) {
    for (std::size_t column = 0; column < width_; ++column) {
      block_.clear();
      for (std::size_t line = factor * row; line < factor * (row + 1); ++line) {
        std::ranges::copy_if(image.subspan(factor * (line * width_ + column), factor),
                             std::back_inserter(block_), is_return);
      }
      std::ranges::sort(block_);
      reduced_[row * width_ + column] = block_.empty() ? 0 : block_[(block_.size() - 1) / 2];
    }
  }
  return reduced_;
}

bool is_out_of_scale(std::span<const float> image, float distance) {
  constexpr float nearest_share = 0.2F;
  constexpr float room_beyond = 4;  // m, to a wall.
  constexpr int least_one_in = 10;  // Of the returns, which the table alone would give.
  std::ptrdiff_t returns = 0;
  std::ptrdiff_t likely = 0;
  for (const float depth : image) {
    returns += is_return(depth) ? 1 : 0;
    likely += depth > nearest_share * distance && depth < distance + room_beyond ? 1 : 0;
  }
  return least_one_in * likely < returns;
}

}  // namespace deft
