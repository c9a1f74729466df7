// A weight on a rail that must go to a goal: quick to learn, and able to misbehave on request.
#include <deft/env.hpp>

namespace deft {
namespace {

class Slider : public Copyable<Slider, Env> {
 public:
  explicit Slider(const Context& context)
      : steps_(context.options.integer("steps", 20)),
        scenes_(context.options.integer("scenes", 1)),
        lopsided_(context.options.flag("lopsided", false)),
        offset_(context.options.number("offset", 0)),
        poison_(context.options.choice(
            "poison", {"none", "action", "target", "state", "reward", "observation", "memory"})) {
    scene_.robot.add({.name = "weight", .inertia = Inertia::solid_box(0.1F, Vec3::Constant(0.1F))},
                     {.name = "rail",
                      .type = JointType::prismatic,
                      .axis = Vec3::UnitX(),
                      .lower = -1,
                      .upper = 1});
    scene_.robot.drive("rail", 100, 5);
    scene_.objects.assign(context.options.integer("objects", 0, {0, 10}),
                          Object::box("box", Vec3::Constant(0.1F), 1));
  }

  [[nodiscard]] int scene_count() const override { return scenes_; }
  void select_scene(int index) override {
    scene_.robot.links[0].origin.position.y() = static_cast<float>(index);
    if (!lopsided_ || index == 0) return;
    Joint rail = scene_.robot.joints[0];
    rail.name = "second_rail";
    scene_.robot.add({.name = "second_weight", .inertia = scene_.robot.links[0].inertia}, rail);
    scene_.robot.drive(rail.name, 100, 5);
  }
  [[nodiscard]] const Scene& scene() const override { return scene_; }

  void reset(State& /*start*/, Dynamics& dynamics, Random& random) override {
    dynamics.kp_scales[0] += poisoned("state");  // It spoils the episode after the sick one.
    goal_ = random.uniform(-0.8F, 0.8F);
    if (poison_ != "memory") error_ = 0;
    clock_ = 0;
    sick_ = false;
  }

  void act(std::span<const float> action, const State& state, std::span<float> targets) override {
    Env::act(action, state, targets);
    sick_ = action[0] == 7;
    targets[0] += poisoned("target");
  }

  Outcome advance(const State& state, Random& /*random*/) override {
    error_ = std::abs(state.joint_positions[0] - goal_);
    return ++clock_ < steps_ ? Outcome::running : Outcome::timed_out;
  }

  void reward(const State& /*state*/, Recorder& terms) const override {
    terms.put("closeness", poisoned("reward") - error_);
  }

  void observe(const State& state, Recorder& out) const override {
    out.put("position", offset_ + state.joint_positions[0]);
    out.put("goal", offset_ + goal_ + poisoned("observation"));
  }
  void observe_privileged(const State& /*state*/, Recorder& out) const override {
    out.put("clock", static_cast<float>(clock_));
    out.put("error", error_);
  }
  [[nodiscard]] float score() const override { return -error_; }

 private:
  [[nodiscard]] float poisoned(std::string_view what) const {
    return sick_ && poison_ == what ? std::nanf("") : 0;
  }

  Scene scene_;
  int steps_;
  int scenes_;
  bool lopsided_;  // Later scenes have an actuator more.
  float offset_;
  std::string poison_;
  float goal_ = 0;
  float error_ = 0;
  int clock_ = 0;
  bool sick_ = false;
};

}  // namespace
}  // namespace deft

DEFT_TASK(slider, deft::Slider);
