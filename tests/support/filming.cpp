#include "filming.hpp"

#include <fmt/format.h>

#include <deft/sensor.hpp>
#include <deft/services/entry.hpp>

namespace deft::test {
namespace {

constexpr int object = 0;

/// From the made demo's world to the true one.
Pose made_to_true(const Path& demo, const Pose& eye) {
  const Json made = read_json(demo);
  const Entry camera = Entry(made, "")["camera"];
  return eye * Pose{camera["position"].vector(), camera["quaternion_wxyz"].orientation()}.inverse();
}

Object prop(const Vec3& size, const Vec3& position, const Vec3& color) {
  Object box = Object::box("prop", size, 1);
  box.pose.position = position;
  box.color = color;
  return box;
}

}  // namespace

Json json_of(const Eigen::Ref<const Eigen::VectorXf>& values) {
  return std::vector(values.begin(), values.end());
}
Json json_of(const Quat& turn) { return {turn.w(), turn.x(), turn.y(), turn.z()}; }

std::vector<DemoFrame> frames_of(const Path& demo) {
  std::vector<DemoFrame> frames;
  for (const RawDemo::Sample& sample : read_raw_demo(demo).samples) {
    if (sample.frame) frames.push_back(*sample.frame);
  }
  return frames;
}

Filming::Filming(const Path& demo, float heading) : source(demo), frames(frames_of(demo)) {
  const RawDemo raw = read_raw_demo(demo);
  left = raw.left;
  keys = raw.description;
  const auto [centered, center] = load_object(catalog(), keys, demo.parent_path());
  scene.objects = {centered, prop({3, 3, 0.1F}, {0, 0, -0.05F}, {0.33F, 0.3F, 0.26F}),
                   prop({0.3F, 0.2F, 0.002F}, {0.12F, 0.1F, 0}, {0.1F, 0.3F, 0.12F}),
                   prop({0.2F, 0.3F, 0.002F}, {-0.13F, -0.14F, 0}, {0.8F, 0.8F, 0.75F})};
  scene.objects[object].color = {0.1F, 0.25F, 0.7F};
  const std::size_t first_bone = scene.objects.size();
  const auto ends = [](const HandPoints& hand, int point) {
    return point == 0
               ? std::array<Vec3, 2>{hand[0], hand[0] + 2 * (hand[0] - hand[hand_point(2, 0)])}
               : std::array{hand[parent_point(point)], hand[point]};
  };
  for (int point = 0; point < hand_point_count; ++point) {
    const auto [from, to] = ends(frames[0].hand, point);
    const float radius = point == 0 ? 0.025F : point % 4 == 1 ? 0.014F : 0.008F;
    scene.objects.push_back(
        {.shapes = {Shape::capsule(Vec3::Zero(), {0, 0, (to - from).norm()}, radius)},
         .color = {0.7F, 0.42F, 0.3F}});
  }
  Eigen::AlignedBox3f path;
  for (const DemoFrame& frame : frames) {
    State& state = states.emplace_back(scene);
    state.objects[object].pose = frame.object * Pose{center};
    path.extend(state.objects[object].pose.position);
    for (int point = 0; point < hand_point_count; ++point) {
      const auto [from, to] = ends(frame.hand, point);
      state.objects[first_bone + point].pose = {from,
                                                Quat::FromTwoVectors(Vec3::UnitZ(), to - from)};
    }
  }

  const Vec3 away = rotation(Vec3::UnitZ(), radians(heading)) * Vec3(-1, 0, 0.55F).normalized();
  scene.view = {path.center() + (0.4F + 0.6F * path.sizes().norm()) * away, path.center(),
                radians(45)};
  const Vec3 right = Vec3::UnitZ().cross(away);
  eye = {scene.view.eye, axes_from(right, -away)};
  camera = {Pixel::Constant(height / 2.F / std::tan(scene.view.vertical_fov / 2)),
            Pixel(width - 1, height - 1) / 2};
}

void Filming::write(const Path& folder) const {
  const auto renderer = catalog().make<Renderer>("embree", {scene});
  const auto video =
      catalog().make<VideoWriter>("ffmpeg", {folder / "video.mp4", width, height, 30, {}});
  for (const State& state : states) video->write(renderer->draw(state, width, height));
  video->finish();
  write_json(folder / "camera.json", {{"fx", camera.focal.x()},
                                      {"fy", camera.focal.y()},
                                      {"cx", camera.center.x()},
                                      {"cy", camera.center.y()}});
  const Pose first = eye.inverse() * frames[0].object;
  write_json(
      folder / "first_pose.json",
      {{"position", json_of(first.position + Vec3(0.003F, -0.002F, 0.008F))},
       {"quaternion_wxyz", json_of(rotation(Vec3(0.04F, -0.03F, 0.03F)) * first.orientation)}});
  Json keypoints = {{"handedness", left ? "left" : "right"}};
  Random random;
  for (const DemoFrame& frame : frames) {
    Json entry;
    for (const Vec3& point : frame.hand)
      entry["pixels"].push_back(
          json_of(camera.project(eye.to_local(point)) + random.normal3(1).head<2>()));
    keypoints["frames"].push_back(entry);
  }
  write_json(folder / "keypoints.json", keypoints);
}

void Filming::write_depth(const Path& folder) const {
  const Options options(Json{{"output", "image"},
                             {"width", width},
                             {"height", height},
                             {"shift", 0},
                             {"turn", 0},
                             {"focal", json_of(camera.focal)},
                             {"center", json_of(camera.center)},
                             {"position", json_of(eye.position)},
                             {"orientation", json_of(eye.orientation)}});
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

Json corrupted(Json demo, Random& random) {
  const auto jump = [&](float chance) -> Vec3 {
    const Vec3 offset = random.uniform(0.05F, 0.15F) * random.normal3(1).normalized();
    return random.chance(chance) ? offset : Vec3::Zero();
  };
  const auto shift = [&](Json& point, const Vec3& offset) {
    point = json_of(Entry(point, "").vector() + offset + random.normal3(0.005F));
  };
  for (Json& frame : demo["frames"]) {
    const Vec3 whole_hand = jump(0.02F);
    for (Json& point : frame["keypoints"]) shift(point, whole_hand + jump(0.02F));
    shift(frame["object_position"], jump(0.03F));
    const Quat error =
        random.chance(0.03F) ? random.orientation() : rotation(random.normal3(radians(3)));
    frame["object_quaternion_wxyz"] =
        json_of(error * Entry(frame["object_quaternion_wxyz"], "").orientation());
    if (random.chance(0.08F)) frame = nullptr;
  }
  return demo;
}

}  // namespace deft::test
