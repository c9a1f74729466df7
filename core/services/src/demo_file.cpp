// Reads demo.json.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <numeric>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr int demo_version = 1;
constexpr std::size_t max_demo_bytes = std::size_t{64} << 20U;
constexpr Bounds object_sizes{0.005, 1};  // m

float metres_per_unit(const Entry& root, const std::string& key) {
  return std::array{1.F, 0.01F, 0.001F}[root.choice(key, {"m", "cm", "mm"})];
}

/// For each of the file's keypoints, its place in HandPoints.
std::vector<int> keypoint_order(const Entry& root) {
  std::vector<int> order(HandPoints{}.size());
  std::iota(order.begin(), order.end(), 0);
  if (!root.has("keypoint_names")) return order;
  std::vector<std::string> names{"wrist", "thumb_cmc", "thumb_mcp", "thumb_ip", "thumb_tip"};
  for (const std::string finger : {"index", "middle", "ring", "pinky"}) {
    for (const char* joint : {"_mcp", "_pip", "_dip", "_tip"}) names.push_back(finger + joint);
  }
  std::vector<int> given;
  for (const Entry& name : root["keypoint_names"].items(order.size()))
    given.push_back(index_of("keypoint name", name.text(), names));
  if (!std::ranges::is_permutation(given, order)) root["keypoint_names"].fail("a name is repeated");
  return given;
}

bool is_missing(const Entry& frame) {
  if (frame.is_null()) return true;
  const auto holds_null = [](const Entry& list) {
    return list.is_null() || std::ranges::any_of(list.items(), &Entry::is_null);
  };
  return frame["keypoints"].is_null() || holds_null(frame["object_position"]) ||
         holds_null(frame["object_quaternion_wxyz"]) ||
         std::ranges::any_of(frame["keypoints"].items(), holds_null);
}

Quat read_orientation(const Entry& entry) {
  const std::vector<Entry> parts = entry.items(4);
  const Quat raw(parts[0].number(), parts[1].number(), parts[2].number(), parts[3].number());
  if (raw.norm() < 1e-6F) entry.fail("it is zero, which is no rotation");
  return raw.normalized();
}

void read_frames(const Entry& root, Draft& draft) {
  const float scale = metres_per_unit(root, "units");
  const Quat upright =
      root.choice("up_axis", {"z", "y"}) == 0 ? Quat::Identity() : rotation(Vec3::UnitX(), pi / 2);
  if (root.has("table_z")) draft.table_z = scale * root["table_z"].number();
  const float rate = root["fps"].number({1, 1000});
  const std::vector<int> order = keypoint_order(root);
  const std::vector<Entry> frames = root["frames"].items();
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Entry& frame = frames[index];
    if (is_missing(frame)) continue;
    Sample sample{
        frame.has("time") ? frame["time"].number({0, 1e5}) : static_cast<float>(index) / rate, {}};
    if (!samples.empty() && sample.seconds <= samples.back().seconds)
      frame.fail("its time is not after the previous frame's");
    for (int k = 0; const Entry& point : frame["keypoints"].items(order.size()))
      sample.frame.hand[order[k++]] = upright * point.vector() * scale;
    sample.frame.object = {upright * frame["object_position"].vector() * scale,
                           upright * read_orientation(frame["object_quaternion_wxyz"])};
    samples.push_back(sample);
  }
  draft.demo.frames = resample(samples);
  if (const std::size_t missing = frames.size() - samples.size(); missing > 0)
    draft.demo.repairs.push_back(
        fmt::format("{} missing frames were bridged, or cut from the ends", missing));
}

void read_object(const Entry& root, const Path& folder, const MeshLoader& loader, Draft& draft) {
  if (root.has("mass")) draft.mass = root["mass"].number({1e-4, 100});
  const char* units = root.has("mesh_units") ? "mesh_units" : "units";
  const float scale = metres_per_unit(root, units);
  Vec3 size;
  if (root.has("box")) {
    if (root.has("mesh")) root.fail(R"(give "mesh" or "box", not both)");
    size = root["box"].vector() * scale;
    if (size.minCoeff() < 1e-3F) root["box"].fail("each side must be at least 1 mm");
    draft.demo.object = Object::box("object", size, draft.mass);
  } else {
    draft.parts = loader.read(folder / root["mesh"].text(), scale);
    draft.convex_parts = root.has("convex_parts") && root["convex_parts"].flag();
    Eigen::AlignedBox3f bounds;
    for (const TriangleMesh& part : draft.parts) bounds.extend(part.bounds());
    size = bounds.sizes();
  }
  if (size.maxCoeff() < object_sizes.low || size.maxCoeff() > object_sizes.high) {
    root.fail(fmt::format(
        R"(the object is {:.3g} m across, outside {} to {} m; give the mesh's units as "mesh_units": "m", "cm" or "mm")",
        size.maxCoeff(), object_sizes.low, object_sizes.high));
  }
}

}  // namespace

Draft read_draft(const Path& file, const MeshLoader& loader) {
  const Json json = parse_json(read_file(file, max_demo_bytes), file.string());
  const Entry root(json, "");
  if (!json.is_object()) root.fail("expected an object");
  if (root.has("version") && root["version"].number() != demo_version)
    root["version"].fail(
        fmt::format("this deft reads version {}, not {}", demo_version, root["version"].number()));
  Draft draft;
  Demo& demo = draft.demo;
  demo.source = file;
  demo.name = root.has("name") ? root["name"].text()
                               : std::filesystem::absolute(file).parent_path().filename().string();
  demo.left = index_of("handedness", root["handedness"].text(), {"right", "left"}) == 1;
  read_object(root, file.parent_path(), loader, draft);
  if (!root.has("script")) {
    read_frames(root, draft);
    return draft;
  }
  if (root.has("frames")) root.fail(R"(give "frames" or "script", not both)");
  if (root.choice("units", {"m", "cm", "mm"}) != 0 || root.choice("up_axis", {"z", "y"}) != 0)
    root.fail("a script is in metres with z up");
  float bottom = lowest_point(demo.object, {});
  for (const TriangleMesh& part : draft.parts) bottom = std::min(bottom, part.bounds().min().z());
  demo.frames = perform_script(root["script"], demo.left, {{0, 0, -bottom}});
  return draft;
}

}  // namespace deft::demo
