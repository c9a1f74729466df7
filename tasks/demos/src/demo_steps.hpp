// The steps of loading a demo. Their errors name a place and a cause; the caller adds the file.
#pragma once

#include <deft/services/assets.hpp>
#include <deft/services/demo.hpp>
#include <deft/services/entry.hpp>
#include <nlohmann/json.hpp>
#include <optional>

namespace deft::demo {

/// How far under an object that starts in the hand the table is, unless the file says, m.
inline constexpr float usual_height = 0.25F;

/// A demo whose object has no hulls or grid yet.
struct Draft {
  Demo demo;
  std::vector<TriangleMesh> parts;  ///< Empty if the object is made of shapes.
  bool convex_parts = false;
  float mass = 0.1F;
  std::optional<float> table_z;
};

struct Sample {
  float seconds = 0;
  DemoFrame frame;
};

/// How the file's lengths and axes map to metres with z up.
struct Axes {
  float scale = 1;
  Quat upright = Quat::Identity();

  [[nodiscard]] Vec3 point(const Entry& entry) const { return upright * entry.vector() * scale; }
};

/// The file's content in metres with z up, at demo_rate.
Draft read_draft(const Path& file, const MeshLoader& loader);

/// Reads the object and its "tool" key.
void read_object(const Entry& root, const Path& folder, const MeshLoader& loader, Draft& draft);
std::vector<Object> read_fixtures(const Entry& list, const Axes& axes);
/// `scale` is in metres per unit of their shapes.
std::vector<Object> read_other_bodies(const Entry& list, float scale,
                                      const std::vector<Object>& fixtures);
Eigen::AlignedBox3f bounds_of(const Draft& draft);

/// Makes it the other hand's: the hands, the bodies and the fixtures are all seen in a mirror.
void mirror(Draft& draft);

/// Frames for the "script" key, in which the object starts at `start`.
std::vector<DemoFrame> perform_script(const Entry& script, const Demo& demo, const Pose& start);

/// Frames at demo_rate. Throws if samples are too far apart to be bridged.
std::vector<DemoFrame> resample(const std::vector<Sample>& samples);
/// Throws for motion that no hand or object could make. `object` need only have its outer points.
void check_motion(const Demo& demo, const Object& object, std::optional<float> table_z);
/// Smooths the motion, stands the object on its foot above the origin, and keeps it off the table.
void settle(Demo& demo, std::optional<float> table_z);

}  // namespace deft::demo
