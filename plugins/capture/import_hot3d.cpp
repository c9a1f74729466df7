// A HOT3D sequence, with its UmeTrack hands.
#include <fmt/format.h>

#include <ranges>

#include "hot3d_files.hpp"
#include "inputs.hpp"

namespace deft::capture {
namespace {

constexpr std::int64_t same_instant = 5'000'000;  // ns

/// The pose of the same instant; the two files' times may differ by rounding.
std::optional<Pose> pose_at(const Track& track, std::int64_t time) {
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
    const Hands hands = read_hands(sequence / "umetrack_hand_pose_trajectory.jsonl",
                                   UmeTrackHand(sequence / "umetrack_hand_user_profile.json"));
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
      for (const auto [side, hand] : std::views::enumerate(pair))
        if (pose && hand && wanted(time))
          nearness[side] +=
              1 / (0.01F + ((*hand)[hand_point(1, 3)] - pose->position).squaredNorm());
    }
    Capture capture{.left = side_ == "auto" ? nearness[0] > nearness[1] : side_ == "left",
                    .up = up_of(sequence),
                    .description = {{"source", fmt::format("HOT3D, object {}", uid)}}};
    const Path mask = sequence / "masks/mask_qa_pass.csv";
    const std::set<std::int64_t> invalid =
        std::filesystem::exists(mask) ? read_failed_times(mask) : std::set<std::int64_t>();
    for (const auto& [time, pair] : hands) {
      // Aria's cameras each have a row for a frame, a tenth of a millisecond apart.
      if (capture.frames.empty() || seconds_of(time - same_instant) > capture.frames.back().seconds)
        capture.frames.push_back({seconds_of(time)});
      Capture::Frame& frame = capture.frames.back();
      if (const auto failed = invalid.lower_bound(time - same_instant);
          failed != invalid.end() && *failed < time + same_instant)
        continue;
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
