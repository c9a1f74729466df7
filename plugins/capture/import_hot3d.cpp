// A HOT3D sequence, with its UmeTrack hands.
#include <fmt/format.h>

#include <deft/services/number_table.hpp>
#include <ranges>
#include <sstream>

#include "inputs.hpp"
#include "umetrack.hpp"

namespace deft::capture {
namespace {

using Track = std::map<std::int64_t, Pose>;  // By time, ns.

std::map<std::string, Track> read_objects(const Path& file) {
  const NumberTable table(file);
  std::vector<std::vector<double>> columns;
  for (const char* heading : {"object_uid", "timestamp[ns]", "t_wo_x[m]", "t_wo_y[m]", "t_wo_z[m]",
                              "q_wo_w", "q_wo_x", "q_wo_y", "q_wo_z"})
    columns.push_back(table.column(heading));
  std::map<std::string, Track> objects;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    const auto at = [&](int column) { return static_cast<float>(columns[column][row]); };
    const Quat turn(at(5), at(6), at(7), at(8));
    if (std::abs(turn.norm() - 1) > 0.01F) table.fail(row, "its quaternion's length is not 1");
    objects[fmt::format("{:.0f}", columns[0][row])][std::llround(columns[1][row])] = {
        {at(2), at(3), at(4)}, turn.normalized()};
  }
  if (objects.empty()) throw InputError(file.string() + ": it has no poses");
  return objects;
}

/// For each time, the left hand and the right.
using Hands = std::map<std::int64_t, std::array<std::optional<HandPoints>, 2>>;

Hands read_hands(const Path& sequence) {
  const UmeTrackHand model(sequence / "umetrack_hand_user_profile.json");
  const Path file = sequence / "umetrack_hand_pose_trajectory.jsonl";
  std::istringstream lines(read_file(file));
  Hands hands;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}, line {}", file.string(), ++number);
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    about(place, [&] {
      const Json json = parse_json(line, place);
      const Entry root(json, "");
      std::ignore = root["timestamp_ns"].number({0, 9e18});
      auto& pair = hands[json["timestamp_ns"].get<std::int64_t>()];
      for (const int side : {0, 1}) {
        if (const std::string key = std::to_string(side); root["hand_poses"].has(key))
          pair[side] = model.points(root["hand_poses"][key], side == 0);
      }
    });
  }
  if (hands.empty()) throw InputError(file.string() + ": it has no poses");
  return hands;
}

/// The pose of the same instant; the two files' times may differ by rounding.
std::optional<Pose> pose_at(const Track& track, std::int64_t time) {
  constexpr std::int64_t same_instant = 5'000'000;  // ns
  const auto found = track.lower_bound(time - same_instant);
  return found != track.end() && found->first < time + same_instant ? std::optional(found->second)
                                                                    : std::nullopt;
}

class Hot3d : public Importer {
 public:
  explicit Hot3d(const Context& context)
      : side_(context.options.choice("hand", {"auto", "right", "left"})),
        from_(context.options.number("from", 0)),
        to_(context.options.number("to", 1e6)) {
    context.options.ignore("object");
    if (!context.options.has("object")) return;
    const Json& uid = context.options.json()["object"];
    object_ = uid.is_string() ? uid.get<std::string>() : uid.dump();
  }

  [[nodiscard]] Capture read(const CaptureSources& sources) const override {
    const Path sequence = std::filesystem::absolute(sources.input);
    const std::map<std::string, Track> objects = read_objects(sequence / "dynamic_objects.csv");
    const Hands hands = read_hands(sequence);
    const std::int64_t start = hands.begin()->first;
    const auto seconds_of = [start](std::int64_t time) {
      return 1e-9 * static_cast<double>(time - start);
    };
    const auto wanted = [&](std::int64_t time) {
      return seconds_of(time) >= from_ && seconds_of(time) <= to_;
    };
    const auto travel = [&](const auto& object) {
      Eigen::AlignedBox3f path;
      for (const auto& [time, pose] : object.second) {
        if (wanted(time)) path.extend(pose.position);
      }
      return path.isEmpty() ? 0 : path.sizes().norm();
    };
    std::vector<std::string> uids;
    std::ranges::copy(objects | std::views::keys, std::back_inserter(uids));
    const std::string uid = object_.empty() ? std::ranges::max_element(objects, {}, travel)->first
                                            : uids[index_of("object", object_, uids)];

    std::array<float, 2> nearness{};
    for (const auto& [time, pair] : hands) {
      const std::optional<Pose> pose = pose_at(objects.at(uid), time);
      for (int side = 0; const std::optional<HandPoints>& hand : pair) {
        if (pose && hand && wanted(time))
          nearness[side] +=
              1 / (0.01F + ((*hand)[hand_point(1, 3)] - pose->position).squaredNorm());
        ++side;
      }
    }
    Capture capture{.left = side_ == "auto" ? nearness[0] > nearness[1] : side_ == "left",
                    .up = up_of(sequence),
                    .description = {{"source", fmt::format("HOT3D, object {}", uid)}}};
    for (const auto& [time, pair] : hands) {
      Capture::Frame& frame = capture.frames.emplace_back(Capture::Frame{seconds_of(time)});
      if (const std::optional<HandPoints>& hand = pair[capture.left ? 0 : 1])
        frame.hand = {.points = hand};
      if (const std::optional<Pose> pose = pose_at(objects.at(uid), time)) frame.object = {*pose};
    }
    for (const char* library :
         {"../assets", "../object_library", "../../assets", "../../object_library"}) {
      if (const Path mesh = sequence / library / (uid + ".glb"); std::filesystem::exists(mesh))
        capture.description["mesh"] = mesh.string();
    }
    if (!capture.description.contains("mesh") && sources.mesh.empty())
      throw InputError(fmt::format("there is no ../assets/{}.glb; give that object's --mesh", uid));
    return capture;
  }

 private:
  /// Quest 3's world has y up, and Aria's z.
  static Vec3 up_of(const Path& sequence) {
    const Path file = sequence / "metadata.json";
    const Json metadata = read_json(file);
    return about(file, [&] {
      return Vec3(Vec3::Unit(
          1 + index_of("headset", Entry(metadata, "")["headset"].text(), {"Quest3", "Aria"})));
    });
  }

  std::string side_, object_;
  double from_, to_;
};

}  // namespace
}  // namespace deft::capture

DEFT_IMPORTER(hot3d, deft::capture::Hot3d);
