#include <deft/tracking/episode.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

namespace deft::tracking {
namespace {

constexpr float adverse_bias = 0.05F;  // m
// Dex-X's randomisation, as factors.
constexpr float most_friction_scale = 2.5F;
constexpr Bounds arm_gain_scales{0.8, 1.2};
constexpr Bounds hand_gain_scales{0.5, 2};

}  // namespace

void Episode::set_up(State& state, Dynamics& dynamics, Random& random) {
  frame = start;
  conditions = {.mass = random.within(clip->masses),
                .friction_scale = random.uniform(1, most_friction_scale),
                .center_offset = clip->draw_center_offset(random),
                .misplacement = random.in_cube(clip->max_misplacement).cwiseProduct(Vec3(1, 1, 0)),
                .delay = random.below(max_action_delay + 1)};
  Dynamics::Body& body = dynamics.objects[workcell::object];
  body = {conditions.mass, conditions.center_offset, body.friction * conditions.friction_scale};
  dynamics.robot_friction_scale = conditions.friction_scale;

  const Vec3 misplacement = misplacement_left(0) * conditions.misplacement;
  state.objects[workcell::object] = ahead(0).object;
  state.objects[workcell::object].pose.position += misplacement;
  for (int index = workcell::first_fixture; const Pose& pose : augmentation->fixtures) {
    state.objects[index].pose = pose;
    ++index;
  }

  for (const auto [limb, track] : std::views::zip(clip->limbs, augmentation->tracks)) {
    for (const auto [joint, servo] : std::views::enumerate(limb.servos)) {
      const Bounds range = joint < limb.arm_joints ? arm_gain_scales : hand_gain_scales;
      if (servo < 0) continue;
      dynamics.kp_scales[servo] = random.within(range);
      dynamics.kd_scales[servo] = random.within(range);
    }
    const TrackFrame& now = track[frame];
    std::ranges::copy(now.joints, limb.own(state.joint_positions).begin());
    std::ranges::copy(now.speeds, limb.own(state.joint_velocities).begin());
    // A hand that starts beside the object is moved with it, or the two might overlap.
    if (start > 0 || clip->demo.starts_in_hand)
      Eigen::Map<Values>(limb.own(state.joint_positions).data(), limb.arm_joints) +=
          now.inverse_jacobian.leftCols<3>() * misplacement;
  }
}

Senses::Senses(const Catalog& catalog, const Scene& scene, bool biased, bool directional)
    : Senses(
          catalog, scene, directional,
          Options(Json{{"latency", pose_latency}, {"position_bias", biased ? adverse_bias : 0}})) {}

Senses::Senses(const Catalog& catalog, const Scene& scene, bool directional, const Options& pose)
    : touch_(catalog, "fingertip_force",
             {scene, Options(Json{{"noise", 0.2},
                                  {"dropout", 0.05},
                                  {"hold", 0.005},
                                  {"direction_noise", directional ? 0.2 : 0.0}})}),
      pose_(catalog, "object_pose", {scene, pose}),
      direction_(touch_.handle("direction")),
      reading_(touch_.handle("reading")),
      averaged_(touch_.handle("averaged")),
      position_(pose_.handle("position")),
      orientation_(pose_.handle("orientation")),
      position_noise_(pose.json().at("position_noise")) {}

void Senses::reset(const State& state, Random& random) {
  touch_.reset(state, random);
  pose_.reset(state, random);
}

void Senses::update(const State& state, Random& random) {
  touch_.update(state, random);
  pose_.update(state, random);
}

Pose Senses::object_pose() const {
  const std::span<const float> wxyz = pose_[orientation_];
  return {pose_.vector(position_), Quat(wxyz[0], wxyz[1], wxyz[2], wxyz[3])};
}

}  // namespace deft::tracking
