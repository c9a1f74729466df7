// A DexYCB sequence. Its labels hold the hand's keypoints, so MANO is not needed.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <deft/error.hpp>
#include <deft/services/capture.hpp>

#include "npz.hpp"

namespace deft::dexycb {
namespace {

/// By the data set's number for each, from 1.
constexpr std::array model_names{"002_master_chef_can",
                                 "003_cracker_box",
                                 "004_sugar_box",
                                 "005_tomato_soup_can",
                                 "006_mustard_bottle",
                                 "007_tuna_fish_can",
                                 "008_pudding_box",
                                 "009_gelatin_box",
                                 "010_potted_meat_can",
                                 "011_banana",
                                 "019_pitcher_base",
                                 "021_bleach_cleanser",
                                 "024_bowl",
                                 "025_mug",
                                 "035_power_drill",
                                 "036_wood_block",
                                 "037_scissors",
                                 "040_large_marker",
                                 "051_large_clamp",
                                 "052_extra_large_clamp",
                                 "061_foam_brick"};

/// From a 3 x 4 matrix, row by row. The data set has zeros for a pose that is not known.
std::optional<Pose> pose_of(std::span<const float> values) {
  if (values.size() != 12) return std::nullopt;
  const Eigen::Map<const Eigen::Matrix<float, 3, 4, Eigen::RowMajor>> matrix(values.data());
  const Mat3 axes = matrix.leftCols<3>();
  if (!matrix.allFinite() || !axes.isUnitary(0.01F)) return std::nullopt;
  return Pose{matrix.col(3), Quat(axes).normalized()};
}

/// Gives `read` the file's root, and turns its errors into InputError.
template <class Read>
void read_yaml(const Path& file, Read read) {
  constexpr std::size_t max_bytes = std::size_t{1} << 20U;
  try {
    const YAML::Node root = YAML::Load(read_file(file, max_bytes));
    read(root);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

struct Sequence {
  explicit Sequence(const Path& folder) : root(folder / ".." / "..") {
    std::string calibration;
    read_yaml(folder / "meta.yml", [&](const YAML::Node& meta) {
      frames = meta["num_frames"].as<int>();
      grasped = meta["ycb_grasp_ind"].as<std::size_t>();
      model = meta["ycb_ids"][grasped].as<std::size_t>();
      left = meta["mano_sides"][0].as<std::string>() == "left";
      calibration = meta["extrinsics"].as<std::string>();
    });
    if (model < 1 || model > model_names.size() || frames < 1 ||
        frames > max_demo_seconds * demo_rate)
      throw InputError((folder / "meta.yml").string() +
                       ": its object or its number of frames is out of range");
    const Path file = root / "calibration" / ("extrinsics_" + calibration) / "extrinsics.yml";
    read_yaml(file, [&](const YAML::Node& extrinsics) {
      const auto pose_named = [&](const std::string& name) {
        const std::optional<Pose> pose =
            pose_of(extrinsics["extrinsics"][name].as<std::vector<float>>());
        if (!pose)
          throw InputError(fmt::format("{}: {} is not a rigid 3 x 4 matrix", file.string(), name));
        return *pose;
      };
      const Pose to_table = pose_named("apriltag").inverse();
      for (const auto& entry : extrinsics["extrinsics"]) {
        const auto serial = entry.first.as<std::string>();
        if (std::filesystem::is_directory(folder / serial))
          cameras.emplace_back(folder / serial, to_table * pose_named(serial));
      }
    });
    if (cameras.empty()) throw InputError("it has no folder for any camera of " + file.string());
  }

  Path root;
  int frames = 0;
  std::size_t grasped = 0;
  std::size_t model = 0;
  bool left = false;
  std::vector<std::pair<Path, Pose>> cameras;  ///< Each one's labels, and its pose over the table.
};

class DexYcb : public Importer {
 public:
  [[nodiscard]] Capture read(const CaptureSources& sources) const override {
    const Sequence sequence(std::filesystem::absolute(sources.input));
    const Path mesh =
        sequence.root / "models" / model_names[sequence.model - 1] / "textured_simple.obj";
    Capture capture{.left = sequence.left,
                    .up = Vec3(0, 0, sequence.cameras[0].second.position.z() > 0 ? 1 : -1),
                    .description = {{"source", "DexYCB"}, {"mesh", mesh.string()}}};
    for (int index = 0; index < sequence.frames; ++index) {
      Capture::Frame& frame =
          capture.frames.emplace_back(Capture::Frame{index / static_cast<double>(demo_rate)});
      // All cameras' labels come from one fit, but each has a hand only while it sees one.
      for (const auto& [folder, camera] : sequence.cameras) {
        const Path file = folder / fmt::format("labels_{:06}.npz", index);
        const std::vector<float> poses = read_npz(file, "pose_y");
        const std::vector<float> joints = read_npz(file, "joint_3d");
        if (joints.size() != 3UL * hand_point_count || poses.size() < 12 * (sequence.grasped + 1))
          throw InputError(file.string() + ": joint_3d or pose_y has too few values");
        if (const auto pose = pose_of(std::span(poses).subspan(12 * sequence.grasped, 12)))
          frame.object = {camera * *pose};
        if (!std::ranges::all_of(joints, [](float value) { return std::isfinite(value); }) ||
            joints[2] == -1)
          continue;
        HandPoints hand;
        for (int point = 0; point < hand_point_count; ++point)
          hand[point] = camera * Vec3(&joints[3L * point]);
        frame.hand = {.points = hand};
        break;
      }
    }
    return capture;
  }
};

}  // namespace
}  // namespace deft::dexycb

DEFT_IMPORTER(dexycb, deft::dexycb::DexYcb);
