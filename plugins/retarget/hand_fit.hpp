#pragma once

#include <deft/services/demo.hpp>
#include <functional>

#include "equations.hpp"

namespace deft::retargeting {

/// Stage 2: fits arm and hand together to one frame's keypoints, without passing through anything.
class HandFit {
 public:
  struct Goal {
    DemoFrame human;  ///< In the workcell.
    Pose wrist;
    float holding = 0;    ///< How strongly fingers near the object are drawn onto it.
    float clearance = 0;  ///< Kept from the object, m.
    Joints arm;           ///< Stage 1's.
    std::span<const Pose> fixtures{};
    bool steady = false;  ///< The wrist outweighs the fingers.
  };

  HandFit(const Scene& scene, const Arm& arm);

  /// For the first frame: the fingers find their places, and then the object hardens around them.
  [[nodiscard]] Joints solve_afresh(const Goal& goal) const;
  /// For a frame next to one that is solved.
  [[nodiscard]] Joints solve_from(const Goal& goal, const Joints& neighbour,
                                  const Joints& start) const;

  /// The nearest pose to `joints` that is out of the object, the fixtures and the table.
  [[nodiscard]] Joints clear(const Joints& joints, const Pose& object,
                             std::span<const Pose> fixtures) const;

  /// The mean distance between the robot's fingertips and the human's, m.
  [[nodiscard]] float fingertip_error(const Joints& joints, const HandPoints& human) const;
  /// The deepest that the robot is in the object, a fixture or the table, m.
  [[nodiscard]] float penetration(const Joints& joints, const Pose& object,
                                  std::span<const Pose> fixtures) const;

 private:
  /// The robot's shapes are probed by balls along them.
  struct Ball {
    Vec3 center;  ///< In the link's frame.
    float radius;
  };
  struct Cover {
    std::vector<Ball> balls;
    Ball bound{};
  };
  struct Descent {
    const Joints* neighbour = nullptr;
    float hardness = 1;
    int iterations = 0;
  };

  double descend(const Goal& goal, const Descent& descent, Joints& joints) const;
  double minimize(const std::function<void(Equations&)>& add_terms, int iterations,
                  Joints& joints) const;
  void track(const Goal& goal, Equations& equations) const;
  void touch(const Goal& goal, Equations& equations) const;
  void separate(const Pose& object, float clearance, float hardness, Equations& equations) const;
  void avoid(std::span<const Pose> fixtures, float hardness, Equations& equations) const;
  /// Calls `visit(link, center, normal, depth)` for each ball that is in a fixture.
  template <class PoseOf, class Visit>
  void each_overlap(std::span<const Pose> fixtures, PoseOf pose_of, Visit visit) const;
  [[nodiscard]] SurfaceDistance from_object(const Pose& object, const Vec3& point) const;

  const Scene& scene_;
  float table_height_;
  const Robot& robot_;
  const Hand& hand_;
  Joints lower_, upper_;
  std::vector<Cover> covers_;  ///< Per link; empty for those that never move.
  Equations blank_;
};

}  // namespace deft::retargeting
