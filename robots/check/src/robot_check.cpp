#include <fmt/format.h>

#include <deft/checks.hpp>
#include <deft/kinematics.hpp>
#include <deft/playback.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/testing.hpp>
#include <ranges>

namespace deft {
namespace {

/// The largest joint speed after two seconds of holding the pose nearest zero.
float residual_speed(const Catalog& catalog, const std::string& backend, const Scene& scene) {
  testing::Simulation held(catalog, scene, backend);
  State& state = held.state;
  for (const auto [index, servo] : std::views::enumerate(scene.robot.actuators))
    held.targets[index] = state.joint_positions[servo.joint] =
        std::clamp(0.F, servo.lower, servo.upper);
  held.start();
  held.run(2);
  const Eigen::Map<Eigen::VectorXf> speeds(state.joint_velocities.data(),
                                           std::ssize(state.joint_velocities));
  return speeds.size() == 0 ? 0 : speeds.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

/// The robot palm up, closing its hand from open to nearly its limits.
void draw_robot(const Catalog& catalog, Scene scene, const Path& file) {
  Robot& robot = scene.robot;
  if (robot.hands.size() == 1 && joints_above(robot, robot.hands[0].palm).size() < 3) {
    const Hand& hand = robot.hands.front();
    robot.place((link_poses(robot, std::vector<float>(robot.joints.size()))[hand.palm] * hand.wrist)
                    .inverse());
  }
  Recording recording;
  Eigen::AlignedBox3f bounds;
  for (const int percent : {0, 30, 60, 90, 120, 150}) {
    State& state = recording.states.emplace_back(scene);
    for (const Actuator& servo : robot.actuators) {
      const float open = std::clamp(0.F, servo.lower, servo.upper);
      const float middle = std::isfinite(servo.from_unit(0)) ? servo.from_unit(0) : open;
      state.joint_positions[servo.joint] =
          std::lerp(open, middle, static_cast<float>(percent) / 100);
    }
    update_links(robot, state);
    for (const BodyState& link : state.links) bounds.extend(link.pose.position);
    recording.captions.push_back(fmt::format("{}% of the way to mid-range", percent));
  }
  const float size = bounds.sizes().norm() + 0.05F;
  scene.view = {bounds.center() + size * Vec3(-0.2F, -0.9F, 1.2F), bounds.center(), radians(30)};
  film(catalog, scene, recording, {.out = file, .width = 480});
}

/// Null for a hand that is neither, and for a robot with no hand or with two.
Json is_left(const Robot& robot, const DescribedRobot* described) {
  if (robot.hands.size() != 1) return nullptr;
  return described != nullptr ? described->description.at("left") : Json(robot.hands[0].left);
}

Json describe_gains(const Robot& robot) {
  Json gains = Json::object();
  for (const Actuator& servo : robot.actuators) {
    gains[robot.joints[servo.joint].name] = {
        {"kp", servo.kp}, {"kd", servo.kd}, {"effort", servo.effort}};
  }
  return gains;
}

Json fit_of(const DescribedRobot& robot) {
  const auto millimetres = [](float length) { return std::round(1e5 * length) / 100; };
  Json links = Json::object();
  float worst = 0;
  for (const auto& [link, gripping_side, anywhere] : robot.shape_errors) {
    links[robot.links[link].name] = {{"shapes", robot.links[link].shapes.size()},
                                     {"gripping_error_mm", millimetres(gripping_side)},
                                     {"error_mm", millimetres(anywhere)}};
    worst = std::max(worst, gripping_side);
  }
  return {{"fit_error_mm", millimetres(worst)}, {"fit", links}};
}

/// The edited description in `out`, if a URDF has one there; else the name itself.
std::string name_to_check(const std::string& name, const Path& out) {
  if (out.empty() || !names_robot_file(name) || is_description(name)) return name;
  const Path description = description_in(out, name);
  return is_edited(description) ? std::filesystem::absolute(description).string() : name;
}

}  // namespace

Json check_robot(const Catalog& catalog, const std::string& name, const Path& out) {
  const std::shared_ptr<const Robot> made = catalog.make<Robot>(name_to_check(name, out));
  const auto* described =
      names_robot_file(name) ? static_cast<const DescribedRobot*>(made.get()) : nullptr;
  const Scene scene{.robot = *made};
  const Robot& robot = scene.robot;
  robot.validate();
  std::vector<std::string> pads;
  for (const Finger& finger : robot.fingers()) pads.push_back(robot.links[finger.pad].name);
  Json result = {{"robot", name},
                 {"joints", robot.joints.size()},
                 {"actuators", robot.actuators.size()},
                 {"couplings", robot.couplings.size()},
                 {"links", robot.links.size()},
                 {"mass_kg", robot.mass()},
                 {"fingers", names_of(robot.fingers())},
                 {"pads", pads},
                 {"left", is_left(robot, described)},
                 {"self_collision_pairs", robot.self_collisions.size()}};
  for (const Joint& joint : robot.joints) result["limits"][joint.name] = {joint.lower, joint.upper};
  result["gains"] = describe_gains(robot);
  Path description;
  if (described != nullptr) {
    result.update(fit_of(*described));
    result["repairs"] = described->repairs;
    if (is_description(described->source)) description = described->source;
  }

  std::vector<std::string> problems;
  for (const std::string& backend : catalog.names(Physics::kind)) {
    constexpr float still = 0.05F;  // rad/s
    if (const float speed = residual_speed(catalog, backend, scene); !(speed < still)) {
      problems.push_back(fmt::format(
          "{}: a joint still moves at {:.3g} rad/s after two seconds at rest", backend, speed));
    }
  }
  if (!out.empty()) {
    make_folder(out);
    if (described != nullptr && description.empty()) {
      description = description_in(out, name);
      write_draft(*described, description);
    }
    std::string stem = description.empty() ? name : description.stem().string();
    if (!stem.ends_with(".deft")) stem += ".deft";
    const Path picture = (out / (stem + ".png")).lexically_normal();
    draw_robot(catalog, scene, picture);
    result["picture"] = picture.string();
  }
  if (!description.empty()) result["description"] = description.string();
  result.update({{"problems", problems}, {"passed", problems.empty()}});
  return result;
}

}  // namespace deft
