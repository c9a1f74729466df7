#include "film_set.hpp"

#include <deft/random.hpp>
#include <deft/services/entry.hpp>

namespace deft::bench {
namespace {

constexpr int object = 0;

Object prop(const Vec3& size, const Vec3& position, const Vec3& color) {
  Object box = Object::box("prop", size, 1);
  box.pose.position = position;
  box.color = color;
  return box;
}

}  // namespace

FilmSet::FilmSet(std::vector<DemoFrame> motion, bool left, const CenteredObject& handled,
                 float heading)
    : left(left), frames(std::move(motion)) {
  const auto& [centered, center] = handled;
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

void FilmSet::film(const Catalog& catalog, const Path& folder) const {
  const auto renderer = catalog.make<Renderer>("embree", {scene});
  const auto video =
      catalog.make<VideoWriter>("ffmpeg", {folder / "video.mp4", width, height, 30, {}});
  for (const State& state : states) video->write(renderer->draw(state, width, height));
  video->finish();
  write_json(folder / "camera.json", {{"fx", camera.focal.x()},
                                      {"fy", camera.focal.y()},
                                      {"cx", camera.center.x()},
                                      {"cy", camera.center.y()}});
  const Pose first = eye.inverse() * frames[0].object;
  write_json(
      folder / "first_pose.json",
      {{"position", list_of(first.position + Vec3(0.003F, -0.002F, 0.008F))},
       {"quaternion_wxyz", list_of(rotation(Vec3(0.04F, -0.03F, 0.03F)) * first.orientation)}});
  Json keypoints = {{"handedness", left ? "left" : "right"}};
  Random random;
  for (const DemoFrame& frame : frames) {
    Json entry;
    for (const Vec3& point : frame.hand)
      entry["pixels"].push_back(
          list_of(camera.project(eye.to_local(point)) + random.normal3(1).head<2>()));
    keypoints["frames"].push_back(entry);
  }
  write_json(folder / "keypoints.json", keypoints);
}

}  // namespace deft::bench
