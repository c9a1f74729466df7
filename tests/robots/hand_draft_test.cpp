#include <deft/checks.hpp>

#include "urdf_text.hpp"

namespace deft::test {
namespace {

std::string bar_tag(float length) {
  return box_tag({length - 0.006F, 0.014F, 0.012F}, {length / 2, 0, 0});
}

/// A hand in the xy plane that points along x and closes towards z.
struct FlatHand {
  std::vector<std::pair<float, float>> fingers{{-0.02F, 0.04F},
                                               {0.02F, 0.04F}};  ///< y, and a phalanx's length.
  float thumb_y = 0;
  std::array<float, 2> zeros{};  ///< How far each joint of a finger is bent at its zero, rad.
  std::string name = "hand";

  [[nodiscard]] std::string urdf() const {
    std::vector<UrdfLink> links{
        {"t1", "base", bar_tag(0.04F), {0.015F, thumb_y, 0.015F}, Vec3::UnitY(), 0, 1.2F, -1.8F},
        {"t2", "t1", bar_tag(0.03F), {0.04F, 0, 0}, Vec3::UnitY()}};
    for (const auto& [y, length] : fingers) {
      std::string parent = "base";
      for (const float zero : zeros) {
        const Vec3 at = parent == "base" ? Vec3(0.085F, y, 0) : Vec3(length, 0, 0);
        links.push_back({fmt::format("f{}", links.size()), parent, bar_tag(length), at,
                         -Vec3::UnitY(), -0.2F - zero, 1.5F - zero, -zero});
        parent = links.back().name;
      }
    }
    return urdf_of(box_tag({0.08F, 0.09F, 0.02F}, {0.04F, 0, 0}), links, name);
  }
};

Json report_on(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "robot.urdf", text);
  return check_robot(catalog(), folder / "robot.urdf");
}

}  // namespace

TEST_CASE("a hand's side comes from its thumb, its name or its little finger, or is either") {
  const std::vector<std::pair<float, float>> little_at_minus_y{
      {-0.033F, 0.03F}, {-0.011F, 0.04F}, {0.011F, 0.042F}, {0.033F, 0.04F}};
  CHECK(report_on(FlatHand{.thumb_y = 0.035F}.urdf()).at("left") == true);
  CHECK(report_on(FlatHand{.thumb_y = -0.035F}.urdf()).at("left") == false);
  CHECK(report_on(FlatHand{.name = "Tripod_Left"}.urdf()).at("left") == true);
  const Json four = report_on(FlatHand{.fingers = little_at_minus_y}.urdf());
  CHECK(four.at("left") == true);
  CHECK(four.at("pads") == Json{"t2", "f9", "f7", "f5", "f3"});
  const Json symmetric = report_on(FlatHand{}.urdf());
  CHECK(symmetric.at("left").is_null());
  CHECK(symmetric.at("fingers") == Json{"thumb", "index", "middle"});
  CHECK(check_robot(catalog(), "fr3_sharpa_left").at("left") == true);
}

TEST_CASE("a hand is drafted alike wherever its fingers have their zeros") {
  Random random(GENERATE(1, 2, 3, 4));
  const DescribedRobot straight = from_urdf(FlatHand{.thumb_y = -0.03F}.urdf());
  const DescribedRobot bent = from_urdf(FlatHand{
      .thumb_y = -0.03F,
      .zeros = {random.uniform(0.2F, 1.4F),
                random.uniform(0.2F, 1.4F)}}.urdf());
  const Pose& wrist = straight.hands.at(0).wrist;
  CHECK(wrist.orientation.angularDistance(Quat::Identity()) < 0.05F);
  CHECK(bent.hands.at(0).wrist.orientation.angularDistance(wrist.orientation) < 0.005F);
  CHECK((bent.hands[0].wrist.position - wrist.position).norm() < 5e-4F);
  CHECK(bent.description.at("fingers") == straight.description.at("fingers"));
  CHECK(bent.actuators[0].kp == near(straight.actuators[0].kp, 1e-3));
}

TEST_CASE("a linkage gripper's fingers are its pads, not its struts or its gear") {
  const bool mimics = GENERATE(true, false);
  const float strut_aside = GENERATE(-0.014F, 0.014F);
  const auto mimic = [&](int ratio) {
    return mimics ? fmt::format(R"(<mimic joint="gear" multiplier="{}"/>)", ratio) : "";
  };
  std::vector<UrdfLink> links;
  if (mimics)
    links.push_back({"gear",
                     "base",
                     box_tag(Vec3::Constant(0.006F), Vec3::Zero()),
                     {0.02F, 0, 0},
                     Vec3::UnitY(),
                     0,
                     0.6F});
  for (const float side : {1.F, -1.F}) {
    const std::string name = side > 0 ? "upper_" : "lower_";
    const Vec3 axis(0, side, 0);
    links.insert(links.end(), {{name + "bar",
                                "base",
                                bar_tag(0.055F),
                                {0.03F, 0, 0.025F * side},
                                axis,
                                0,
                                0.6F,
                                -0.5F * side,
                                "revolute",
                                mimic(1)},
                               {name + "pad",
                                name + "bar",
                                bar_tag(0.035F),
                                {0.055F, 0, 0},
                                axis,
                                -0.6F,
                                0,
                                0.5F * side,
                                "revolute",
                                mimic(-1)},
                               {name + "a_strut",
                                "base",
                                bar_tag(0.055F),
                                {0.03F, 0, (0.025F + strut_aside) * side},
                                axis,
                                0,
                                0.6F,
                                -0.5F * side,
                                "revolute",
                                mimic(1)}});
  }
  const Json report = report_on(urdf_of(box_tag({0.05F, 0.04F, 0.09F}, Vec3::Zero()), links));
  CHECK(report.at("pads") == Json{"lower_pad", "upper_pad"});
  CHECK(report.at("left").is_null());
}

TEST_CASE("a claw points along its axis, and its thumb is the finger that does not swivel") {
  std::vector<UrdfLink> links;
  for (const float y : {-0.025F, 0.F, 0.025F}) {
    const std::string name = fmt::format("finger{}", links.size());
    const bool swivels = y != 0;
    if (swivels) links.push_back({name + "_swivel", "base", "", {0, y, 0.01F}, {0, 0, y}, 0, 3});
    links.push_back({name,
                     swivels ? name + "_swivel" : "base",
                     bar_tag(0.08F),
                     {0.04F, 0, swivels ? 0.03F : 0.04F},
                     -Vec3::UnitY(),
                     0,
                     2.4F});
  }
  const DescribedRobot claw =
      from_urdf(urdf_of(box_tag({0.08F, 0.08F, 0.04F}, Vec3::Zero()), links));
  CHECK(claw.description.at("fingers").at(0) == "finger2");
  CHECK(claw.description.at("left").is_null());
  CHECK((claw.hands.at(0).wrist.orientation * Vec3::UnitX()).z() == near(1, 1e-4));
}

TEST_CASE("an arm's gains come from what it carries, so that it follows a step") {
  const float mass = GENERATE(1.F, 6.F);
  const std::string content =
      bar_tag(0.3F) +
      fmt::format(R"(<inertial><origin xyz="0.15 0 0"/><mass value="{}"/></inertial>)", mass);
  std::vector<UrdfLink> links;
  for (const char* name : {"shoulder", "elbow", "wrist"}) {
    links.push_back({name,
                     links.empty() ? "base" : links.back().name,
                     content,
                     {links.empty() ? 0 : 0.3F, 0, 0},
                     Vec3::UnitZ(),
                     -2,
                     2});
  }
  const DescribedRobot arm = from_urdf(urdf_of("", links));
  // A rod of 0.9 m about its end, with 2 kg there, swinging at 4 Hz.
  const double expected = square(8 * pi) * (mass + 2) * 0.81;
  CHECK(report_on(urdf_of("", links)).at("gains").at("shoulder").at("kp").get<double>() ==
        Approx(expected).epsilon(0.05));
  Simulation step(EVERY_BACKEND(), {.robot = arm});
  step.start();
  step.targets = {0.01F, 0, 0};
  step.run(0.3);
  CHECK(step.state.joint_positions[0] == near(0.01, 5e-4));
}

}  // namespace deft::test
