// MuJoCo as a peer. Drives go in through the armature, as in the other backends: MuJoCo's own
// implicit integrators hide a drive's damping from the contact solver, and light fingers lose their
// grip.
#include <deft/kinematics.hpp>
#include <deft/physics.hpp>
#include <deft/plugin.hpp>
#include <ranges>

#include "../contact_mean.hpp"
#include "model.hpp"

namespace deft::mujoco {
namespace {

/// MuJoCo's contacts are soft and act only once made, so a hand needs steps this short, s.
constexpr float fine_step = 1.F / 480;

using Vector = Eigen::Map<Eigen::Vector3d>;

class World {
 public:
  World(const Scene& scene, const Mechanism& mechanism, const Model& source)
      : scene_(scene),
        mechanism_(mechanism),
        source_(source),
        model_(mj_copyModel(nullptr, source.compiled.get()), mj_deleteModel),
        data_(mj_makeData(model_.get()), mj_deleteData) {}

  void reset(const State& start, const Dynamics& dynamics) {
    actuators_ = scaled_actuators(scene_.robot, dynamics);
    std::copy_n(source_.compiled->dof_armature, model_->nv, model_->dof_armature);
    each_free_object([&](std::size_t index, std::ptrdiff_t body, double*, double*) {
      const Inertia inertia = inertia_of(scene_.objects[index], dynamics.objects[index]);
      Vector(model_->body_ipos + 3 * body) = inertia.center.cast<double>();
      Vector(model_->body_inertia + 3 * body) = Vector(source_.compiled->body_inertia + 3 * body) *
                                                (inertia.mass / source_.compiled->body_mass[body]);
      model_->body_mass[body] = inertia.mass;
    });
    for (std::size_t index = 0; index < scene_.objects.size(); ++index) {
      const std::ptrdiff_t body = source_.object_bodies[index];
      if (scene_.objects[index].fixed)
        copy(start.objects[index].pose, model_->body_pos + 3 * body, model_->body_quat + 4 * body);
    }
    for (std::ptrdiff_t pair = 0; pair < model_->npair; ++pair) {
      const float sum =
          friction_of(scene_, dynamics, source_.part_of_geom[model_->pair_geom1[pair]]) +
          friction_of(scene_, dynamics, source_.part_of_geom[model_->pair_geom2[pair]]);
      std::fill_n(model_->pair_friction + 5 * pair, 2, sum / 2);
    }
    mj_setConst(model_.get(), data_.get());
    mj_resetData(model_.get(), data_.get());

    for (const auto [joint, body] : std::views::enumerate(mechanism_.bodies)) {
      const int leader = mechanism_.dofs[body.dof].joint;
      position(joint) = body.ratio * start.joint_positions[leader] + body.offset;
      speed(joint) = body.ratio * start.joint_velocities[leader];
    }
    each_free_object([&](std::size_t index, std::ptrdiff_t, double* pose, double* velocity) {
      const auto& [at, linear, angular] = start.objects[index];
      copy(at, pose, pose + 3);
      std::ranges::copy(linear, velocity);
      std::ranges::copy(at.orientation.conjugate() * angular, velocity + 3);
    });
  }

  void step(std::span<const float> targets, int substeps, State& state) {
    contacts_.clear();
    for (int index = 0; index < substeps; ++index) {
      substep(targets);
      note_contacts(index);
    }
    contacts_.write(substeps, state.contacts);
    for (int joint = 0; joint < std::ssize(mechanism_.bodies); ++joint) {
      state.joint_positions[joint] = static_cast<float>(position(joint));
      state.joint_velocities[joint] = static_cast<float>(speed(joint));
    }
    place_links(scene_.robot, state);
    each_free_object([&](std::size_t index, std::ptrdiff_t, double* pose, double* velocity) {
      const Quat orientation = Eigen::Quaterniond(pose[3], pose[4], pose[5], pose[6]).cast<float>();
      state.objects[index] = {{Vector(pose).cast<float>(), orientation},
                              Vector(velocity).cast<float>(),
                              orientation * Vector(velocity + 3).cast<float>()};
    });
  }

 private:
  void note_contacts(int step) {
    for (int index = 0; index < data_->ncon; ++index) {
      mjContact& contact = data_->contact[index];
      std::array<double, 6> local{};
      mj_contactForce(model_.get(), data_.get(), index, local.data());
      if (local[0] <= 0) continue;
      const Eigen::Map<Eigen::Matrix3d> axes(contact.frame);
      contacts_.add(step, {source_.part_of_geom[contact.geom[1]],
                           source_.part_of_geom[contact.geom[0]], Vector(contact.pos).cast<float>(),
                           axes.col(0).cast<float>(), (axes * Vector(local.data())).cast<float>()});
    }
  }

  [[nodiscard]] int address(int joint) const { return model_->jnt_dofadr[source_.joints[joint]]; }
  double& position(int joint) { return data_->qpos[model_->jnt_qposadr[source_.joints[joint]]]; }
  double& speed(int joint) { return data_->qvel[address(joint)]; }

  template <class Visit>
  void each_free_object(Visit visit) {
    for (std::size_t index = 0; index < scene_.objects.size(); ++index) {
      if (scene_.objects[index].fixed) continue;
      const int body = source_.object_bodies[index];
      const int joint = model_->body_jntadr[body];
      visit(index, body, data_->qpos + model_->jnt_qposadr[joint],
            data_->qvel + model_->jnt_dofadr[joint]);
    }
  }

  void substep(std::span<const float> targets) {
    const double step = model_->opt.timestep;
    for (const Mechanism::Dof& dof : mechanism_.dofs) {
      const auto drive =
          drive_law(dof, actuators_, targets, position(dof.joint), speed(dof.joint), step);
      model_->dof_armature[address(dof.joint)] =
          dof.armature + drive.impedance + step * dof.damping;
      data_->qfrc_applied[address(dof.joint)] = drive.effort - dof.damping * speed(dof.joint);
    }
    mj_step(model_.get(), data_.get());
    // MuJoCo has no speed limit, so the excess is taken back afterwards.
    for (const Mechanism::Dof& dof : mechanism_.dofs) {
      const double excess =
          speed(dof.joint) - std::clamp<double>(speed(dof.joint), -dof.max_speed, dof.max_speed);
      speed(dof.joint) -= excess;
      position(dof.joint) -= step * excess;
    }
  }

  const Scene& scene_;
  const Mechanism& mechanism_;
  const Model& source_;
  Owned<mjModel> model_;
  Owned<mjData> data_;
  std::vector<Actuator> actuators_;
  physics::ContactMean contacts_;
};

class Mujoco final : public Physics {
 public:
  explicit Mujoco(const Context& context)
      : scene_(context.scene),
        mechanism_(scene_),
        substeps_(scene_.substeps *
                  (context.keep_time_step
                       ? 1
                       : static_cast<int>(std::ceil(scene_.time_step() / fine_step - 1e-3F)))),
        model_(scene_, mechanism_, double{scene_.control_period} / substeps_,
               context.keep_time_step),
        worlds_(context.copies) {
    int& iterations = model_.compiled->opt.iterations;
    const int asked = context.options.integer("iterations", iterations, {1, 1000});
    // A recipe's count is of simd's sweeps, and would slow a benchmark's peer for nothing.
    iterations = context.keep_time_step ? std::min(asked, iterations) : asked;
    // By default MuJoCo prints warnings to stdout and to a file. The runner reports bad states.
    mju_user_warning = [](const char* /*message*/) {};
  }

  void reset(int copy, const State& start, const Dynamics& dynamics) override {
    if (!worlds_[copy]) worlds_[copy] = std::make_unique<World>(scene_, mechanism_, model_);
    worlds_[copy]->reset(start, dynamics);
  }

  void step(int block, std::span<const float> targets, std::span<State> states) override {
    worlds_[block]->step(targets, substeps_, states[0]);
  }

 private:
  const Scene& scene_;
  Mechanism mechanism_;
  int substeps_;
  Model model_;
  std::vector<std::unique_ptr<World>> worlds_;
};

}  // namespace
}  // namespace deft::mujoco

DEFT_PHYSICS(mujoco, deft::mujoco::Mujoco);
