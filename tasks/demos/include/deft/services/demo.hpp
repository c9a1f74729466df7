// A human hand moving an object. docs/demos.md describes the file.
#pragma once

#include <array>
#include <deft/catalog.hpp>
#include <deft/progress.hpp>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace deft {

/// Frames per second of every loaded demo and every reference.
inline constexpr float demo_rate = 30;
inline constexpr float max_demo_seconds = 300;
inline constexpr float max_demo_gap =
    0.5F;  ///< The longest time without a frame that is bridged, s.
inline constexpr int human_fingers = 5;

/// The wrist, then each finger from the thumb on, base to tip.
using HandPoints = std::array<Vec3, 21>;

constexpr int hand_point(int finger, int joint) { return 1 + 4 * finger + joint; }

/// At the wrist: x towards the knuckles, z out of the palm's face.
Pose wrist_frame(const HandPoints& hand, bool left);

struct DemoFrame {
  HandPoints hand;
  Pose object;
  /// The person's other hand. In a handover, it takes the object.
  std::optional<HandPoints> second_hand{};
  std::vector<Pose> other_bodies{};

  /// The pose of one of the demo's bodies.
  [[nodiscard]] const Pose& body(int index) const {
    return index == 0 ? object : other_bodies[index - 1];
  }
};

/// What an object is used for, and the part of it that does the work.
struct Tool {
  enum class Use : unsigned char { wipe, strike };

  Use use = Use::wipe;
  std::array<Vec3, 2> ends;  ///< The part is a capsule, in the object's frame.
  float radius = 0;
};

/// In metres with z up, and the table at z = 0. The object starts above the origin, and its frame
/// is at the centre of its bounds.
struct Demo {
  std::string name;
  Path source;
  bool left = false;            ///< The side of the first hand.
  bool starts_in_hand = false;  ///< Otherwise the object starts at rest on the table.
  std::vector<DemoFrame> frames;
  Object object;
  std::vector<Object> other_bodies;  ///< Tracked like the object. Their frames are as given.
  std::vector<Object> fixtures;
  std::optional<Tool> tool;
  std::vector<std::string> repairs;  ///< What was put right in loading it.
  std::optional<float> stated_mass;  ///< The file's "mass", kg, if it has one.
  bool mirrored = false;             ///< Whether it was recorded with the other hand.
  Json extra_keys = Json::object();  ///< Those of the file that deft does not read, as they stand.

  /// The demo tracks a list of bodies: the object, then the others.
  [[nodiscard]] int body_count() const { return 1 + static_cast<int>(other_bodies.size()); }
  [[nodiscard]] const Object& body(int index) const {
    return index == 0 ? object : other_bodies[index - 1];
  }
  /// One without can be retargeted and played. Its frames' `object` then follows the wrist.
  [[nodiscard]] bool has_object() const { return object.solid || !object.shapes.empty(); }
  [[nodiscard]] int hand_count() const { return frames.front().second_hand ? 2 : 1; }
  /// The same with one of its hands alone.
  [[nodiscard]] Demo of_hand(int hand) const;
};

/// From one of the first hand's fingertips to the object's surface, m.
float tip_distance(const DemoFrame& frame, const Object& object, int finger);
/// From the hand's nearest keypoint to the surface of an object that is at `pose`, m.
float hand_distance(const HandPoints& hand, const Object& object, const Pose& pose);

/// Whether a demo.json has one of the keys that describe an object.
bool names_object(const Json& description);
/// From a demo.json's "mesh_units", or else its "units".
float metres_per_mesh_unit(const Json& description);

/// An object from the "box" or "shapes" key that a demo.json would have. Throws InputError.
Object object_from(const Json& description);

/// An object whose frame has been moved to the centre of its bounds.
struct CenteredObject {
  Object object;
  Vec3 center = Vec3::Zero();  ///< In its own frame as given.
};

/// The object of a demo.json's keys; a mesh's path starts at `folder`. Throws InputError.
CenteredObject load_object(const Catalog& catalog, const Json& description, const Path& folder);

/// A one-handed demo's frames as its file has them, but in metres with z up.
struct RawDemo {
  struct Sample {
    float seconds = 0;
    std::optional<DemoFrame> frame{};  ///< Empty if it is missing.
  };
  bool left = false;
  std::vector<Sample> samples;
  Json description;  ///< The file's other keys, as they would be beside such frames.
};
RawDemo read_raw_demo(const Path& file);

/// The demo.json files that `name` stands for: itself, its folder, a folder of such folders, or a
/// demo shipped with a task. Throws InputError.
std::vector<Path> find_demos(const Catalog& catalog, const std::string& name);

/// Sees a demo before any slow work, when a mesh is no more than its outer points and the table may
/// be at any height. Throws InputError to refuse it, and returns whether it is to be mirrored.
using DemoScreening = std::function<bool(const Demo&)>;

/// Reads, checks and cleans demos, and prepares their objects. Throws InputError that names the
/// file, the place and the cause; every file is checked before any slow work starts.
std::vector<Demo> load_demos(const Catalog& catalog, const std::vector<Path>& files,
                             const Progress& progress = {}, const DemoScreening& screen = {});

}  // namespace deft
