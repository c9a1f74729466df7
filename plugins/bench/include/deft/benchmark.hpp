#pragma once

#include <deft/policy.hpp>
#include <deft/task.hpp>
#include <string>

namespace deft {

struct BenchmarkSettings {
  std::string physics = "simd";
  int environments = 64;
  double seconds = 2;  ///< Roughly, for the whole measurement.
  std::uint64_t seed = 0;
  const Policy* policy = nullptr;  ///< Without one, actions are random.
};

/// Control steps per second, at the scene's own time step.
struct BenchmarkResult {
  double physics_steps_per_s = 0;  ///< Counting only the time spent in the backend.
  double env_steps_per_s = 0;      ///< With actions, sensors, rewards, observations and resets.
  double contacts_per_step = 0;
};

BenchmarkResult benchmark(const Task& task, const BenchmarkSettings& settings);

/// The same on every backend, or on `only`, with the task's shipped policy if that fits. The
/// leading figures, with the speed over MuJoCo's, are those of `only`, or else of
/// `settings.physics`, or else of Bullet if that cannot run the scene.
Json compare_backends(const Task& task, BenchmarkSettings settings, const std::string& only = "",
                      const Progress& progress = {});

}  // namespace deft
