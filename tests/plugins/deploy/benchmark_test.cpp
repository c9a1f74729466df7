#include <deft/benchmark.hpp>
#include <deft/physics.hpp>

#include "support/support.hpp"

namespace deft::test {

TEST_CASE("bench names the backend whose figures it gives") {
  const Json result =
      compare_backends(Task::from_recipe(catalog(), "slider", "fast", {"objects=2"}),
                       {.environments = 2, .seconds = 1e-3});
  CHECK(result.at("physics") == "bullet");
  CHECK(result.at("actions") == "random");
  CHECK(result.at("physics_steps_per_s").get<double>() > 0);
}

TEST_CASE("bench plays the shipped policy, and compares with MuJoCo") {
  const Json result =
      run_deft({"bench", "pick_up", "--envs", "8", "--seconds", "0.001", "--json"}).json();
  CHECK(result.at("actions") == "policy");
  if (!catalog().has(Physics::kind, "mujoco")) return;
  const auto rate = [&](const char* physics) {
    return result.at("backends").at(physics).at("physics_steps_per_s").get<double>();
  };
  CHECK(result.at("physics_speedup_over_mujoco").get<double>() ==
        Approx(rate("simd") / rate("mujoco")));
}

}  // namespace deft::test
