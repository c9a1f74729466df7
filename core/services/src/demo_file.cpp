// Reads demo.json.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <numeric>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr int demo_version = 1;
constexpr std::size_t max_demo_bytes = std::size_t{64} << 20U;
/// How far under an object that starts in the hand the table is, unless the file says, m.
constexpr float usual_height = 0.25F;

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

bool is_missing(const Entry& frame, bool two_hands) {
  if (frame.is_null()) return true;
  const auto holds_null = [](const Entry& list) {
    return list.is_null() || std::ranges::any_of(list.items(), &Entry::is_null);
  };
  const auto lost = [&](const Entry& hand) {
    return hand.is_null() || std::ranges::any_of(hand.items(), holds_null);
  };
  return lost(frame["keypoints"]) || holds_null(frame["object_position"]) ||
         holds_null(frame["object_quaternion_wxyz"]) ||
         (two_hands && lost(frame["second_keypoints"]));
}

Quat read_orientation(const Entry& entry) {
  const std::vector<Entry> parts = entry.items(4);
  const Quat raw(parts[0].number(), parts[1].number(), parts[2].number(), parts[3].number());
  if (raw.norm() < 1e-6F) entry.fail("it is zero, which is no rotation");
  return raw.normalized();
}

void read_frames(const Entry& root, const Axes& axes, Draft& draft) {
  if (root.has("table_z")) draft.table_z = axes.scale * root["table_z"].number();
  const float rate = root["fps"].number({1, 1000});
  const std::vector<int> order = keypoint_order(root);
  const std::vector<Entry> frames = root["frames"].items();
  const bool two_hands =
      std::ranges::any_of(frames, [](const Entry& frame) { return frame.has("second_keypoints"); });
  const auto read_hand = [&](const Entry& list) {
    HandPoints hand;
    for (int k = 0; const Entry& point : list.items(order.size()))
      hand[order[k++]] = axes.point(point);
    return hand;
  };
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Entry& frame = frames[index];
    if (is_missing(frame, two_hands)) continue;
    Sample sample{
        frame.has("time") ? frame["time"].number({0, 1e5}) : static_cast<float>(index) / rate, {}};
    if (!samples.empty() && sample.seconds <= samples.back().seconds)
      frame.fail("its time is not after the previous frame's");
    sample.frame.hand = read_hand(frame["keypoints"]);
    if (two_hands) sample.frame.second_hand = read_hand(frame["second_keypoints"]);
    sample.frame.object = {axes.point(frame["object_position"]),
                           axes.upright * read_orientation(frame["object_quaternion_wxyz"])};
    samples.push_back(sample);
  }
  draft.demo.frames = resample(samples);
  if (const std::size_t missing = frames.size() - samples.size(); missing > 0)
    draft.demo.repairs.push_back(
        fmt::format("{} missing frames were bridged, or cut from the ends", missing));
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
  demo.starts_in_hand = root.has("starts_in_hand") && root["starts_in_hand"].flag();
  read_object(root, metres_per_unit(root, root.has("mesh_units") ? "mesh_units" : "units"),
              file.parent_path(), loader, draft);
  const bool z_up = root.choice("up_axis", {"z", "y"}) == 0;
  const Axes axes{metres_per_unit(root, "units"),
                  z_up ? Quat::Identity() : rotation(Vec3::UnitX(), pi / 2)};
  if (root.has("fixtures")) demo.fixtures = read_fixtures(root["fixtures"], axes);
  if (root.has("script")) {
    if (root.has("frames")) root.fail(R"(give "frames" or "script", not both)");
    if (axes.scale != 1 || !z_up) root.fail("a script is in metres with z up");
    const float height = demo.starts_in_hand ? usual_height : -bounds_of(draft).min().z();
    demo.frames = perform_script(root["script"], demo, {{0, 0, height}});
  } else {
    read_frames(root, axes, draft);
  }
  if (demo.starts_in_hand && !draft.table_z)
    draft.table_z = demo.frames.front().object.position.z() - usual_height;
  return draft;
}

}  // namespace deft::demo
