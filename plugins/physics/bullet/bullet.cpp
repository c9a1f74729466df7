#include <deft/physics.hpp>
#include <deft/plugin.hpp>

#include "world.hpp"

namespace deft::bullet {
namespace {

class Bullet final : public Physics {
 public:
  explicit Bullet(const Context& context)
      : scene_(context.scene),
        mechanism_(scene_),
        geometry_(scene_, mechanism_),
        iterations_(context.options.integer("iterations", 20, {1, 1000})),
        worlds_(context.copies) {}

  void reset(int copy, const State& start, const Dynamics& dynamics) override {
    if (!worlds_[copy])
      worlds_[copy] = std::make_unique<World>(scene_, mechanism_, geometry_, iterations_);
    worlds_[copy]->reset(start, dynamics);
  }

  void step(int block, std::span<const float> targets, std::span<State> states) override {
    worlds_[block]->step(targets, states[0]);
  }

 private:
  const Scene& scene_;
  Mechanism mechanism_;
  Geometry geometry_;
  int iterations_;
  std::vector<std::unique_ptr<World>> worlds_;
};

}  // namespace
}  // namespace deft::bullet

DEFT_PHYSICS(bullet, deft::bullet::Bullet);
