#pragma once

#include <mujoco/mujoco.h>

#include <deft/mechanism.hpp>
#include <memory>
#include <vector>

namespace deft::mujoco {

template <class Type>
using Owned = std::unique_ptr<Type, void (*)(Type*)>;

/// A Scene compiled for MuJoCo.
struct Model {
  /// `for_speed` tunes the solver as a benchmark's peer, with the same model of friction.
  Model(const Scene& scene, const Mechanism& mechanism, double time_step, bool for_speed);

  Owned<mjModel> compiled{nullptr, mj_deleteModel};
  std::vector<Part> part_of_geom;
  std::vector<int> joints;         ///< MuJoCo's index of each of the robot's joints.
  std::vector<int> object_bodies;  ///< MuJoCo's index of each object's body.
};

inline void copy(const Vec3& from, double* to) { std::ranges::copy(from, to); }

inline void copy(const Pose& from, double* position, double* quaternion) {
  copy(from.position, position);
  quaternion[0] = from.orientation.w();
  copy(from.orientation.vec(), quaternion + 1);
}

}  // namespace deft::mujoco
