// Small URDFs, written by the tests.
#pragma once

#include <fmt/format.h>

#include <deft/services/described_robot.hpp>

#include "support/support.hpp"

namespace deft::test {

inline constexpr const char* three_fingers = DEFT_SOURCE "/tests/formats/1/urdf.urdf";

inline DescribedRobot described(const Path& file) {
  return *std::static_pointer_cast<DescribedRobot>(catalog().make<Robot>(file));
}

inline DescribedRobot from_urdf(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "robot.urdf", text);
  return described(folder / "robot.urdf");
}

inline std::string xyz(const Vec3& vector) {
  return fmt::format("{} {} {}", vector.x(), vector.y(), vector.z());
}

inline std::string collision_tag(const std::string& geometry, const Vec3& at = Vec3::Zero()) {
  return fmt::format(R"(<collision><origin xyz="{}"/><geometry>{}</geometry></collision>)", xyz(at),
                     geometry);
}

inline std::string box_tag(const Vec3& size, const Vec3& at) {
  return collision_tag(fmt::format(R"(<box size="{}"/>)", xyz(size)), at);
}

/// A link, and the joint of the same name that moves it.
struct UrdfLink {
  std::string name, parent, content;
  Vec3 at = Vec3::Zero();
  Vec3 axis = -Vec3::UnitY();
  float lower = 0;
  float upper = 1.5F;
  float pitch = 0;
  std::string type = "revolute";
  std::string extra{};

  [[nodiscard]] std::string text() const {
    return fmt::format(
        R"(<link name="{0}">{1}</link><joint name="{0}" type="{2}"><parent link="{3}"/><child link="{0}"/>
<origin xyz="{4}" rpy="0 {5} 0"/><axis xyz="{6}"/><limit lower="{7}" upper="{8}" effort="20" velocity="5"/>{9}</joint>)",
        name, content, type, parent, xyz(at), pitch, xyz(axis), lower, upper, extra);
  }
};

/// Its root is "base", which holds `content`.
inline std::string urdf_of(const std::string& content, const std::vector<UrdfLink>& links,
                           const std::string& name = "robot") {
  std::string text = fmt::format(R"(<robot name="{}"><link name="base">{}</link>)", name, content);
  for (const UrdfLink& link : links) text += link.text();
  return text + "</robot>";
}

}  // namespace deft::test
