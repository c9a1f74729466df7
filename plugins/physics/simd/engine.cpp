#include "engine.hpp"

#include "contact_sums.hpp"
#include "solver.hpp"

// Sanitizers take many minutes to compile a whole step as one function.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define DEFT_FLATTEN
#else
#define DEFT_FLATTEN [[gnu::flatten]]
#endif

namespace deft::simd::DEFT_SIMD_ISA {
namespace {

/// Impulses fade towards zero, and some processors are very slow on denormal numbers.
class FlushDenormals {
 public:
  FlushDenormals() { _mm_setcsr(saved_ | flush_to_zero | denormals_are_zero); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_to_zero = 0x8000;
  static constexpr unsigned denormals_are_zero = 0x0040;
  unsigned saved_ = _mm_getcsr();
};

void set_orientation(Rotation& rotations, int lane, const Quat& orientation) {
  set_lane(rotations.w, lane, orientation.w());
  rotations.v.set(lane, orientation.vec());
}

/// One per thread rather than per block, so that it stays in cache.
[[gnu::noinline]] Workspace& thread_workspace() {
  static thread_local Workspace work;
  return work;
}

[[gnu::noinline]] ContactSums& thread_contact_sums() {
  static thread_local ContactSums sums;
  return sums;
}

class Engine final : public Physics {
 public:
  Engine(const Plan& plan, int copies) : plan_(plan), blocks_((copies + lanes - 1) / lanes) {
    for (int first = 0; Block& block : blocks_) {
      block.live = Mask::from_mask((1ULL << std::min(lanes, copies - first)) - 1);
      block.dofs.resize(plan.dof_count());
      block.fixtures.resize(plan.fixtures.size());
      block.object_frictions.resize(plan.scene.objects.size(), Real(0));
      block.past_contacts.reserve(usual_contacts);
      first += lanes;
    }
  }

  [[nodiscard]] int block_size() const override { return lanes; }

  void reset(int copy, const State& start, const Dynamics& dynamics) override {
    Block& block = blocks_[copy / lanes];
    const int lane = copy % lanes;
    for (int index = 0; const Mechanism::Dof& dof : plan_.mechanism.dofs) {
      DofState& state = block.dofs[index++];
      set_lane(state.position, lane, start.joint_positions[dof.joint]);
      set_lane(state.speed, lane, start.joint_velocities[dof.joint]);
      set_lane(state.impulse, lane, 0);
      if (dof.actuator < 0) continue;
      const Actuator& actuator = plan_.scene.robot.actuators[dof.actuator];
      set_lane(state.kp, lane, actuator.kp * dynamics.kp_scales[dof.actuator]);
      set_lane(state.kd, lane, actuator.kd * dynamics.kd_scales[dof.actuator]);
    }
    for (std::size_t index = 0; index < dynamics.objects.size(); ++index) {
      set_lane(block.object_frictions[index], lane, dynamics.objects[index].friction);
    }
    set_lane(block.robot_friction_scale, lane, dynamics.robot_friction_scale);
    for (PastContact& contact : block.past_contacts) contact.impulse.set(lane, Vec3::Zero());
    for (std::size_t index = 0; FixtureState& fixture : block.fixtures) {
      const Pose& pose = start.objects[plan_.fixtures[index]].pose;
      fixture.position.set(lane, pose.position - plan_.origin);
      set_orientation(fixture.orientation, lane, pose.orientation);
      ++index;
    }
    if (plan_.object >= 0)
      reset_object(block.object, lane, start.objects[plan_.object], dynamics.objects[plan_.object]);
  }

  void step(int index, std::span<const float> targets, std::span<State> states) override {
    Workspace& work = thread_workspace();
    work.fit(plan_);
    const FlushDenormals flush;
    Block& block = blocks_[index];
    const std::vector<Actuator>& actuators = plan_.scene.robot.actuators;
    for (std::size_t i = 0; i < actuators.size(); ++i) {
      Real& target = block.dofs[plan_.mechanism.bodies[actuators[i].joint].dof].target;
      for (int lane = 0; lane < std::ssize(states); ++lane)
        set_lane(target, lane, targets[lane * actuators.size() + i]);
    }
    place_fixtures(plan_, block, work);
    ContactSums& contacts = thread_contact_sums();
    contacts.clear(plan_);
    for (int substep = 0; substep < plan_.scene.substeps; ++substep) {
      advance(block, work);
      add_contacts(work, contacts);
    }
    write_bodies(block, work, states);
    write_contacts(contacts, states);
  }

 private:
  static constexpr std::size_t usual_contacts = 48;

  void reset_object(ObjectState& object, int lane, const BodyState& start,
                    const Dynamics::Body& body) const {
    const Inertia inertia = inertia_of(plan_.scene.objects[plan_.object], body);
    const Vec3 center = start.pose * inertia.center;
    object.center.set(lane, center - plan_.origin);
    set_orientation(object.orientation, lane, start.pose.orientation);
    object.velocity.set(lane, start.velocity_at(center));
    object.spin.set(lane, start.angular_velocity);
    object.local_center.set(lane, inertia.center);
    set_lane(object.mass, lane, inertia.mass);
  }

  DEFT_FLATTEN void advance(Block& block, Workspace& work) const {
    place_frames(plan_, block, work);
    compute_loads(plan_, work);
    add_drives(plan_, block, work);
    factorize(plan_, work);
    move_robot_freely(plan_, block, work);
    if (plan_.object >= 0) move_object_freely(plan_, block, work);
    place_colliders(plan_, work);
    prepare_contacts(plan_, block, work);
    prepare_joints(plan_, block, work);
    solve(plan_, block, work);
    integrate(plan_, block, work);
  }

  /// Writes the state of a frame's point `local` into one BodyState of each lane.
  template <class Pick>
  void write_body(const Frame& frame, const Pose& local, std::span<State> states, Pick pick) const {
    const Vector point = frame.position + frame.axes * local.position;
    const Vector position = point + Vector::all(plan_.origin);
    const Rotation orientation = frame.orientation * Rotation::all(local.orientation);
    const Vector velocity = frame.velocity.at(point);
    for (int lane = 0; State& state : states) {
      BodyState& body = pick(state);
      body.pose.position = position.lane(lane);
      body.pose.orientation = orientation.lane(lane);
      body.velocity = velocity.lane(lane);
      body.angular_velocity = frame.velocity.angular.lane(lane);
      ++lane;
    }
  }

  DEFT_FLATTEN void write_bodies(const Block& block, Workspace& work,
                                 std::span<State> states) const {
    place_frames(plan_, block, work);
    for (std::size_t joint = 0; const Mechanism::Body& body : plan_.mechanism.bodies) {
      const Real position = block.dofs[body.dof].position * body.ratio + body.offset;
      const Real speed = block.dofs[body.dof].speed * body.ratio;
      for (int lane = 0; State& state : states) {
        state.joint_positions[joint] = lane_of(position, lane);
        state.joint_velocities[joint] = lane_of(speed, lane);
        ++lane;
      }
      ++joint;
    }
    for (std::size_t link = 0; link < plan_.mechanism.mounts.size(); ++link) {
      const auto& [body, pose] = plan_.mechanism.mounts[link];
      write_body(work.frames[body < 0 ? plan_.world_frame() : body], pose, states,
                 [link](State& state) -> BodyState& { return state.links[link]; });
    }
    if (plan_.object >= 0) {
      write_body(work.frames[plan_.object_frame()], {}, states,
                 [this](State& state) -> BodyState& { return state.objects[plan_.object]; });
    }
  }

  DEFT_FLATTEN static void add_contacts(const Workspace& work, ContactSums& contacts) {
    contacts.add(std::span(work.contacts).first(work.contact_count));
  }

  DEFT_FLATTEN void write_contacts(ContactSums& contacts, std::span<State> states) const {
    contacts.write(plan_, states);
  }

  const Plan& plan_;
  std::vector<Block> blocks_;
};

}  // namespace

std::unique_ptr<Physics> make_engine(const Plan& plan, int copies) {
  return std::make_unique<Engine>(plan, copies);
}

}  // namespace deft::simd::DEFT_SIMD_ISA
