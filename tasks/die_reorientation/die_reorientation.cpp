// DICE: turn the commanded face of a die up and hold it there, again and again.
#include <fmt/format.h>

#include <deft/env.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

#include "metrics.hpp"
#include "observations.hpp"

namespace deft::die {
namespace {

constexpr int episode_steps = 1440;
constexpr float drop_distance = 0.24F;  // From the rest point, m.

constexpr float full_skill = 45;  // Commands; there a drop costs the most.

/// The options, shared by all environments.
struct Setup {
  explicit Setup(const Env::Context& context)
      : scene(
            make_scene(*context.catalog.make<Robot>(context.options.text("robot", "shadow_hand")))),
        condition(context.protocol.choice(context.options, "condition",
                                          {"nominal", "robust", "adverse"})),
        gate_name(context.protocol.choice(context.options, "gates", {"code", "article"})),
        gates(gate_name == "code" ? Gates{} : Gates::article()),
        paper_layout(context.options.choice("observation", {"paper", "symmetric"}) == "paper"),
        // DICE weights the new target by 0.3 on each of a control step's two physics steps.
        smoothing(context.options.number("smoothing", 0.51, {0.01, 1})),
        training(context.training),
        eased_commands(context.options.integer("eased_commands", 0, {0, 1000})) {
    const Options randomize = context.options.section("randomize");
    mass_scale = randomize.interval("mass", {1, 1}, {0.01, 100});
    friction = randomize.interval("friction", {1, 1}, {0, 10});
    gain_scale = randomize.interval("gains", {1, 1}, {0.01, 100});
  }

  Scene scene;
  std::string condition;
  std::string gate_name;
  Gates gates;
  bool paper_layout;
  float smoothing;
  bool training;
  // In training only:
  int eased_commands;
  Bounds mass_scale, friction, gain_scale;
};

class DieReorientation : public Copyable<DieReorientation, Env> {
 public:
  explicit DieReorientation(const Context& context)
      : setup_(std::make_shared<Setup>(context)),
        touch_(context.catalog, "fingertip_force", {setup_->scene}),
        force_(touch_.handle("force")),
        torque_(touch_.handle("torque")) {}

  [[nodiscard]] const Scene& scene() const override { return setup_->scene; }

  void reset(State& start, Dynamics& dynamics, Random& random) override {
    for (const auto [index, joint] : std::views::enumerate(scene().robot.joints))
      start.joint_positions[index] =
          0.2F * (joint.lower + (joint.upper - joint.lower) * random.uniform(-1, 1) / 2);
    Pose& pose = start.objects[0].pose;
    pose.position += random.in_cube(0.01F);
    pose.orientation = rotation(Vec3::UnitX(), random.uniform(-pi, pi));
    pose.orientation *= rotation(Vec3::UnitY(), random.uniform(-pi, pi));
    command_ = Command(random.below(faces), start.objects[0]);
    choose_dynamics(dynamics, random);
  }

  void begin(const State& state, Random& random) override {
    targets_.clear();
    for (const Actuator& actuator : scene().robot.actuators)
      targets_.push_back(state.joint_positions[actuator.joint]);
    if (setup_->paper_layout) touch_.reset(state, random);
    if (setup_->training) last_score_ = score();
    completed_.clear();
    completed_.reserve(episode_steps / hold_steps);
    previous_ = reached_ = command_;
    steps_ = commanded_at_ = 0;
    dropped_ = false;
  }

  void act(std::span<const float> action, const State& state, std::span<float> targets) override {
    Env::act(action, state, targets);
    for (const auto [i, actuator] : std::views::enumerate(scene().robot.actuators)) {
      const float smoothed = targets_[i] + setup_->smoothing * (targets[i] - targets_[i]);
      targets[i] = targets_[i] = std::clamp(smoothed, actuator.lower, actuator.upper);
    }
  }

  void describe_actions(Json& description) const override {
    Env::describe_actions(description);
    description["new_target_weight"] = setup_->smoothing;
  }

  Outcome advance(const State& state, Random& random) override {
    const BodyState& die = state.objects[0];
    ++steps_;
    if (setup_->paper_layout) touch_.update(state, random);
    previous_ = command_;
    command_.advance(die, setup_->gates.eased(ease()));
    reached_ = command_;
    if (command_.complete()) {
      completed_.push_back({command_.face, steps_ - std::exchange(commanded_at_, steps_)});
      command_ = command_.next(die, random);
    }
    dropped_ = (die.pose.position - rest_point()).norm() >= drop_distance;
    if (dropped_) return Outcome::terminated;
    return steps_ >= episode_steps ? Outcome::timed_out : Outcome::running;
  }

  /// DICE's other two terms are the plugins target_rate and action_bound.
  void reward(const State& state, Recorder& terms) const override {
    const BodyState& die = state.objects[0];
    const float far = std::numbers::sqrt2_v<float> / 2;
    const float nearness =
        std::clamp((reached_.normal.z() - far) / (setup_->gates.alignment - far), 0.F, 1.F);
    terms.put("turn_progress", previous_.angle - reached_.angle);
    terms.put("hold_progress", static_cast<float>(reached_.held - previous_.held) / hold_steps);
    terms.put("position", (die.pose.position - rest_point()).norm());
    terms.put("settling", nearness * die.angular_velocity.squaredNorm());
    terms.put("success", reached_.complete() ? 1.F : 0.F);
    terms.put("drop", dropped_ ? 1.F : 0.F);
    // A large penalty from the start makes a beginner freeze. This one grows with its skill.
    terms.put("late_drop", dropped_ ? square(ramp(skill(), 0, full_skill)) : 0.F);
  }

  void observe(const State& state, Recorder& out) const override {
    (setup_->paper_layout ? observe_paper : observe_symmetric)(view(state), out);
  }
  void observe_privileged(const State& state, Recorder& out) const override {
    if (setup_->paper_layout) observe_paper_privileged(view(state), out);
    if (setup_->eased_commands > 0)
      out.put("curriculum", std::array{ease(), ramp(skill(), 0, full_skill)});
  }

  [[nodiscard]] float score() const override { return static_cast<float>(completed_.size()); }
  void report(Json& episode) const override {
    die::report(completed_, command_.face, dropped_, scene().control_period, episode);
  }
  void summarize(const std::vector<Json>& episodes, Json& summary) const override {
    summary["condition"] = setup_->condition;
    summary["gates"] = setup_->gate_name;
    die::summarize(episodes, summary);
  }
  [[nodiscard]] std::string caption() const override {
    return fmt::format("Commanded face: {}    Completed: {}", command_.face + 1, completed_.size());
  }

 private:
  [[nodiscard]] View view(const State& state) const {
    return {scene().robot, state, command_, targets_, touch_[force_], touch_[torque_]};
  }

  /// In commands. In training, part of the last episode's count is carried over.
  [[nodiscard]] float skill() const { return score() + last_score_ / 2; }

  /// Exploration noise shakes the die, so a beginner would never finish a hold and never get a
  /// second command. In training, the gates start loose and tighten as skill grows.
  [[nodiscard]] float ease() const {
    if (!setup_->training || setup_->eased_commands == 0) return 0;
    return 1 - ramp(skill(), 0, static_cast<float>(setup_->eased_commands));
  }

  void choose_dynamics(Dynamics& dynamics, Random& random) const {
    Dynamics::Body& die = dynamics.objects[0];
    if (setup_->condition == "robust") {
      die.mass *= random.uniform(0.8F, 1.2F);
      // DICE draws a static and a dynamic coefficient and caps the second by the first. There is
      // one coefficient here, so it takes the lower.
      die.friction = std::min({random.uniform(0.8F, 1.2F), random.uniform(0.8F, 1.2F)});
    } else if (setup_->condition == "adverse") {
      die.mass *= 1.5F;
      die.friction = 0.7F;
    }
    if (!setup_->training) return;
    die.mass *= random.within(setup_->mass_scale);
    die.friction *= random.within(setup_->friction);
    for (float& scale : dynamics.kp_scales) scale = random.within(setup_->gain_scale);
    for (float& scale : dynamics.kd_scales) scale = random.within(setup_->gain_scale);
  }

  std::shared_ptr<const Setup> setup_;
  MountedSensor touch_;
  MountedSensor::Handle force_, torque_;
  std::vector<float> targets_;
  Command command_;
  Command previous_,
      reached_;  // The command that was open during the last step: before it and after.
  std::vector<Completion> completed_;
  int steps_ = 0;
  int commanded_at_ = 0;
  float last_score_ = 0;
  bool dropped_ = false;
};

}  // namespace
}  // namespace deft::die

DEFT_TASK(die_reorientation, deft::die::DieReorientation);
