// The steps of loading a demo. Their errors name a place and a cause; the caller adds the file.
#pragma once

#include <deft/services/assets.hpp>
#include <deft/services/demo.hpp>
#include <nlohmann/json.hpp>
#include <optional>

namespace deft::demo {

/// A JSON value that knows its place in the file.
class Entry {
 public:
  Entry(const Json& value, std::string place) : value_(&value), place_(std::move(place)) {}

  /// Whether the key is present and not null.
  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] bool is_null() const { return value_->is_null(); }
  Entry operator[](const std::string& key) const;
  /// The items of a list, which must have `count` of them unless that is 0.
  [[nodiscard]] std::vector<Entry> items(std::size_t count = 0) const;
  [[nodiscard]] float number(Bounds bounds = {-1e9, 1e9}) const;
  [[nodiscard]] Vec3 vector() const;
  /// A key's vector; zero if the key is absent.
  [[nodiscard]] Vec3 vector_or_zero(const std::string& key) const;
  /// The same for a rotation vector in degrees.
  [[nodiscard]] Quat turn(const std::string& key) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  /// The position among `choices` of a key's text; the first if the key is absent.
  [[nodiscard]] int choice(const std::string& key, const std::vector<std::string>& choices) const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const Json* value_;
  std::string place_;
};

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

/// Reads the object and its "tool" key. `scale` is in metres per unit of the object.
void read_object(const Entry& root, float scale, const Path& folder, const MeshLoader& loader,
                 Draft& draft);
std::vector<Object> read_fixtures(const Entry& list, const Axes& axes);
Eigen::AlignedBox3f bounds_of(const Draft& draft);

/// Frames for the "script" key, in which the object starts at `start`.
std::vector<DemoFrame> perform_script(const Entry& script, const Demo& demo, const Pose& start);

/// Frames at demo_rate. Throws if samples are too far apart to be bridged.
std::vector<DemoFrame> resample(const std::vector<Sample>& samples);
/// Throws for motion that no hand or object could make. `object` need only have its outer points.
void check_motion(const Demo& demo, const Object& object, std::optional<float> table_z);
/// Smooths the motion, stands the object on its foot above the origin, and keeps it off the table.
void settle(Demo& demo, std::optional<float> table_z);

}  // namespace deft::demo
