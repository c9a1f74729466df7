#include "inputs.hpp"

#include <fmt/format.h>

#include <deft/services/entry.hpp>
#include <sstream>

#include "clicks.hpp"

namespace deft::capture {
namespace {

constexpr std::size_t max_small_file = std::size_t{1} << 20U;
constexpr int keypoints_version = 1;

bool holds_json(const Path& file) {
  return read_file(file, max_small_file).find('{') != std::string::npos;
}

/// As NumPy's savetxt writes it, with spaces or commas.
Matrix read_matrix(const Path& file, int side) {
  std::string text = read_text(file, max_small_file);
  std::ranges::replace_if(
      text,
      [](char letter) { return std::string_view(",;[]").find(letter) != std::string_view::npos; },
      ' ');
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  std::vector<float> values;
  for (float value = 0; words >> value;) values.push_back(value);
  if (!words.eof() || std::ssize(values) != side * side)
    throw InputError(
        fmt::format("expected a {0} x {0} matrix of numbers with decimal points, but read {1}",
                    side, values.size()));
  return Eigen::Map<const Matrix>(values.data(), side, side);
}

Pixel read_pixel(const Entry& entry) {
  const std::vector<Entry> parts = entry.items(2);
  return {parts[0].number({-1e5, 1e5}), parts[1].number({-1e5, 1e5})};
}

std::string image_name(const Entry& entry) {
  if (entry.json().is_number_unsigned()) return entry.json().dump();
  const std::string text = entry.text();
  const Path name = text.substr(text.find_last_of("/\\") + 1);
  const bool has_extension = std::ranges::any_of(
      name.extension().string(), [](unsigned char letter) { return std::isalpha(letter) != 0; });
  return has_extension ? name.stem() : name;
}

Pose read_clicks(const Entry& list, const Pinhole& camera, float scale) {
  std::vector<Click> clicks;
  for (const Entry& entry : list.items())
    clicks.push_back({scale * entry["mesh"].vector(), read_pixel(entry["pixel"])});
  return about("points", [&] { return pose_from_clicks(clicks, camera); });
}

}  // namespace

Pinhole read_camera(const Path& file, const Pixel& size) {
  return about(file, [&] {
    Pinhole camera;
    Pixel own_size = size;
    if (holds_json(file)) {
      const Json json = read_json(file);
      const Entry root(json, "");
      root.reject_near_misses(
          {"width", "height", "fx", "fy", "cx", "cy", "horizontal_fov_degrees"});
      if (root.has("width") || (size.isZero() && !root.has("fx")))
        own_size = {root["width"].number({8, 1e5}), root["height"].number({8, 1e5})};
      const Pixel middle = (own_size.array() - 1) / 2;
      if (root.has("fx")) {
        camera = {{root["fx"].number({1, 1e6}), root["fy"].number({1, 1e6})},
                  {root["cx"].number(), root["cy"].number()}};
      } else {
        const float field = radians(root["horizontal_fov_degrees"].number({5, 150}));
        camera = {Pixel::Constant(own_size.x() / 2 / std::tan(field / 2)), middle};
      }
    } else {
      const Matrix matrix = read_matrix(file, 3);
      camera = {matrix.diagonal().head<2>(), matrix.col(2).head<2>()};
      if (!(camera.focal.minCoeff() >= 1) || !matrix.row(2).isApprox(Vec3::UnitZ().transpose()))
        throw InputError("expected the rows [fx 0 cx], [0 fy cy] and [0 0 1]");
    }
    if (size.isZero()) return camera;
    // The same picture may have been saved at another size.
    const float scale = size.x() / own_size.x();
    camera = {scale * camera.focal, scale * (camera.center.array() + 0.5F) - 0.5F};
    if (std::abs(scale * own_size.y() - size.y()) > 2 ||
        ((camera.center - size / 2).cwiseAbs() - 0.15F * size).maxCoeff() > 0) {
      throw InputError(
          fmt::format("these intrinsics are not for an upright picture of {} x {}; if the video "
                      "has a rotation flag, give them as a player shows it",
                      size.x(), size.y()));
    }
    return camera;
  });
}

Pose read_pose_matrix(const Path& file) {
  return about(file, [&] {
    const Matrix matrix = read_matrix(file, 4);
    const Mat3 axes = matrix.topLeftCorner<3, 3>();
    if (!axes.isUnitary(0.01F) || axes.determinant() < 0 || matrix.row(3).head<3>().norm() > 1e-4F)
      throw InputError("not a rigid pose with its translation in the last column");
    return Pose{matrix.col(3).head<3>(), Quat(axes).normalized()};
  });
}

Pose read_first_pose(const Path& file, const Pinhole& camera, float scale) {
  return about(file, [&] {
    if (!holds_json(file)) return read_pose_matrix(file);
    const Json json = read_json(file);
    const Entry root(json, "");
    root.reject_near_misses({"points", "position", "quaternion_wxyz"});
    if (root.has("points")) return read_clicks(root["points"], camera, scale);
    return Pose{root["position"].vector(), root["quaternion_wxyz"].orientation()};
  });
}

Keypoints read_keypoints(const Path& file) {
  return about(file, [&] {
    const Json json = read_json(file);
    const Entry root(json, "");
    root.reject_near_misses({"version", "handedness", "first_number", "frames"});
    if (root.has("version") && root["version"].number() != keypoints_version)
      root["version"].fail(fmt::format("this deft reads version {}", keypoints_version));
    Keypoints read{
        index_of("handedness", root["handedness"].text(), {"right", "left"}) == 1, {}, {}};
    if (root.has("first_number"))
      read.first_number = static_cast<int>(root["first_number"].number({0, 1e7}));
    for (const Entry& entry : root["frames"].items()) {
      entry.reject_near_misses({"name", "pixels", "points", "confidence"});
      read.names.push_back(entry.has("name") ? image_name(entry["name"]) : "");
      read.frames.emplace_back();
      if (entry.is_null() || entry["pixels"].is_null()) continue;
      HandSighting hand{
          .confidence = entry.has("confidence") ? entry["confidence"].number(unit_interval) : 1,
          .rightness = read.left ? 0.F : 1.F};
      std::ranges::transform(entry["pixels"].items(hand_point_count), hand.pixels.emplace().begin(),
                             read_pixel);
      if (entry.has("points"))
        std::ranges::transform(entry["points"].items(hand_point_count),
                               hand.points.emplace().begin(), &Entry::vector);
      read.frames.back() = hand;
    }
    return read;
  });
}

Json json_of(const Keypoints& keypoints) {
  Json frames = Json::array();
  for (const std::optional<HandSighting>& frame : keypoints.frames) {
    Json& entry = frames.emplace_back();
    const HandSighting hand = frame.value_or(HandSighting{});
    if (!hand.pixels) continue;
    entry["confidence"] = hand.confidence;
    for (const Pixel& pixel : *hand.pixels) entry["pixels"].push_back(list_of(pixel));
    if (!hand.points) continue;
    for (const Vec3& point : *hand.points) entry["points"].push_back(list_of(point));
  }
  return {{"version", keypoints_version},
          {"handedness", keypoints.left ? "left" : "right"},
          {"frames", frames}};
}

}  // namespace deft::capture
