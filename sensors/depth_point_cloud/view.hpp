#pragma once

#include <deft/services/depth_camera.hpp>
#include <functional>

#include "bodies.hpp"

namespace deft::depth {

/// A scene at one instant, arranged so that a pixel costs only the few bodies near its ray.
class View {
 public:
  /// Whether a body, whose shape is at that pose in the world, is of interest. Others only hide
  /// what is behind them.
  using Wanted = std::function<bool(const Body& body, const Pose& pose)>;

  /// `eye` is where the camera really is. `camera` and `bodies` must last until the next call.
  void place(const DepthCamera& camera, const Pose& eye, const std::vector<Body>& bodies,
             const State& state, const Wanted& wanted);

  /// Per tile, whether a wanted body may show in it.
  [[nodiscard]] const std::vector<bool>& useful() const { return useful_; }
  /// Of a pixel in a useful tile. Zero unless the first thing that it meets is wanted.
  [[nodiscard]] float depth(int tile, int column, int row) const;

 private:
  struct Candidate {
    float nearest = 0;  ///< No pixel of the tile meets the body at a lesser depth.
    int body = 0;
    bool wanted = false;
  };

  void add_to_tiles(int body, bool wanted);

  const DepthCamera* camera_ = nullptr;
  std::vector<SeenBody> seen_;
  std::vector<int> unwanted_;
  std::vector<bool> useful_;
  std::vector<int> used_;                           // The useful tiles.
  std::vector<std::vector<Candidate>> candidates_;  // Per tile, nearest first.
  Eigen::AlignedBox2i used_area_;
};

}  // namespace deft::depth
