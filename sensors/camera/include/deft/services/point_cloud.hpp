// Dex-X's visual-tactile point cloud, from a real depth image or a simulated one.
#pragma once

#include <deft/services/depth_camera.hpp>
#include <deft/state.hpp>
#include <functional>
#include <span>
#include <vector>

namespace deft {

/// One column of a cloud.
struct CloudPoint {
  static constexpr int channels = 5;
  static constexpr int type_channel = 3;
  static constexpr int force_channel = 4;
  /// The values of the type channel. Padding fills a cloud that has too few scene points.
  static constexpr float padding = -1, scene = 0, hand = 1, tactile = 2;
};

/// x, y and z in the world, type, and force: scene points, then each hand's wrist and fingertips,
/// then points on each finger's pad.
using Cloud = Eigen::Matrix<float, CloudPoint::channels, Eigen::Dynamic>;
using CloudView = Eigen::Ref<Cloud>;

/// Safe to use from several threads. docs/student.md lists the options.
class CloudBuilder {
 public:
  /// The depth at a pixel of a tile; tiles are numbered row by row.
  using DepthAt = std::function<float(int tile, int column, int row)>;

  CloudBuilder(const Robot& robot, const Options& options);

  [[nodiscard]] const DepthCamera& camera() const { return camera_; }
  [[nodiscard]] const Eigen::AlignedBox3f& crop() const { return crop_; }
  /// Scene points this near to the robot are left out, m.
  [[nodiscard]] float robot_margin() const { return robot_margin_; }
  [[nodiscard]] int size() const { return scene_points_ + static_cast<int>(marks_.size()); }

  /// `state` needs its links only. Forces are left at zero.
  void build(std::span<const float> image, const State& state, CloudView cloud) const;
  /// The same, asking only for the pixels that it needs, and none in the tiles that `useful` rules
  /// out.
  void build(const DepthAt& depth_at, const std::vector<bool>& useful, const State& state,
             CloudView cloud) const;
  /// Gives the tactile points their finger's value.
  void set_forces(std::span<const float> per_finger, CloudView cloud) const;

 private:
  /// A point that a link carries.
  struct Mark {
    int link = 0;
    Vec3 position = Vec3::Zero();
    int finger = -1;  ///< Of a tactile point.
  };
  class RobotVolume;

  DepthCamera camera_;
  Eigen::AlignedBox3f crop_;
  int scene_points_;
  int rounds_;  // Each takes one pixel of every tile.
  float robot_margin_;
  std::vector<std::pair<int, Shape>> link_shapes_;
  std::vector<Mark> marks_;
  std::vector<int> tile_order_;
  std::vector<bool> all_tiles_;
};

}  // namespace deft
