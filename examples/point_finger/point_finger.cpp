// A whole task: bring the Shadow Hand's first fingertip to a point that it can reach.
#include <deft/env.hpp>
#include <deft/kinematics.hpp>

namespace {

class PointFinger : public deft::Copyable<PointFinger, deft::Env> {
 public:
  explicit PointFinger(const Context& context)
      : scene_(std::make_shared<deft::Scene>(*context.catalog.make<deft::Robot>("shadow_hand"))),
        tip_(scene_->robot.link("fftip")),
        steps_(context.options.integer("steps", 40, {1, 1000})) {}

  [[nodiscard]] const deft::Scene& scene() const override { return *scene_; }

  void reset(deft::State& /*start*/, deft::Dynamics& /*dynamics*/, deft::Random& random) override {
    const std::vector<float> pose = deft::random_joint_positions(scene_->robot, random);
    goal_ = deft::link_poses(scene_->robot, pose)[tip_].position;
    miss_ = 0;
    clock_ = 0;
  }

  deft::Outcome advance(const deft::State& state, deft::Random& /*random*/) override {
    miss_ = (state.links[tip_].pose.position - goal_).norm();
    return ++clock_ < steps_ ? deft::Outcome::running : deft::Outcome::timed_out;
  }

  void observe(const deft::State& state, deft::Recorder& out) const override {
    out.put("joints", state.joint_positions);
    out.put("to_goal", deft::Vec3(goal_ - state.links[tip_].pose.position));
  }

  void reward(const deft::State& /*state*/, deft::Recorder& terms) const override {
    terms.put("closeness", -miss_);
  }

  [[nodiscard]] float score() const override { return -miss_; }

 private:
  std::shared_ptr<const deft::Scene> scene_;
  int tip_;
  int steps_;
  deft::Vec3 goal_ = deft::Vec3::Zero();
  float miss_ = 0;
  int clock_ = 0;
};

}  // namespace

DEFT_TASK(point_finger, PointFinger);
