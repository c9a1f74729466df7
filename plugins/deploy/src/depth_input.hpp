#pragma once

#include <cstdint>
#include <deft/services/depth_camera.hpp>
#include <span>
#include <vector>

namespace deft {

/// Turns a real camera's image into the one that a student expects.
class DepthInput {
 public:
  explicit DepthInput(const DepthCamera& camera) : width_(camera.width), height_(camera.height) {}

  /// In metres, from whichever of the two is not empty. An image that is a whole number of times as
  /// wide and as high is reduced; one of any other size is left so. Valid until the next call.
  std::span<const float> convert(std::span<const float> metres,
                                 std::span<const std::uint16_t> millimetres);

 private:
  std::span<const float> reduce(std::span<const float> image, std::size_t factor);

  std::size_t width_, height_;
  std::vector<float> metres_, reduced_, block_;
};

/// Whether nearly all of an image's returns are much too near or too far for a camera that is
/// `distance` from the work, as they are in other units.
bool is_out_of_scale(std::span<const float> image, float distance);

}  // namespace deft
