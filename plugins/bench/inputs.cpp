#include "inputs.hpp"

#include <fmt/format.h>

#include <deft/services/entry.hpp>

#include "film_set.hpp"

namespace deft::bench {
namespace {

/// Rings of vertices about z; the first and last are single points, many times over.
std::string waisted_cube(int triangles) {
  constexpr float half_side = 0.025F;  // m
  const int steps = static_cast<int>(std::sqrt(triangles / 2));
  std::string obj;
  for (int ring = 0; ring <= steps; ++ring) {
    for (int step = 0; step < steps; ++step) {
      const float unit = pi / static_cast<float>(steps);
      Vec3 point = rotation(Vec3::UnitZ(), 2 * unit * static_cast<float>(step)) *
                   (rotation(Vec3::UnitY(), unit * static_cast<float>(ring)) * Vec3::UnitZ());
      point /= point.lpNorm<Eigen::Infinity>();
      point.x() *= 0.6F + 0.4F * square(point.z());
      point *= half_side;
      obj += fmt::format("v {:.6f} {:.6f} {:.6f}\n", point.x(), point.y(), point.z());
    }
  }
  for (int first = 1; first <= steps * steps; first += steps) {
    for (int step = 0; step < steps; ++step) {
      const int next = (step + 1) % steps;
      obj += fmt::format("f {} {} {} {}\n", first + step, first + steps + step,
                         first + steps + next, first + next);
    }
  }
  return obj;
}

}  // namespace

Path write_demo(const Catalog& catalog, const Path& folder, int slowdown, int triangles) {
  make_folder(folder);
  Json demo = {
      {"version", 1}, {"fps", demo_rate / static_cast<float>(slowdown)}, {"handedness", "right"}};
  if (triangles > 0) {
    write_file(folder / "object.obj", waisted_cube(triangles));
    demo["mesh"] = "object.obj";
  } else {
    demo["box"] = {0.05, 0.05, 0.05};
  }
  const Demo lift = load_demos(catalog, find_demos(catalog, "cube_lift")).front();
  for (const DemoFrame& frame : lift.frames) {
    Json entry = {{"object_position", list_of(frame.object.position)},
                  {"object_quaternion_wxyz", list_of(frame.object.orientation)}};
    for (const Vec3& point : frame.hand) entry["keypoints"].push_back(list_of(point));
    demo["frames"].push_back(entry);
  }
  write_json(folder / "demo.json", demo);
  return folder / "demo.json";
}

void write_video(const Catalog& catalog, const Path& folder, int slowdown) {
  const Demo demo = load_demos(catalog, {write_demo(catalog, folder, slowdown)}).front();
  constexpr float heading = 250;  // Degrees; from here the hand leaves part of the cube in view.
  FilmSet(demo.frames, demo.left, {demo.object}, heading).film(catalog, folder);
}

}  // namespace deft::bench
