// A user's program, built with AddressSanitizer: it steps Bullet through the public interface, then
// uses a task and catches its exception after the catalog that loaded them is gone.
#include <cstdio>
#include <deft/physics.hpp>
#include <deft/task.hpp>
#include <exception>

namespace {

bool use_plugins() {
  std::shared_ptr<deft::Env> env;
  std::shared_ptr<deft::Physics> physics;
  std::exception_ptr failure;
  {
    const deft::Catalog catalog;
    env = catalog.make<deft::Env>("die_reorientation", {catalog});
    physics = catalog.make<deft::Physics>("bullet", {catalog, env->scene()});
    try {
      deft::Scene crowded = env->scene();
      crowded.objects.push_back(crowded.objects.front());
      std::ignore = catalog.make<deft::Physics>("simd", {catalog, crowded});
    } catch (const deft::UnsupportedScene&) {
      failure = std::current_exception();
    }
  }
  deft::State state;
  deft::Dynamics dynamics;
  deft::Random random;
  deft::start_episode(*env, state, dynamics, random);
  physics->reset(0, state, dynamics);
  const std::vector<float> targets(env->action_size());
  bool touched = false;
  for (int step = 0; step < 30; ++step) {
    physics->step(0, targets, {&state, 1});
    env->advance(state, random);
    touched = touched || state.force_on(deft::Part::of_object(0)).z() > 0;
  }
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const deft::UnsupportedScene& error) {
    std::puts(error.what());
    return touched;
  }
  return false;
}

}  // namespace

int main() {
  try {
    return use_plugins() ? 0 : 1;
  } catch (...) {
    return 2;
  }
}
