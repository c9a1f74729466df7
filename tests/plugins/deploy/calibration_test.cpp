#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deft/kinematics.hpp>
#include <deft/services/calibration.hpp>
#include <deft/services/number_table.hpp>
#include <deft/task.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

constexpr int ticks_per_second = 900;
constexpr int ticks_per_target = ticks_per_second / 30;
constexpr std::array true_dampings{145., 81., 165.};

/// A row for each target, and a column for each joint.
Matrix read_sweep(const Path& file, const Robot& robot, int joints) {
  const NumberTable table(file);
  Matrix targets(table.column("time_s").size(), joints);
  for (int joint = 0; joint < joints; ++joint)
    std::ranges::copy(table.column(robot.joints[joint].name + "_target"),
                      targets.col(joint).begin());
  return targets;
}

/// The whole arm, in steps so short that they add no lag, replays the sweep of its first three
/// joints. A row for each tick has the targets that are held from then on, and the positions.
const Matrix& true_motion() {
  static const Matrix motion = [] {
    const TemporaryFolder folder;
    write_sweep(catalog(), "fr3_sharpa", folder / "sweep.csv");
    Simulation arm("simd", {.robot = *catalog().make<Robot>("fr3_sharpa"),
                            .control_period = 1.F / ticks_per_second,
                            .substeps = 1});
    const Robot& robot = arm.scene.robot;
    const Matrix targets = read_sweep(folder / "sweep.csv", robot, 7);
    std::ranges::transform(robot.joints, arm.state.joint_positions.begin(), &Joint::rest);
    for (std::size_t joint = 0; joint < true_dampings.size(); ++joint)
      arm.dynamics.kd_scales[joint] =
          static_cast<float>(true_dampings[joint]) / robot.actuators[joint].kd;
    arm.start();
    Matrix rows(30 * ticks_per_second, 14);
    for (int tick = 0; tick < rows.rows(); ++tick) {
      std::ranges::copy(targets.row(tick / ticks_per_target), arm.targets.begin());
      std::copy_n(arm.targets.begin(), 7, &rows(tick, 0));
      std::copy_n(arm.state.joint_positions.begin(), 7, &rows(tick, 7));
      arm.step();
    }
    return rows;
  }();
  return motion;
}

struct Logger {
  int stride = ticks_per_target;
  int first = 0;
  double clock = 0;  ///< What it reads as the sweep begins, s.
  float noise = 1e-4F;
};

std::string log_of(const Logger& logger) {
  std::string log = "time_s";
  for (const char* ending : {"target", "position"}) {
    for (int joint = 1; joint <= 7; ++joint) log += fmt::format(",fr3_joint{}_{}", joint, ending);
  }
  Random random;
  for (int tick = logger.first; tick < true_motion().rows(); tick += logger.stride) {
    log += fmt::format("\n{:.6f}", logger.clock + static_cast<double>(tick) / ticks_per_second);
    for (int column = 0; column < 14; ++column) {
      log += fmt::format(",{:.6f}", true_motion()(tick, column) +
                                        (column < 7 ? 0 : logger.noise * random.normal()));
    }
  }
  return log + "\n";
}

Json calibrate(const std::string& log) {
  const TemporaryFolder folder;
  write_file(folder / "log.csv", log);
  return calibrate_arm(catalog(), "fr3_sharpa", folder / "log.csv");
}

/// A shoulder, three joints that pitch, and two more. At zero it lies flat, 0.2 m over its base.
Path write_flat_arm(const TemporaryFolder& folder) {
  std::string urdf = R"(<robot name="flat"><link name="link0"/>)";
  const std::array axes{"0 0 1", "0 1 0", "0 1 0", "0 1 0", "0 0 1", "1 0 0"};
  const std::array offsets{"0 0 0.1", "0 0 0.1", "0.4 0 0", "0.4 0 0", "0.1 0 0", "0.1 0 0"};
  for (std::size_t link = 1; link <= axes.size(); ++link) {
    urdf += fmt::format(
        R"(<link name="link{0}"><inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><geometry><sphere radius="0.04"/></geometry></collision></link>
        <joint name="joint{0}" type="revolute"><parent link="link{1}"/><child link="link{0}"/><origin xyz="{2}"/>
        <axis xyz="{3}"/><limit lower="-3.1" upper="3.1" effort="100" velocity="3"/></joint>)",
        link, link - 1, offsets[link - 1], axes[link - 1]);
  }
  write_file(folder / "flat.urdf", urdf + "</robot>");
  return folder / "flat.urdf";
}

}  // namespace

TEST_CASE("calibration finds the true damping, whenever and however often the motion was logged") {
  const Logger logger =
      GENERATE(Logger{}, Logger{.stride = 1}, Logger{.first = 27},
               Logger{.stride = 1, .first = 27, .clock = -0.03}, Logger{.stride = 180},
               Logger{.stride = 180, .first = 12}, Logger{.stride = 9, .first = 4, .clock = 1.7e9},
               Logger{.stride = 18}, Logger{.clock = 1234.567},
               Logger{.first = 27, .clock = -0.03, .noise = 0});
  CAPTURE(logger.stride, logger.first, logger.clock);
  const Json joints = calibrate(log_of(logger)).at("joints");
  REQUIRE(joints.size() == true_dampings.size());
  for (int index = 0; const Json& joint : joints) {
    CHECK(joint.at("damping").get<double>() == Approx(true_dampings[index++]).epsilon(0.04));
    CHECK(joint.at("after").at("correlation").get<double>() > 0.996);
    CHECK(std::abs(joint.at("after").at("lag_ms").get<double>()) < 2);
  }
}

TEST_CASE("a noisy log that hides when its targets were sent gives no wrong damping") {
  const Logger logger{.first = 27, .clock = -0.03, .noise = GENERATE(1e-5F, 1e-4F, 2e-4F)};
  CAPTURE(logger.noise);
  try {
    CHECK(calibrate(log_of(logger)).at("joints").front().at("damping").get<double>() ==
          Approx(true_dampings[0]).epsilon(0.05));
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), ContainsSubstring("does not show when the targets were sent"));
  }
}

TEST_CASE(
    "a calibration reports the lag, applies to a task, and reads a log however it was saved") {
  const TemporaryFolder folder;
  const std::string log = log_of({});
  write_file(folder / "log.csv", log);
  const Json result = run_deft({"calibrate", folder / "log.csv", "--json"}).json();
  // A servo trails a slow sine by kd / kp. The sweep's still parts do not count.
  CHECK(result.at("joints").at("fr3_joint2").at("before").at("lag_ms").get<double>() ==
        near(1000. * (135 - 81) / 1600, 3));
  const Task task = Task::from_recipe(catalog(), "in_hand_translation", "fast", {result.at("set")});
  CHECK(task.prototype().scene().robot.actuators[1].kd == near(81, 3));

  for (const auto& [start, comma, point, ending] :
       {std::array{"\xEF\xBB\xBFsep=;\r\n", "; ", ",", "\r\n"},
        {"# Arm 2, cold\n", "\t", ".", "\n"},
        {"Arm 2,,\r\r", ",", ".", "\r"}}) {
    std::string saved = start;
    for (const char letter : log + "\n") {
      saved += letter == ','    ? comma
               : letter == '.'  ? point
               : letter == '\n' ? ending
                                : std::string(1, letter);
    }
    CHECK(calibrate(saved) == result);
  }
}

TEST_CASE("a bad log is refused with its line and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"time_s,a\n0,1\n0.1\n", "line 3: 1 cells under 2 headings"},
      {"time_s\n0\n\nsoon\n", "line 4: time_s is 'soon'"},
      {"Time_s\n0\n#REF!\n", "line 3: time_s is '#REF!'"},
      {"time_s\n0\n0\n", "line 3: time_s must rise"},
      {"time_s\n0\n0.1\n", "it lasts 0.1 s"},
      {"", "needs one column 'time_s'"},
  }));
  CHECK_THAT(refusal([&] { calibrate(text); }),
             ContainsSubstring("log.csv") && ContainsSubstring(cause));
}

TEST_CASE("a sweep replaces an earlier sweep, but no log and no one else's targets") {
  const TemporaryFolder folder;
  const Path file = folder / "sweep.csv";
  write_sweep(catalog(), "fr3_sharpa_left", file);
  REQUIRE(run_deft({"calibrate", "--sweep", file}).status == 0);
  for (const std::string& other : {log_of({}), std::string("time_s,fr3_joint1_target\n0,0\n")}) {
    write_file(file, other);
    const Process::Result result = run_deft({"calibrate", "--sweep", file});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring("did not write it"));
    CHECK(read_file(file) == other);
  }
}

TEST_CASE("a sweep keeps to the FR3's acceleration") {
  const TemporaryFolder folder;
  write_sweep(catalog(), "fr3_sharpa", folder / "sweep.csv");
  const Matrix targets = read_sweep(folder / "sweep.csv", *catalog().make<Robot>("fr3"), 7);
  const Eigen::Index rows = targets.rows() - 2;
  const Matrix change =
      targets.topRows(rows) - 2 * targets.middleRows(1, rows) + targets.bottomRows(rows);
  CHECK(change.cwiseAbs().maxCoeff() * square(30) < 10);
  CHECK((targets.colwise().maxCoeff() - targets.row(0)).minCoeff() == near(0.3, 1e-3));
}

TEST_CASE("a robot's description is known by its extension in any case") {
  const TemporaryFolder folder;
  write_json(folder / "ARM.JSON", {{"urdf", write_flat_arm(folder).filename().string()}});
  CHECK(catalog().make<Robot>((folder / "ARM.JSON").string())->joints.size() == 6);
}

TEST_CASE("a sweep through the table, the robot or a limit is refused, with a pose that is safe") {
  const TemporaryFolder folder;
  const Path arm = write_flat_arm(folder);
  const Path file = folder / "sweep.csv";
  const Process::Result refused =
      run_deft({"calibrate", "--robot", arm, "--sweep", file, "--about=0,0,0,0,0,0"});
  REQUIRE(refused.status == 2);
  CHECK_THAT(refused.err, ContainsSubstring("the table"));
  CHECK(!std::filesystem::exists(file));

  const std::size_t advice = refused.err.rfind("--about=");
  REQUIRE(advice != std::string::npos);
  const std::string about = refused.err.substr(advice, refused.err.size() - advice - 1);
  REQUIRE(run_deft({"calibrate", "--robot", arm, "--sweep", file, about}).status == 0);
  const Robot robot = *catalog().make<Robot>(arm.string());
  const Matrix targets = read_sweep(file, robot, 6);
  float lowest = unlimited;
  for (const auto row : targets.rowwise()) {
    const std::vector<Pose> poses = link_poses(robot, Eigen::RowVectorXf(row));
    for (const Pose& pose : std::span(poses).last(5)) lowest = std::min(lowest, pose.position.z());
  }
  CHECK(lowest > 0.04F);

  const auto cause = [&](const std::vector<float>& pose) {
    return refusal([&] { write_sweep(catalog(), "fr3_sharpa", file, pose); });
  };
  CHECK_THAT(cause({0, -0.2F, 0, -2.9F, 0, 2.4F, 0}), ContainsSubstring("'fr3_joint4'"));
  CHECK_THAT(cause({0, -1.2F, 0, -2.6F, 0, 1, 0}), ContainsSubstring("'fr3_link1' would hit"));
}

}  // namespace deft::test
