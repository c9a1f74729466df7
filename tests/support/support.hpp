#pragma once

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deft/catalog.hpp>
#include <deft/scratch.hpp>
#include <deft/solid.hpp>
#include <deft/testing.hpp>
#include <functional>
#include <nlohmann/json.hpp>

namespace deft::test {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

inline Approx near(double value, double margin) { return Approx(value).epsilon(0).margin(margin); }

inline constexpr bool sanitized = DEFT_SANITIZED;

/// Fails the test if that takes two minutes.
void wait_until(const std::function<bool()>& done);

/// deft's plugins and the tests' own.
const Catalog& catalog();

/// A path under DEFT_TEST_DATA. Skips the test if that is not set.
Path data(const std::string& relative);

/// The message of the InputError that `action` must throw.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  FAIL("no InputError was thrown");
  return {};
}

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directory(path_); }
  Path operator/(const Path& name) const { return path_ / name; }
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Scratch scratch_{std::filesystem::temp_directory_path()};
  // The space and the accent put every test's paths through what users' paths have.
  Path path_ = scratch_.path() / "deft tést";
};

/// A program, started at once, with its output kept in files.
class Process {
 public:
  struct Result {
    int status = 0;
    std::string out, err;

    [[nodiscard]] Json json() const;
  };

  explicit Process(const std::vector<std::string>& arguments);
  void signal(int number) const;
  Result wait();

 private:
  TemporaryFolder folder_;
  int id_ = 0;
};

/// The command line with the tests' plugins on its path.
std::vector<std::string> deft_command(std::vector<std::string> arguments);
Process::Result run_deft(const std::vector<std::string>& arguments);

/// The same object as an exact convex mesh. It must be one box.
Object as_solid(const Object& box);
TriangleMesh box_mesh(const Vec3& size, const Pose& pose = {});

struct Simulation : testing::Simulation {
  Simulation(const std::string& backend, Scene description, const Options& options = {})
      : testing::Simulation(catalog(), std::move(description), backend, options) {}
};

}  // namespace deft::test

/// Runs the rest of the test case once for every physics plugin.
#define EVERY_BACKEND() GENERATE(from_range(::deft::test::catalog().names(::deft::Physics::kind)))
