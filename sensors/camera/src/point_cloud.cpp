#include <deft/kinematics.hpp>
#include <deft/services/point_cloud.hpp>
#include <numeric>

namespace deft {
namespace {

constexpr int most_pad_points = 5;

/// A tile's pixels in the order of a Bayer matrix, so that any first few are spread evenly.
std::array<int, 2> pixel_of_round(int round) {
  std::array pixel{0, 0};
  for (int step = DepthCamera::tile_size / 2; step > 0; step /= 2, round /= 4) {
    pixel[0] += step * ((round + round / 2) % 2);
    pixel[1] += step * (round % 2);
  }
  return pixel;
}

/// A cross on the side to which the finger's last joint bends it, middle first, in the pad's frame.
std::vector<Vec3> pad_points(const Robot& robot, const Finger& finger) {
  const std::vector<Shape>& shapes = robot.links[finger.pad].shapes;
  const std::vector<int> joints = joints_above(robot, finger.pad);
  if (shapes.empty() || joints.empty()) return {most_pad_points, Vec3::Zero()};
  const std::vector<float> straight(robot.joints.size());
  const std::vector<Pose> poses = link_poses(robot, straight);
  const Shape& shape = shapes.front();
  const Pose& pad = poses[finger.pad];
  const auto motion =
      jacobian(robot, poses, finger.pad, pad * shape.pose.position).col(joints.back()).eval();
  const Vec3 facing = pad.orientation.conjugate() * Vec3(motion.head<3>()).normalized();
  const Vec3 across = pad.orientation.conjugate() * Vec3(motion.tail<3>());
  std::vector<Vec3> points;
  for (const Vec3& aside : std::array<Vec3, most_pad_points>{
           Vec3::Zero(), across.cross(facing), facing.cross(across), across, -across}) {
    const Vec3 outside = shape.pose.position + shape.bounding_radius() * (facing + aside / 2);
    const auto [height, normal] = distance(shape, outside);
    points.emplace_back(outside - height * normal);
  }
  return points;
}

}  // namespace

/// The robot's shapes, a row each, so that one vectorised pass tests a point against them all.
class CloudBuilder::RobotVolume {
 public:
  void place(const std::vector<std::pair<int, Shape>>& shapes, const State& state, float margin) {
    table_.resize(std::ssize(shapes), Eigen::NoChange);
    for (int row = 0; const auto& [link, shape] : shapes) {
      const Pose inward = (state.links[link].pose * shape.pose).inverse();
      const Mat3 turn = inward.orientation.toRotationMatrix();
      for (int axis = 0; axis < 3; ++axis) {
        table_.block<1, per_axis>(row, per_axis * axis) << turn.row(axis), inward.position[axis],
            shape.half_extents[axis];
      }
      table_(row, 3 * per_axis) = square(shape.radius + margin);
      ++row;
    }
  }

  [[nodiscard, gnu::flatten]] bool contains(const Vec3& point) const {
    const auto beyond = [&](int axis) {
      const auto column = [&](int index) { return table_.col(per_axis * axis + index); };
      return ((column(0) * point.x() + column(1) * point.y() + column(2) * point.z() + column(3))
                  .abs() -
              column(4))
          .max(0.F)
          .square();
    };
    return table_.rows() > 0 &&
           (beyond(0) + beyond(1) + beyond(2) - table_.col(3 * per_axis)).minCoeff() < 0;
  }

 private:
  static constexpr int per_axis = 5;  // Its direction, offset and half extent.
  Eigen::Array<float, Eigen::Dynamic, 3 * per_axis + 1> table_;
};

CloudBuilder::CloudBuilder(const Robot& robot, const Options& options)
    : camera_(options),
      crop_(Vec3(options.numbers("crop_low", {0, -0.4, 0.425}).data()),
            Vec3(options.numbers("crop_high", {0.8, 0.4, 0.8}).data())),
      scene_points_(options.integer("scene_points", 1024, {0, 16'384})),
      rounds_(options.integer("pixels_per_tile", 64, {1, 64})),
      robot_margin_(options.number("robot_margin", 0, {0, 0.1})),
      tile_order_(static_cast<std::size_t>(camera_.tile_columns()) * camera_.tile_rows()),
      all_tiles_(tile_order_.size(), true) {
  if (crop_.isEmpty()) options.fail("crop_high", "it is below crop_low on some axis");
  for (int link = 0; link < std::ssize(robot.links) && robot_margin_ > 0; ++link) {
    for (const Shape& shape : robot.links[link].shapes) link_shapes_.emplace_back(link, shape);
  }
  for (const Hand& hand : robot.hands) {
    marks_.push_back({hand.palm, hand.wrist.position});
    for (const Finger& finger : hand.fingers) marks_.push_back({finger.tip});
  }
  const int per_pad = options.integer("pad_points", most_pad_points, {0, most_pad_points});
  for (int index = 0; const Finger& finger : robot.fingers()) {
    const std::vector<Vec3> points = pad_points(robot, finger);
    for (int point = 0; point < per_pad; ++point)
      marks_.push_back({finger.pad, points[point], index});
    ++index;
  }
  // Shuffled, since the last round stops part-way and must not favour the top of the image.
  std::iota(tile_order_.begin(), tile_order_.end(), 0);
  Random random;
  for (int left = static_cast<int>(tile_order_.size()); left > 1; --left)
    std::swap(tile_order_[left - 1], tile_order_[random.below(left)]);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is written through.
void CloudBuilder::build(std::span<const float> image, const State& state, CloudView cloud) const {
  build([&](int /*tile*/, int column, int row) { return image[row * camera_.width + column]; },
        all_tiles_, state, cloud);
}

void CloudBuilder::build(const DepthAt& depth_at, const std::vector<bool>& useful,
                         const State& state, CloudView cloud) const {
  constexpr int side = DepthCamera::tile_size;
  static thread_local RobotVolume robot;
  static thread_local std::vector<std::array<int, 3>> tiles;
  robot.place(link_shapes_, state, robot_margin_);
  tiles.clear();
  for (const int tile : tile_order_) {
    if (useful[tile])
      tiles.push_back(
          {tile, tile % camera_.tile_columns() * side, tile / camera_.tile_columns() * side});
  }

  const Mat3 axes = camera_.pose.orientation.toRotationMatrix();
  int count = 0;
  for (int round = 0; round < rounds_ && count < scene_points_; ++round) {
    const auto [across, down] = pixel_of_round(round);
    for (const auto& [tile, left, top] : tiles) {
      const int column = left + across;
      const int row = top + down;
      if (column >= camera_.width || row >= camera_.height) continue;
      const float depth = depth_at(tile, column, row);
      if (!(depth > 0)) continue;
      const Vec3 point = camera_.pose.position + axes * (depth * camera_.ray({column, row}));
      if (!crop_.contains(point) || robot.contains(point)) continue;
      cloud.col(count) << point, CloudPoint::scene, 0;
      if (++count == scene_points_) break;
    }
  }
  for (; count < scene_points_; ++count) cloud.col(count) << 0, 0, 0, CloudPoint::padding, 0;
  for (const auto& [link, position, finger] : marks_) {
    cloud.col(count++) << state.links[link].pose * position,
        finger < 0 ? CloudPoint::hand : CloudPoint::tactile, 0;
  }
}

void CloudBuilder::set_forces(std::span<const float> per_finger, CloudView cloud) const {
  for (int column = scene_points_; const Mark& mark : marks_) {
    cloud(CloudPoint::force_channel, column) = mark.finger < 0 ? 0 : per_finger[mark.finger];
    ++column;
  }
}

}  // namespace deft
