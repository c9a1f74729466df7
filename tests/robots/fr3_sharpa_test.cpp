#include <fmt/format.h>

#include <boost/property_tree/xml_parser.hpp>
#include <deft/kinematics.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

using Xml = boost::property_tree::ptree;

Eigen::Vector3d triple(const Xml& element, const std::string& path) {
  Eigen::Vector3d values;
  std::istringstream(element.get(path, "0 0 0")) >> values.x() >> values.y() >> values.z();
  return values;
}

/// A maker's URDF, read without deft's code. Its names are ours with a prefix.
class MakersUrdf {
 public:
  MakersUrdf(const Path& file, std::string prefix) : prefix_(std::move(prefix)) {
    boost::property_tree::read_xml(file.string(), document_);
  }

  [[nodiscard]] const Xml* find(const std::string& tag, const std::string& path,
                                const std::string& name) const {
    for (const auto& [key, element] : document_.get_child("robot")) {
      if (key == tag && element.get(path, "") == prefix_ + name) return &element;
    }
    return nullptr;
  }

  /// In the frame of the file's root.
  [[nodiscard]] Eigen::Isometry3d pose(const std::string& link, const Robot& robot,
                                       const std::vector<float>& angles) const {
    const Xml* joint = find("joint", "child.<xmlattr>.link", link);
    if (joint == nullptr) return Eigen::Isometry3d::Identity();
    const auto ours = [&](const char* path) {
      return joint->get<std::string>(path).substr(prefix_.size());
    };
    Eigen::Isometry3d frame = pose(ours("parent.<xmlattr>.link"), robot, angles);
    frame.translate(triple(*joint, "origin.<xmlattr>.xyz"));
    for (const int axis : {2, 1, 0})
      frame.rotate(Eigen::AngleAxisd(triple(*joint, "origin.<xmlattr>.rpy")[axis],
                                     Eigen::Vector3d::Unit(axis)));
    if (joint->get<std::string>("<xmlattr>.type") == "revolute")
      frame.rotate(Eigen::AngleAxisd(angles[robot.joint(ours("<xmlattr>.name"))],
                                     triple(*joint, "axis.<xmlattr>.xyz")));
    return frame;
  }

 private:
  std::string prefix_;
  Xml document_;
};

void check_inertia(const Inertia& ours, const Xml& link) {
  CHECK(ours.mass == Approx(link.get<double>("inertial.mass.<xmlattr>.value")).epsilon(1e-5));
  CHECK((ours.center.cast<double>() - triple(link, "inertial.origin.<xmlattr>.xyz")).norm() < 1e-6);
  for (int row = 0; row < 3; ++row) {
    for (int column = row; column < 3; ++column) {
      const std::string key =
          fmt::format("inertial.inertia.<xmlattr>.i{}{}", "xyz"[row], "xyz"[column]);
      CHECK(ours.tensor(row, column) == near(link.get<double>(key), 1e-4 * ours.tensor.norm()));
    }
  }
}

}  // namespace

TEST_CASE("the FR3 and both Sharpa hands agree with their makers' files") {
  const std::string side = GENERATE("right", "left");
  const MakersUrdf arm(data("robots/fr3_urdf/fr3.urdf"), "");
  const MakersUrdf hand(data(fmt::format("robots/{0}_sharpa_wave/{0}_sharpa_wave.urdf", side)),
                        side + "_");
  const Robot robot = *catalog().make<Robot>(side == "right" ? "fr3_sharpa" : "fr3_sharpa_left");
  REQUIRE(robot.joints.size() == 29);
  const int palm = robot.hands[0].palm;
  Random random(7);
  for (int trial = 0; trial < 8; ++trial) {
    const std::vector<float> angles = random_joint_positions(robot, random);
    const std::vector<Pose> poses = link_poses(robot, angles);
    const Eigen::Isometry3d mount =
        arm.pose("fr3_link7", robot, angles) * Eigen::Translation3d(0, 0, 0.142) *
        Eigen::AngleAxisd(radians(side == "right" ? 135 : -45), Eigen::Vector3d::UnitZ());
    for (int index = 0; index < std::ssize(poses); ++index) {
      const std::string& name = robot.links[index].name;
      CAPTURE(side, name);
      const Eigen::Isometry3d makers =
          index < palm ? arm.pose(name, robot, angles) : mount * hand.pose(name, robot, angles);
      CHECK((poses[index].position - makers.translation().cast<float>()).norm() < 1e-5);
      CHECK(poses[index].orientation.angularDistance(Quat(makers.rotation().cast<float>())) < 1e-4);
    }
  }
  for (int index = 0; const Link& link : robot.links) {
    CAPTURE(side, link.name);
    const MakersUrdf& maker = index++ < palm ? arm : hand;
    check_inertia(link.inertia, *maker.find("link", "<xmlattr>.name", link.name));
    if (link.joint < 0) continue;
    const Joint& joint = robot.joints[link.joint];
    const Xml& limit =
        maker.find("joint", "<xmlattr>.name", joint.name)->get_child("limit.<xmlattr>");
    CHECK(joint.lower == near(limit.get<double>("lower"), 1e-6));
    CHECK(joint.upper == near(limit.get<double>("upper"), 1e-6));
    CHECK(joint.max_speed == Approx(limit.get<double>("velocity")));
    CHECK(robot.actuators[link.joint].effort ==
          Approx((&maker == &arm ? 1 : 0.3) * limit.get<double>("effort")));
  }
}

TEST_CASE("the Sharpa hand has Dex-X's keypoints and ranges, and the left mirrors the right") {
  const Robot right = *catalog().make<Robot>("fr3_sharpa");
  const Robot left = *catalog().make<Robot>("fr3_sharpa_left");
  std::array<int, 3> levels{};
  for (const Finger& finger : right.fingers()) {
    for (const Keypoint& keypoint : finger.keypoints) ++levels[keypoint.level];
  }
  CHECK(levels == std::array{12, 11, 9});
  CHECK(right.actuators[right.joint("ring_MCP_AA")].lower == -0.027F);          // As measured.
  CHECK(right.actuators[right.joint("ring_PIP")].upper == near(1.5708, 1e-4));  // 0.9 of the limit.

  Random random(2);
  const std::vector<float> angles = random_joint_positions(right, random);
  const auto corners = [&](const Robot& robot, int link) {
    const std::vector<Pose> poses = link_poses(robot, angles);
    const Pose wrist = poses[robot.hands[0].palm] * robot.hands[0].wrist;
    Eigen::AlignedBox3f box(wrist.to_local(poses[link].position));
    for (const Shape& shape : robot.links[link].shapes) {
      for (const Vec3& corner : shape.corners()) box.extend(wrist.to_local(poses[link] * corner));
    }
    return box;
  };
  for (int link = right.hands[0].palm; link < std::ssize(right.links); ++link) {
    CAPTURE(right.links[link].name);
    CHECK(
        (corners(left, link).center().cwiseProduct(Vec3(1, -1, 1)) - corners(right, link).center())
            .norm() < 1e-5);
  }
}

TEST_CASE("a Jacobian gives the velocity that the joints' speeds cause") {
  const Scene scene{.robot = *catalog().make<Robot>("fr3_sharpa")};
  Random random(4);
  State state(scene);
  state.joint_positions = random_joint_positions(scene.robot, random);
  for (float& speed : state.joint_velocities) speed = random.normal();
  update_links(scene.robot, state);
  const int tip = scene.robot.link("pinky_fingertip");
  const Eigen::VectorXf twist =
      jacobian(scene.robot, link_poses(scene.robot, state.joint_positions), tip,
               state.links[tip].pose.position) *
      Eigen::Map<Eigen::VectorXf>(state.joint_velocities.data(), 29);
  CHECK(twist.head<3>().isApprox(state.links[tip].velocity, 1e-4F));
  CHECK(twist.tail<3>().isApprox(state.links[tip].angular_velocity, 1e-4F));
}

}  // namespace deft::test
