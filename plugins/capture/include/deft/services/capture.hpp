// Raw estimates of a hand and an object, and the plugins that make them.
#pragma once

#include <deft/services/demo.hpp>
#include <deft/services/pinhole.hpp>
#include <deft/services/video.hpp>
#include <deft/solid.hpp>

namespace deft {

inline constexpr int hand_point_count = std::tuple_size_v<HandPoints>;
using HandPixels = std::array<Pixel, hand_point_count>;

/// The keypoint that another hangs from: the wrist, for a finger's base.
constexpr int parent_point(int point) { return point % 4 == 1 ? 0 : point - 1; }

/// One hand in one frame. With pixels, the points are in the camera's axes about any origin;
/// without, they are in the world.
struct HandSighting {
  std::optional<HandPixels> pixels{};
  std::optional<HandPoints> points{};
  float confidence = 1;
  float rightness = 1;  ///< The chance that it is a right hand.
  /// A depth camera's reading at each pixel, m; zero without one.
  std::array<float, hand_point_count> depths{};
};

struct ObjectSighting {
  Pose pose;
  float confidence = 1;
};

struct Capture {
  struct Frame {
    double seconds = 0;  ///< Rising.
    std::optional<HandSighting> hand{};
    std::optional<ObjectSighting> object{};  ///< The pose of the mesh's own frame.
  };

  bool left = false;
  std::vector<Frame> frames{};
  std::optional<Pinhole> camera{};  ///< Needed for pixels. Its frame is then the world.
  std::optional<Vec3> up{};         ///< If it is not known, the object's resting pose shows it.
  /// Keys for the demo.json, such as "mesh", whose path must be absolute.
  Json description = Json::object();
};

/// The files that a demo is made from. Those that are not given are empty.
struct CaptureSources {
  Path input{};  ///< The video, or the data set's sequence.
  Path mesh{}, camera{}, first_pose{}, keypoints{}, depth{};
};

/// Reads a data set's layout. Its name is `deft import`'s FORMAT.
class Importer {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "importer";

  virtual ~Importer() = default;
  /// `sources.mesh`, if given, replaces the result's. Throws InputError.
  [[nodiscard]] virtual Capture read(const CaptureSources& sources) const = 0;
};

class HandEstimator {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "hands";

  virtual ~HandEstimator() = default;
  /// Called for a video's frames in turn. Each hand found has pixels.
  virtual std::vector<HandSighting> find(const VideoFrame& frame) = 0;
};

class ObjectTracker {
 public:
  struct Context {
    const TriangleMesh& mesh;  ///< In metres. Valid during the call only.
    Pinhole camera;
    Pose first_pose;  ///< Roughly, in the camera's frame.
  };
  static constexpr std::string_view kind = "tracker";

  virtual ~ObjectTracker() = default;
  /// Called for a video's frames in turn, with the hands that may hide the object. The confidence
  /// is 0 where the object is not found.
  virtual ObjectSighting track(const VideoFrame& frame, const std::vector<HandSighting>& hands) = 0;
  /// Called after the last frame with what `track` returned, which it may correct in hindsight.
  /// Returns whether it wants the frames once more, from the first.
  virtual bool review(std::span<ObjectSighting> /*sightings*/) { return false; }
};

struct CaptureSettings {
  CaptureSources sources{};
  Path out{};                           ///< A folder that is new or empty.
  std::vector<std::string> settings{};  ///< "key=value"; docs/reconstruction.md lists them.
  Progress progress{};
  bool split = false;  ///< For a video: a demo under `out` for each handling of the object.
};

/// Gathers estimates, refines them, levels them on the table and writes a demo. The plugin is
/// "refining". Each call returns a report, and throws InputError if its result is not usable.
class DemoMaker {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "maker";

  virtual ~DemoMaker() = default;
  [[nodiscard]] virtual Json reconstruct(const CaptureSettings& settings) const = 0;
  [[nodiscard]] virtual Json import_demo(const std::string& format,
                                         const CaptureSettings& settings) const = 0;
  /// Writes a page on which a video's first pose is clicked. Here `out` is a .html file.
  [[nodiscard]] virtual Json write_pose_page(const CaptureSettings& settings) const = 0;
};

}  // namespace deft

#define DEFT_IMPORTER(name, Class) DEFT_EXPORT(importer, Importer, name, Class)
#define DEFT_HAND_ESTIMATOR(name, Class) DEFT_EXPORT(hands, HandEstimator, name, Class)
#define DEFT_OBJECT_TRACKER(name, Class) DEFT_EXPORT(tracker, ObjectTracker, name, Class)
#define DEFT_DEMO_MAKER(name, Class) DEFT_EXPORT(maker, DemoMaker, name, Class)
