// Reads demo.json.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <numeric>
#include <ranges>
#include <utility>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr int demo_version = 1;
constexpr std::size_t max_demo_bytes = std::size_t{64} << 20U;
const std::initializer_list<std::string_view> demo_keys{
    "version",      "name",    "handedness",     "fps",          "units",
    "up_axis",      "table_z", "starts_in_hand", "mesh",         "mesh_units",
    "convex_parts", "box",     "shapes",         "other_bodies", "fixtures",
    "tool",         "mass",    "keypoint_names", "frames",       "script"};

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

bool is_missing(const Entry& frame, bool two_hands, bool with_object, std::size_t other_bodies) {
  if (frame.is_null()) return true;
  const auto holds_null = [](const Entry& list) {
    return list.is_null() || std::ranges::any_of(list.items(), &Entry::is_null);
  };
  const auto lost = [&](const Entry& hand) {
    return hand.is_null() || std::ranges::any_of(hand.items(), holds_null);
  };
  const auto lost_body = [&](const Entry& body) {
    return body.is_null() || holds_null(body["position"]) || holds_null(body["quaternion_wxyz"]);
  };
  if (other_bodies > 0 &&
      (frame["other_bodies"].is_null() ||
       std::ranges::any_of(frame["other_bodies"].items(other_bodies), lost_body)))
    return true;
  return lost(frame["keypoints"]) || (two_hands && lost(frame["second_keypoints"])) ||
         (with_object &&
          (holds_null(frame["object_position"]) || holds_null(frame["object_quaternion_wxyz"])));
}

bool is_left(const Entry& root) {
  return index_of("handedness", root["handedness"].text(), {"right", "left"}) == 1;
}

Axes axes_of(const Entry& root) {
  const bool z_up = root.choice("up_axis", {"z", "y"}) == 0;
  return {metres_per_unit(root, "units"),
          z_up ? Quat::Identity() : rotation(Vec3::UnitX(), pi / 2)};
}

bool is_plain(const Axes& axes) { return axes.scale == 1 && axes.upright.w() == 1; }

bool any_frame_has(const Entry& root, const std::string& key) {
  return root.has("frames") && std::ranges::any_of(root["frames"].items(), [&](const Entry& frame) {
           return frame.has(key);
         });
}

std::vector<RawDemo::Sample> read_samples(const Entry& root) {
  const Axes axes = axes_of(root);
  const float rate = root["fps"].number({1, 1000});
  const std::vector<int> order = keypoint_order(root);
  const bool two_hands = any_frame_has(root, "second_keypoints");
  const bool with_object = names_object(root.json());
  const std::size_t other_bodies =
      root.has("other_bodies") ? root["other_bodies"].items().size() : 0;
  const auto read_hand = [&](const Entry& list) {
    HandPoints hand;
    for (const auto [k, point] : std::views::enumerate(list.items(order.size())))
      hand[order[k]] = axes.point(point);
    return hand;
  };
  std::vector<RawDemo::Sample> samples;
  float latest = -1;
  for (const Entry& entry : root["frames"].items()) {
    entry.reject_near_misses({"time", "keypoints", "second_keypoints", "object_position",
                              "object_quaternion_wxyz", "other_bodies"});
    const float seconds = entry.has("time") ? entry["time"].number({0, 1e5})
                                            : static_cast<float>(samples.size()) / rate;
    samples.push_back({seconds});
    if (is_missing(entry, two_hands, with_object, other_bodies)) continue;
    if (seconds <= std::exchange(latest, seconds))
      entry.fail("its time is not after the previous frame's");
    DemoFrame& frame = samples.back().frame.emplace(DemoFrame{read_hand(entry["keypoints"]), {}});
    if (two_hands) frame.second_hand = read_hand(entry["second_keypoints"]);
    frame.object = with_object ? Pose{axes.point(entry["object_position"]),
                                      axes.upright * entry["object_quaternion_wxyz"].orientation()}
                               : wrist_frame(frame.hand, is_left(root));
    if (other_bodies == 0) continue;
    for (const Entry& body : entry["other_bodies"].items())
      frame.other_bodies.push_back(
          {axes.point(body["position"]), axes.upright * body["quaternion_wxyz"].orientation()});
  }
  return samples;
}

void read_frames(const Entry& root, Draft& draft) {
  if (root.has("table_z")) draft.table_z = axes_of(root).scale * root["table_z"].number();
  std::vector<Sample> complete;
  std::size_t missing = 0;
  for (const auto& [seconds, frame] : read_samples(root)) {
    if (frame) complete.push_back({seconds, *frame});
    missing += frame ? 0 : 1;
  }
  draft.demo.frames = resample(complete);
  if (missing > 0)
    draft.demo.repairs.push_back(
        fmt::format("{} missing frames were bridged, or cut from the ends", missing));
}

/// With a mark in place of whatever is not UTF-8, which reports and policy files cannot hold.
std::string folder_name(const Path& file) {
  const Json name =
      std::filesystem::absolute(file).lexically_normal().parent_path().filename().string();
  return Json::parse(name.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json read_root(const Path& file) {
  Json json = parse_json(read_file(file, max_demo_bytes), file.string());
  const Entry root(json, "");
  if (!json.is_object()) root.fail("expected an object");
  root.reject_near_misses(demo_keys);
  if (root.has("version") && root["version"].number() != demo_version)
    root["version"].fail(
        fmt::format("this deft reads version {}, not {}", demo_version, root["version"].number()));
  return json;
}

}  // namespace

Draft read_draft(const Path& file, const MeshLoader& loader) {
  const Json json = read_root(file);
  const Entry root(json, "");
  Draft draft;
  Demo& demo = draft.demo;
  demo.source = file;
  demo.name = root.has("name") ? root["name"].text() : folder_name(file);
  demo.left = is_left(root);
  const bool with_object =
      names_object(root.json()) || root.has("script") || any_frame_has(root, "object_position");
  demo.starts_in_hand =
      !with_object || (root.has("starts_in_hand") && root["starts_in_hand"].flag());
  if (with_object) read_object(root, file.parent_path(), loader, draft);
  const Axes axes = axes_of(root);
  if (root.has("fixtures")) demo.fixtures = read_fixtures(root["fixtures"], axes);
  if (root.has("other_bodies")) {
    demo.other_bodies =
        read_other_bodies(root["other_bodies"], metres_per_mesh_unit(json), demo.fixtures);
  }
  for (const auto& [key, value] : json.items()) {
    if (!std::ranges::contains(demo_keys, key)) demo.extra_keys[key] = value;
  }
  if (root.has("script")) {
    if (demo.body_count() > 1)
      root["other_bodies"].fail(R"(a script moves one object; give the others as "fixtures")");
    if (root.has("frames")) root.fail(R"(give "frames" or "script", not both)");
    if (!is_plain(axes)) root.fail("a script is in metres with z up");
    const float height = demo.starts_in_hand ? usual_height : -bounds_of(draft).min().z();
    demo.frames = perform_script(root["script"], demo, {{0, 0, height}});
  } else {
    read_frames(root, draft);
  }
  return draft;
}

}  // namespace deft::demo

bool deft::names_object(const Json& description) {
  const Entry root(description, "");
  return root.has("mesh") || root.has("box") || root.has("shapes");
}

float deft::metres_per_mesh_unit(const Json& description) {
  const Entry root(description, "");
  return demo::metres_per_unit(root, root.has("mesh_units") ? "mesh_units" : "units");
}

deft::RawDemo deft::read_raw_demo(const Path& file) {
  using namespace demo;
  Json json = read_root(file);
  const Entry root(json, "");
  if (any_frame_has(root, "second_keypoints"))
    root.fail("it has two hands, and refinement takes one");
  if (root.has("other_bodies")) root["other_bodies"].fail("refinement takes one body");
  if (root.has("fixtures") && !is_plain(axes_of(root)))
    root["fixtures"].fail("a demo with fixtures can be refined only in metres with z up");
  RawDemo raw{is_left(root), read_samples(root), {}};
  if (root.has("table_z")) json["table_z"] = axes_of(root).scale * root["table_z"].number();
  if (root.has("units") && !root.has("mesh_units")) json["mesh_units"] = root["units"].text();
  for (const char* key : {"frames", "units", "up_axis", "keypoint_names"}) json.erase(key);
  raw.description = json;
  return raw;
}
