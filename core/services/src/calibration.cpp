#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/physics.hpp>
#include <deft/services/calibration.hpp>
#include <deft/services/demo.hpp>
#include <deft/services/number_table.hpp>
#include <deft/services/reference.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

constexpr float sweep_amplitude = 0.3F;  // rad
constexpr float sweep_frequency = 0.2F;  // Hz
constexpr float least_travel = 0.05F;    // rad; a joint that moves less is not fitted.
constexpr float widest_factor = 5;       // On the damping, either way.
constexpr int candidates = 16;

using Series = Eigen::ArrayXf;

/// The robot alone, and its arm's actuators.
struct Rig {
  Rig(const Catalog& catalog, const std::string& name)
      : scene{.robot = workcell::robot_on_arm(catalog, name),
              .control_period = 1 / demo_rate,
              .substeps = 4} {
    for (int index = 0; const Actuator& servo : scene.robot.actuators) {
      for (const Hand& hand : scene.robot.hands) {
        const std::vector<int> above = joints_above(scene.robot, hand.palm);
        if (std::ranges::count(above, servo.joint) > 0) arm.push_back(index);
      }
      ++index;
    }
    if (arm.empty()) throw InputError(fmt::format("robot '{}' has no arm", name));
  }
  [[nodiscard]] const Actuator& servo(int column) const {
    return scene.robot.actuators[arm[column]];
  }
  [[nodiscard]] const Joint& joint(int column) const {
    return scene.robot.joints[servo(column).joint];
  }
  [[nodiscard]] int size() const { return static_cast<int>(arm.size()); }

  Scene scene;
  std::vector<int> arm;
};

/// A row per control step, and a column per arm joint. Each row's target acts after its position.
struct SweepLog {
  Matrix targets, positions;
};

SweepLog read_log(const Rig& rig, const Path& file) {
  constexpr double shortest = 2;  // s
  constexpr double longest = 1800;
  constexpr double widest_gap = 0.2;
  const NumberTable table(file);
  const std::vector<double> times = table.column("time_s");
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (times[row] <= times[row - 1] || times[row] > times[row - 1] + widest_gap)
      table.fail(row, "time_s must rise, by at most 0.2 s a line");
  }
  const double seconds = times.empty() ? 0 : times.back() - times.front();
  if (seconds < shortest || seconds > longest)
    throw InputError(
        fmt::format("{}: it lasts {:.1f} s, outside 2 to 1,800", file.string(), seconds));

  const auto steps = static_cast<int>(seconds * demo_rate);
  SweepLog log{Matrix(steps, rig.size()), Matrix(steps, rig.size())};
  for (int column = 0; column < rig.size(); ++column) {
    const Joint& joint = rig.joint(column);
    for (const auto& [ending, into] :
         {std::pair{"_target", &log.targets}, {"_position", &log.positions}}) {
      const std::vector<double> values = table.column(joint.name + ending);
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (values[row] < joint.lower - 0.1 || values[row] > joint.upper + 0.1)
          table.fail(row, fmt::format("{}{} is outside the joint's limits; give radians",
                                      joint.name, ending));
      }
      for (int step = 0; step < steps; ++step) {
        const double time = times.front() + step / static_cast<double>(demo_rate);
        const auto next = std::ranges::upper_bound(times, time) - times.begin();
        (*into)(step, column) = static_cast<float>(
            std::lerp(values[next - 1], values[next],
                      (time - times[next - 1]) / (times[next] - times[next - 1])));
      }
    }
  }
  return log;
}

/// The positions that the log's targets give with each row of factors on the damping.
std::vector<Matrix> replay(const Catalog& catalog, const Rig& rig, const SweepLog& log,
                           const Matrix& factors) {
  const Robot& robot = rig.scene.robot;
  const auto copies = static_cast<int>(factors.rows());
  const auto physics = catalog.make<Physics>("simd", {catalog, rig.scene, copies});
  State start(rig.scene);
  std::ranges::transform(robot.joints, start.joint_positions.begin(), &Joint::rest);
  for (int column = 0; column < rig.size(); ++column)
    start.joint_positions[rig.servo(column).joint] = log.positions(0, column);
  update_links(robot, start);
  Matrix targets(copies, robot.actuators.size());
  for (int copy = 0; copy < copies; ++copy) {
    Dynamics dynamics(rig.scene);
    for (int column = 0; column < rig.size(); ++column)
      dynamics.kd_scales[rig.arm[column]] = factors(copy, column);
    physics->reset(copy, start, dynamics);
    for (int index = 0; const Actuator& servo : robot.actuators)
      targets(copy, index++) = start.joint_positions[servo.joint];
  }

  std::vector<State> states(copies, start);
  std::vector<Matrix> positions(copies, log.positions);
  for (int step = 0; step + 1 < log.targets.rows(); ++step) {
    targets(Eigen::placeholders::all, rig.arm) = log.targets.row(step).replicate(copies, 1);
    for (int first = 0, size = physics->block_size(); first < copies; first += size) {
      const auto count = static_cast<std::size_t>(std::min(size, copies - first));
      physics->step(first / size, {&targets(first, 0), count * targets.cols()},
                    std::span(states).subspan(first, count));
    }
    for (int copy = 0; copy < copies; ++copy) {
      for (int column = 0; column < rig.size(); ++column)
        positions[copy](step + 1, column) = states[copy].joint_positions[rig.servo(column).joint];
    }
  }
  return positions;
}

/// The lag is the shift in time that best explains the difference; positive if the simulation is
/// late.
Json agreement(Series simulated, Series measured) {
  const float error = std::sqrt((simulated - measured).square().mean());
  simulated -= simulated.mean();
  measured -= measured.mean();
  const Eigen::Index inner = measured.size() - 2;
  const Series speed = (simulated.tail(inner) - simulated.head(inner)) * demo_rate / 2;
  return {{"correlation", (simulated * measured).sum() /
                              std::sqrt(simulated.square().sum() * measured.square().sum())},
          {"lag_ms",
           1000 * ((measured - simulated).segment(1, inner) * speed).sum() / speed.square().sum()},
          {"error_rad", error}};
}

/// The joints barely affect each other, so each searches its own range in the same replays.
Matrix fit_factors(const Catalog& catalog, const Rig& rig, const SweepLog& log) {
  constexpr int refinements = 3;
  Matrix best = Matrix::Ones(1, rig.size());
  float reach = std::log(widest_factor);
  for (int round = 0; round < refinements; ++round, reach /= candidates / 4.F) {
    const Matrix factors = Series::LinSpaced(candidates, -reach, reach).exp().matrix() * best;
    Matrix errors(candidates, rig.size());
    for (int copy = 0; const Matrix& positions : replay(catalog, rig, log, factors))
      errors.row(copy++) = (positions - log.positions).colwise().squaredNorm();
    for (int column = 0; column < rig.size(); ++column) {
      Eigen::Index copy = 0;
      errors.col(column).minCoeff(&copy);
      best(0, column) = factors(copy, column);
    }
  }
  return best;
}

}  // namespace

Json write_sweep(const Catalog& catalog, const std::string& robot, const Path& out) {
  check_output(out, {".csv"});
  const Rig rig(catalog, robot);
  const auto steps_each = static_cast<int>(std::lround(2 * demo_rate / sweep_frequency));
  std::string text = "time_s";
  for (int column = 0; column < rig.size(); ++column)
    text += "," + rig.joint(column).name + "_target";
  for (int step = 0; step <= steps_each * rig.size(); ++step) {
    const float time = static_cast<float>(step) / demo_rate;
    const float swing = sweep_amplitude * std::sin(2 * pi * sweep_frequency * time);
    text += fmt::format("\n{:.6f}", step / static_cast<double>(demo_rate));
    for (int column = 0; column < rig.size(); ++column)
      text += fmt::format(",{:.6f}",
                          rig.joint(column).rest + (step / steps_each == column ? swing : 0));
  }
  write_file(out, text + "\n");
  return {{"out", out.string()},
          {"seconds", static_cast<float>(steps_each * rig.size()) / demo_rate}};
}

Json calibrate_arm(const Catalog& catalog, const std::string& robot, const Path& log) {
  const Rig rig(catalog, robot);
  const SweepLog logged = read_log(rig, log);
  const auto travel = [](const auto& column) { return column.maxCoeff() - column.minCoeff(); };
  Matrix factors = Matrix::Ones(2, rig.size());
  factors.row(1) = fit_factors(catalog, rig, logged);
  const std::vector<Matrix> replays = replay(catalog, rig, logged, factors);
  Json joints = Json::object();
  Json damping = Json::object();
  for (int column = 0; column < rig.size(); ++column) {
    const std::string& name = rig.joint(column).name;
    if (travel(logged.targets.col(column)) < least_travel) continue;
    const float factor = factors(1, column);
    if (travel(logged.positions.col(column)) < least_travel / 2 ||
        std::max(factor, 1 / factor) > widest_factor) {
      throw InputError(fmt::format(
          "{}: no damping within a factor of {} explains {}; check its columns, and that the robot "
          "ran with a stiffness of {}",
          log.string(), widest_factor, name, rig.servo(column).kp));
    }
    damping[name] = std::round(100.0 * factor * rig.servo(column).kd) / 100;
    joints[name] = {{"damping", damping[name]},
                    {"factor", factor},
                    {"before", agreement(replays[0].col(column), logged.positions.col(column))},
                    {"after", agreement(replays[1].col(column), logged.positions.col(column))}};
  }
  if (joints.empty())
    throw InputError(fmt::format("{}: no joint's target moves {} rad", log.string(), least_travel));
  return {{"robot", robot}, {"joints", joints}, {"set", "damping=" + damping.dump()}};
}

}  // namespace deft
