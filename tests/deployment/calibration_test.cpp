#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/services/calibration.hpp>
#include <deft/task.hpp>
#include <sstream>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// Bullet's arm, with 40% less damping on its first three joints, replays the first 40 s of a
/// sweep.
std::string logged_sweep(const Path& sweep) {
  Simulation arm(
      "bullet",
      {.robot = *catalog().make<Robot>("fr3_sharpa"), .control_period = 1.F / 30, .substeps = 4});
  std::ranges::transform(arm.scene.robot.joints, arm.state.joint_positions.begin(), &Joint::rest);
  std::fill_n(arm.dynamics.kd_scales.begin(), 3, 0.6F);
  arm.start();
  std::istringstream lines(read_file(sweep));
  std::string log;
  std::getline(lines, log);
  for (int joint = 1; joint <= 7; ++joint) log += fmt::format(",fr3_joint{}_position", joint);
  Random random;
  std::string line;
  for (int step = 0; step < 1200 && std::getline(lines, line); ++step) {
    log += "\n" + line;
    const Json cells = Json::parse("[" + line + "]");
    for (int joint = 0; joint < 7; ++joint) {
      log += fmt::format(",{:.5f}", arm.state.joint_positions[joint] + 2e-4F * random.normal());
      arm.targets[joint] = cells[joint + 1];
    }
    arm.step();
  }
  return log + "\n";
}

}  // namespace

TEST_CASE("calibration recovers the damping from a logged sweep, however the file was saved") {
  const TemporaryFolder folder;
  REQUIRE(run_deft({"calibrate", "--sweep", folder / "sweep.csv"}).status == 0);
  const std::string log = logged_sweep(folder / "sweep.csv");
  write_file(folder / "log.csv", log);
  const Json result = run_deft({"calibrate", folder / "log.csv", "--json"}).json();
  REQUIRE(result["joints"].size() == 4);
  for (int index = 0; const Json& joint : result["joints"]) {
    CHECK(joint["factor"].get<double>() == near(index++ < 3 ? 0.6 : 1, 0.02));
    CHECK(joint["after"]["correlation"] > 0.996);
    CHECK(std::abs(joint["after"]["lag_ms"].get<double>()) < 2);
  }
  // A servo trails a slow sine by kd / kp. The sweep's still parts do not count.
  CHECK(result["joints"]["fr3_joint1"]["before"]["lag_ms"].get<double>() ==
        near(1000 * 0.4 * 145 / 1600, 3));
  const Task task = Task::from_recipe(catalog(), "in_hand_translation", "fast", {result["set"]});
  CHECK(task.prototype().scene().robot.actuators[0].kd == near(0.6 * 145, 3));

  std::string spreadsheet = "\xEF\xBB\xBF";
  for (const char letter : log)
    spreadsheet += letter == ','    ? "; "
                   : letter == '.'  ? ","
                   : letter == '\n' ? "\r\n"
                                    : std::string(1, letter);
  write_file(folder / "log.csv", spreadsheet + "\r\n");
  CHECK(calibrate_arm(catalog(), "fr3_sharpa", folder / "log.csv") == result);
}

TEST_CASE("a bad log is refused with its line and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"time_s,a\n0,1\n0.1\n", "line 3: 1 cells under 2 headings"},
      {"time_s\n0\n\nsoon\n", "line 4: time_s is 'soon'"},
      {"time_s\n0\n0\n", "line 3: time_s must rise"},
      {"time_s\n0\n0.1\n", "it lasts 0.1 s"},
      {"", "needs one column 'time_s'"},
  }));
  const TemporaryFolder folder;
  write_file(folder / "log.csv", text);
  CHECK_THAT(refusal([&] { calibrate_arm(catalog(), "fr3_sharpa", folder / "log.csv"); }),
             ContainsSubstring("log.csv") && ContainsSubstring(cause));
}

}  // namespace deft::test
