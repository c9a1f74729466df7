#pragma once

#include <deft/json.hpp>
#include <deft/robot.hpp>
#include <nlohmann/json.hpp>

namespace deft {

/// Whether a robot's name is that of a file: a .urdf, or the .json that describes one.
inline bool names_robot_file(const std::string& name) {
  return name.find_first_of("./") != std::string::npos;
}

/// What the robot plugin "urdf" makes of its option "file".
struct DescribedRobot : Robot {
  Json description;  ///< With a drafted value for each key that the user left out.
  std::vector<std::string> repairs;
};

}  // namespace deft
