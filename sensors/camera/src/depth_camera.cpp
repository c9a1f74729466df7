#include <deft/services/depth_camera.hpp>

namespace deft {

DepthCamera::DepthCamera(const Options& options)
    : Pinhole{Pixel(options.numbers("focal", {193.33, 193.06}, {1, 1e5}).data()),
              Pixel(options.numbers("center", {160.08, 121.05}, {-1e5, 1e5}).data())},
      width(options.integer("width", 320, {8, 4096})),
      height(options.integer("height", 240, {8, 4096})) {
  const std::vector<float> wxyz =
      options.numbers("orientation", {0.3142, -0.6335, -0.6335, 0.3142}, {-1, 1});
  const Quat turn(wxyz[0], wxyz[1], wxyz[2], wxyz[3]);
  if (std::abs(turn.norm() - 1) > 0.01F)
    options.fail("orientation", "expected a quaternion w, x, y, z of length 1");
  pose = {Vec3(options.numbers("position", {0.95, 0, 0.85}, {-100, 100}).data()),
          turn.normalized()};
}

}  // namespace deft
