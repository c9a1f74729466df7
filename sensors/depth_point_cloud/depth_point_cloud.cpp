// A fixed depth camera with noise and a calibration error. It gives the image or the point cloud.
#include <deft/sensor.hpp>
#include <deft/services/point_cloud.hpp>

#include "view.hpp"

namespace deft::depth {
namespace {

/// Uniform within a ball.
Vec3 in_ball(Random& random, float radius) {
  const Vec3 direction = random.normal3(1).normalized();
  return radius * std::cbrt(random.uniform()) * direction;
}

/// Scratch space: one for each thread stays in cache, where one for each environment would not.
View& thread_view() {
  static thread_local View view;
  return view;
}

class DepthPointCloud : public Copyable<DepthPointCloud, Sensor> {
 public:
  explicit DepthPointCloud(const Context& context)
      : builder_(std::make_shared<CloudBuilder>(context.scene.robot, context.options)),
        bodies_(std::make_shared<std::vector<Body>>(bodies_of(context.scene))),
        gives_image_(context.options.choice("output", {"points", "image"}) == "image"),
        noise_(context.options.number("noise", 0.003, {0, 1})),
        most_shift_(context.options.number("shift", 0.002, {0, 1})),
        most_turn_(context.options.number("turn", 0.0035, {0, 1})) {
    for (const Finger& finger : context.scene.robot.fingers()) pads_.push_back(finger.pad);
    forces_.resize(pads_.size());
  }

  void reset(const State& /*state*/, Random& random) override {
    const Pose& calibrated = builder_->camera().pose;
    const Vec3 shift = in_ball(random, most_shift_);
    const Vec3 turn = in_ball(random, most_turn_);
    eye_ = {calibrated.position + shift, rotation(turn) * calibrated.orientation};
    const Eigen::AlignedBox3f& crop = builder_->crop();
    longest_range_ = (crop.min() - eye_.position)
                         .cwiseAbs()
                         .cwiseMax((crop.max() - eye_.position).cwiseAbs())
                         .norm();
    steady_error_ = shift.norm() + noise_ + rounding;
    turn_ = turn.norm();
  }

  void measure(const State& state, Random& random, Recorder& out) override {
    const DepthCamera& camera = builder_->camera();
    View& view = thread_view();
    view.place(camera, eye_, *bodies_, state, [this](const Body& body, const Pose& pose) {
      return gives_image_ || may_give_points(body, pose);
    });
    // A pixel's noise does not depend on which others are asked for.
    const Random speckle(random.bits());
    const auto depth_at = [&](int tile, int column, int row) {
      const float depth = view.depth(tile, column, row);
      if (depth == 0) return depth;
      Random own = speckle.fork(row * camera.width + column);
      return depth +
             noise_ * (own.uniform() + own.uniform() - 1) / camera.ray({column, row}).norm();
    };
    if (gives_image_) {
      constexpr int side = DepthCamera::tile_size;
      auto pixel = out.field("depth", camera.pixels()).begin();
      for (int row = 0; row < camera.height; ++row) {
        for (int column = 0; column < camera.width; ++column)
          *pixel++ = depth_at(row / side * camera.tile_columns() + column / side, column, row);
      }
      return;
    }
    Eigen::Map<Cloud> cloud(out.field("points", CloudPoint::channels * builder_->size()).data(),
                            CloudPoint::channels, builder_->size());
    builder_->build(std::cref(depth_at), view.useful(), state, cloud);
    std::ranges::transform(pads_, forces_.begin(),
                           [&](int pad) { return state.force_on(Part::of_link(pad)).norm(); });
    builder_->set_forces(forces_, cloud);
  }

 private:
  static constexpr float rounding = 5e-5F;  // m

  /// False only if no error can carry a point of the body into the cloud, as with the table.
  [[nodiscard]] bool may_give_points(const Body& body, const Pose& pose) const {
    const float range = (pose.position - eye_.position).norm() + body.shape.bounding_radius();
    const float error = steady_error_ + turn_ * std::min(range, longest_range_);
    if (body.part.link >= 0 && error < builder_->robot_margin()) return false;
    const Vec3 reach =
        (pose.orientation.toRotationMatrix().cwiseAbs() * body.shape.half_extents).array() +
        body.shape.radius + error;
    return builder_->crop().intersects({pose.position - reach, pose.position + reach});
  }

  std::shared_ptr<const CloudBuilder> builder_;
  std::shared_ptr<const std::vector<Body>> bodies_;
  bool gives_image_;
  float noise_;                   // The bound of a triangular error along the ray, m.
  float most_shift_, most_turn_;  // Of the camera from its calibration, drawn once an episode.
  std::vector<int> pads_;
  std::vector<float> forces_;

  Pose eye_;
  float steady_error_ = 0;   // The most that a point is off, apart from the turn, m.
  float turn_ = 0;           // rad
  float longest_range_ = 0;  // To any point of the crop, m.
};

}  // namespace
}  // namespace deft::depth

DEFT_SENSOR(depth_point_cloud, deft::depth::DepthPointCloud);
