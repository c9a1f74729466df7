#include "filming.hpp"

#include <fmt/format.h>

#include <deft/sensor.hpp>
#include <deft/services/entry.hpp>
#include <deft/services/number_table.hpp>

#include "demos.hpp"

namespace deft::test {
namespace {

/// From the made demo's world to the true one.
Pose made_to_true(const Path& demo, const Pose& eye) {
  const Json made = read_json(demo);
  const Entry camera = Entry(made, "")["camera"];
  return eye * Pose{camera["position"].vector(), camera["quaternion_wxyz"].orientation()}.inverse();
}

}  // namespace

std::vector<DemoFrame> frames_of(const Path& demo) {
  std::vector<DemoFrame> frames;
  for (const RawDemo::Sample& sample : read_raw_demo(demo).samples) {
    if (sample.frame) frames.push_back(*sample.frame);
  }
  return frames;
}

Filming::Filming(const Path& demo, float heading) : Filming(demo, read_raw_demo(demo), heading) {}

Filming::Filming(const Path& demo, const RawDemo& raw, float heading)
    : FilmSet(frames_of(demo), raw.left,
              load_object(catalog(), raw.description, demo.parent_path()), heading),
      source(demo),
      keys(raw.description) {}

void Filming::write_depth(const Path& folder) const {
  const Options options(Json{{"output", "image"},
                             {"width", width},
                             {"height", height},
                             {"shift", 0},
                             {"turn", 0},
                             {"focal", list_of(camera.focal)},
                             {"center", list_of(camera.center)},
                             {"position", list_of(eye.position)},
                             {"orientation", list_of(eye.orientation)}});
  MountedSensor sensor(catalog(), "depth_point_cloud", {scene, options});
  Random random;
  std::string bytes;
  for (const State& state : states) {
    sensor.reset(state, random);
    const std::span<const float> image = sensor[sensor.handle("depth")];
    const Eigen::Array<std::uint16_t, Eigen::Dynamic, 1> millimetres =
        (1000 * Eigen::Map<const Eigen::ArrayXf>(image.data(), std::ssize(image)) + 0.5F)
            .cast<std::uint16_t>();
    bytes.append(reinterpret_cast<const char*>(millimetres.data()), 2 * image.size());
  }
  write_file(folder / "depth.raw", bytes);
  std::filesystem::create_directory(folder / "depth");
  REQUIRE(Process({"ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray16le", "-s",
                   fmt::format("{}x{}", width, height), "-i", folder / "depth.raw",
                   "-compression_level", "1", folder / "depth/%d.png"})
              .wait()
              .status == 0);
}

std::vector<std::string> Filming::arguments(const Path& folder) const {
  const bool mesh = keys.contains("mesh");
  return {"reconstruct",
          folder / "video.mp4",
          mesh ? "--mesh" : "--set",
          mesh ? (source.parent_path() / keys["mesh"].get<std::string>()).string()
               : "box=" + keys["box"].dump(),
          "--camera",
          folder / "camera.json",
          "--first-pose",
          folder / "first_pose.json",
          "--keypoints",
          folder / "keypoints.json",
          "--out",
          folder / "demo",
          "--json"};
}

float Filming::share_tracked(const Path& folder) const {
  const Pose change = made_to_true(folder / "demo/demo.json", eye);
  float tracked = 0;
  for (const auto& [seconds, frame] : read_raw_demo(folder / "demo/demo.json").samples) {
    if (!frame) continue;
    const Pose made = change * frame->object;
    const Pose& truth = frames.at(std::lround(30 * seconds)).object;
    tracked += (made.position - truth.position).norm() < 0.01F &&
                       made.orientation.angularDistance(truth.orientation) < radians(10)
                   ? 1
                   : 0;
  }
  return tracked / static_cast<float>(frames.size());
}

float Filming::hand_error(const Path& folder) const {
  const Pose change = made_to_true(folder / "demo/demo.json", eye);
  float sum = 0;
  int count = 0;
  for (const auto& [seconds, frame] : read_raw_demo(folder / "demo/demo.json").samples) {
    const HandPoints hand = frame.value_or(DemoFrame{}).hand;
    for (int point = 0; frame && point < hand_point_count; ++point, ++count)
      sum += (change * hand[point] - frames.at(std::lround(30 * seconds)).hand[point]).norm();
  }
  return sum / static_cast<float>(count);
}

void ffmpeg(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"ffmpeg", "-v", "error", "-y"});
  REQUIRE(Process(arguments).wait().status == 0);
}

Filming film_cube(const Path& folder) {
  write_json(folder / "truth.json", recorded_cube(0.92F));
  Filming filming(folder / "truth.json", 250);
  filming.write(folder);
  return filming;
}

void set_argument(std::vector<std::string>& arguments, const std::string& option,
                  const std::string& value) {
  *(std::ranges::find(arguments, option) + 1) = value;
}

void require_hand_models() {
  if (!catalog().has(HandEstimator::kind, "mediapipe") ||
      !std::filesystem::exists(catalog().data_directory(HandEstimator::kind, "mediapipe")))
    SKIP("the hand models are missing; `./run models` fetches them");
}

std::map<int, ObjectSighting> read_track(const Path& file, const std::string& confidence) {
  const NumberTable table(file);
  std::vector<std::vector<double>> columns;
  for (const char* name : {"frame", "x", "y", "z", "qw", "qx", "qy", "qz", confidence.c_str()})
    columns.push_back(table.column(name));
  std::map<int, ObjectSighting> track;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    const auto at = [&](int column) { return static_cast<float>(columns[column][row]); };
    track[static_cast<int>(at(0))] = {
        {{at(1), at(2), at(3)}, Quat(at(4), at(5), at(6), at(7)).normalized()}, at(8)};
  }
  return track;
}

Json corrupted(Json demo, Random& random) {
  const auto jump = [&](float chance) -> Vec3 {
    const Vec3 offset = random.uniform(0.05F, 0.15F) * random.normal3(1).normalized();
    return random.chance(chance) ? offset : Vec3::Zero();
  };
  const auto shift = [&](Json& point, const Vec3& offset) {
    point = list_of(Entry(point, "").vector() + offset + random.normal3(0.005F));
  };
  for (Json& frame : demo["frames"]) {
    const Vec3 whole_hand = jump(0.02F);
    for (Json& point : frame["keypoints"]) shift(point, whole_hand + jump(0.02F));
    shift(frame["object_position"], jump(0.03F));
    const Quat error =
        random.chance(0.03F) ? random.orientation() : rotation(random.normal3(radians(3)));
    frame["object_quaternion_wxyz"] =
        list_of(error * Entry(frame["object_quaternion_wxyz"], "").orientation());
    if (random.chance(0.08F)) frame = nullptr;
  }
  return demo;
}

}  // namespace deft::test
