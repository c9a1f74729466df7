#pragma once

#include <deft/catalog.hpp>
#include <deft/robot.hpp>
#include <nlohmann/json.hpp>

namespace deft {

inline constexpr int robot_description_version = 2;

/// The furthest that a link's shapes are from the URDF's own surface, m.
struct ShapeError {
  int link = 0;
  float gripping_side = 0;
  float anywhere = 0;
};

/// What the robot plugin "urdf" makes of its option "file".
struct DescribedRobot : Robot {
  Json description;  ///< With a drafted value for each key that the user left out.
  std::vector<std::string> repairs;
  std::vector<ShapeError> shape_errors;
  Path source;  ///< The description that was read, or else the URDF.
};

/// Whether a robot's file is a description and not a URDF, by its extension in any case.
bool is_description(const Path& file);

/// The URDF's description in `folder`, or a free name for one: NAME.deft.json, or NAME.2.deft.json
/// and so on where that describes another URDF.
Path description_in(const Path& folder, const Path& urdf);

/// Whether the description exists and is not just as `write_draft` left it.
bool is_edited(const Path& description);

/// The file that a robot's name stands for. For a URDF that is its edited description, if there is
/// one in the working folder or beside it.
Path robot_source(const Path& file);

void write_draft(const DescribedRobot& robot, const Path& file);

}  // namespace deft
