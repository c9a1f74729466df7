#pragma once

#include <mujoco/mujoco.h>

#include "support.hpp"

namespace deft::test {

/// A robot maker's MJCF file, as MuJoCo reads it. Its names are ours with a prefix.
class MakersModel {
 public:
  MakersModel(const Path& file, std::string prefix) : prefix_(std::move(prefix)) {
    std::array<char, 500> error{};
    model_.reset(mj_loadXML(file.c_str(), nullptr, error.data(), error.size()), mj_deleteModel);
    INFO(error.data());
    REQUIRE(model_);
    data_.reset(mj_makeData(model_.get()), mj_deleteData);
    mj_kinematics(model_.get(), data_.get());
  }

  void set_joints(const Robot& robot, const std::vector<float>& positions) {
    for (std::size_t joint = 0; joint < positions.size(); ++joint) {
      data_->qpos[model_->jnt_qposadr[id(mjOBJ_JOINT, robot.joints[joint].name)]] =
          positions[joint];
    }
    mj_kinematics(model_.get(), data_.get());
  }

  void check_joints(const Robot& robot) const {
    CHECK(model_->njnt == std::ssize(robot.joints));
    for (const Joint& joint : robot.joints) {
      CAPTURE(joint.name);
      const std::ptrdiff_t index = id(mjOBJ_JOINT, joint.name);
      CHECK(joint.lower == near(model_->jnt_range[2 * index], 1e-5));
      CHECK(joint.upper == near(model_->jnt_range[2 * index + 1], 1e-5));
      CHECK(joint.armature == Approx(model_->dof_armature[model_->jnt_dofadr[index]]));
    }
  }

  [[nodiscard]] Pose pose(const std::string& body) const {
    return pose_at(data_->xpos, data_->xquat, id(mjOBJ_BODY, body));
  }

  [[nodiscard]] Inertia inertia(const std::string& body) const {
    const std::ptrdiff_t index = id(mjOBJ_BODY, body);
    const Inertia principal{
        static_cast<float>(model_->body_mass[index]), Vec3::Zero(),
        Eigen::Vector3d(model_->body_inertia + 3 * index).cast<float>().asDiagonal()};
    return principal.moved(pose_at(model_->body_ipos, model_->body_iquat, index));
  }

  /// The distance along a ray to the collision shapes, which are in group 3; negative for a miss.
  [[nodiscard]] float cast(const Vec3& origin, const Vec3& direction) const {
    const std::array<mjtByte, mjNGROUP> groups{0, 0, 0, 1};
    const Eigen::Vector3d from = origin.cast<double>();
    const Eigen::Vector3d along = direction.cast<double>();
    int geom = 0;
    return static_cast<float>(mj_ray(model_.get(), data_.get(), from.data(), along.data(),
                                     groups.data(), 1, -1, &geom, nullptr));
  }

 private:
  static Pose pose_at(const double* positions, const double* quaternions, std::ptrdiff_t index) {
    const double* q = quaternions + 4 * index;
    return {Eigen::Vector3d(positions + 3 * index).cast<float>(),
            Eigen::Quaterniond(q[0], q[1], q[2], q[3]).cast<float>()};
  }

  [[nodiscard]] int id(mjtObj type, const std::string& name) const {
    const int found = mj_name2id(model_.get(), type, (prefix_ + name).c_str());
    if (found < 0) FAIL("the maker has no " << name);
    return found;
  }

  std::string prefix_;
  std::shared_ptr<mjModel> model_;
  std::shared_ptr<mjData> data_;
};

}  // namespace deft::test
