#include <deft/random.hpp>
#include <deft/services/assets.hpp>

#include "mesh_text.hpp"
#include "support/support.hpp"

namespace deft::test {
namespace {

using Groups = std::vector<TriangleMesh>;

constexpr float block_mass = 0.2F;

/// A box's six faces, each cut into its own number of squares a side.
Groups faces_of(const Vec3& size, const Pose& pose, const std::array<int, 6>& cuts) {
  Groups faces(cuts.size());
  for (int number = 0; number < 6; ++number) {
    const auto [axis, upper] = std::div(number, 2);
    const int side = cuts[number];
    for (int index = 0; index < (side + 1) * (side + 1); ++index) {
      const auto [row, column] = std::div(index, side + 1);
      Vec3 share;
      share[axis] = static_cast<float>(upper);
      share[(axis + 2 - upper) % 3] = static_cast<float>(row) / static_cast<float>(side);
      share[(axis + 1 + upper) % 3] = static_cast<float>(column) / static_cast<float>(side);
      faces[number].vertices.push_back(pose * Vec3((share.array() - 0.5F) * size.array()));
      if (row == 0 || column == 0) continue;
      faces[number].triangles.insert(
          faces[number].triangles.end(),
          {{index - side - 2, index - 1, index}, {index - side - 2, index, index - side - 1}});
    }
  }
  return faces;
}

TriangleMesh together(const Groups& groups) {
  TriangleMesh mesh;
  for (const TriangleMesh& group : groups) mesh.append(group);
  return mesh;
}

TriangleMesh turned_over(TriangleMesh mesh, float chance = 1, Random random = Random()) {
  for (auto& corners : mesh.triangles) {
    if (random.chance(chance)) std::swap(corners[1], corners[2]);
  }
  return mesh;
}

Object object_of(const Groups& groups, bool convex = false,
                 std::vector<std::string>* repairs = nullptr) {
  const TemporaryFolder folder;
  write_file(folder / "object.obj", as_obj(groups));
  const auto loader = catalog().make<MeshLoader>("assimp");
  return loader->make_object(loader->read(folder / "object.obj", 1, repairs), block_mass, convex);
}

void check_inertia(const Inertia& found, const Inertia& expected) {
  CHECK((found.center - expected.center).norm() < 5e-5);
  CHECK(found.tensor.isApprox(expected.tensor * (found.mass / expected.mass), 3e-3F));
}

}  // namespace

TEST_CASE(
    "a block is the same solid however it is grouped, wound, doubled, overlapped or divided") {
  const int way = GENERATE(range(0, 11));
  Random random(way);
  const Vec3 size = Vec3::Constant(0.05F) + random.in_cube(0.02F);
  const Pose pose{random.in_cube(0.1F), way % 2 == 0 ? random.orientation() : Quat::Identity()};
  const TriangleMesh whole = box_mesh(size, pose);
  const Groups faces = faces_of(size, pose, {1, 1, 1, 1, 1, 1});
  const auto slice = [&](float from, float to) {
    return box_mesh({(to - from) * size.x(), size.y(), size.z()},
                    pose * Pose{{(from + to - 1) / 2 * size.x(), 0, 0}});
  };
  const auto [name, groups] = std::vector<std::pair<std::string, Groups>>{
      {"a group for each face", faces},
      {"two groups",
       {together({faces[0], faces[2], faces[3]}), together({faces[1], faces[4], faces[5]})}},
      {"wound at random", {turned_over(whole, 0.5F, random)}},
      {"two-sided", {together({whole, turned_over(whole)})}},
      {"twice", {whole, turned_over(together(faces))}},
      {"overlapping parts", {slice(0, 0.7F), turned_over(slice(0.2F, 1))}},
      {"a part within", {whole, box_mesh(size / 3, pose * Pose{size / 5})}},
      {"an inner wall", {together({slice(0, 0.25F), slice(0.25F, 1)})}},
      {"edges that do not match",
       {turned_over(together(faces_of(size, pose, {1, 2, 3, 4, 5, 7})), 0.5F, random)}},
      {"finely divided", faces_of(size, pose, {70, 70, 70, 70, 70, 70})},
      {"finely divided and turned", faces_of(size, pose, {30, 30, 30, 30, 30, 30})}}[way];
  CAPTURE(name);
  std::vector<std::string> repairs;
  const Object block = object_of(groups, /*convex=*/false, &repairs);
  check_inertia(block.inertia, Inertia::solid_box(1, size).moved(pose));
  CHECK(repairs.empty());
  CHECK(block.solid->hulls.size() == 1);
  CHECK(block.solid->surface.triangles.size() < 20'000);
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 direction = pose.orientation * Vec3::Unit(axis);
    CHECK(reach_along(block, direction) ==
          near(pose.position.dot(direction) + size[axis] / 2, 3e-4));
  }
}

TEST_CASE("convex parts may be cut across by groups, and count once where they overlap") {
  const Vec3 size(0.06F, 0.04F, 0.03F);
  const Vec3 part(0.04F, 0.04F, 0.03F);
  Groups groups = faces_of(part, {{-0.01F, 0, 0}}, {1, 1, 1, 1, 1, 1});
  groups.push_back(turned_over(box_mesh({0.05F, 0.04F, 0.03F}, {{0.005F, 0, 0}})));
  const Object block = object_of(groups, /*convex=*/true);
  CHECK(block.solid->hulls.size() == 2);
  check_inertia(block.inertia, Inertia::solid_box(1, size));
}

TEST_CASE("crossed bars keep the hollows between them, and a sealed cavity has no mass") {
  const Object cross = object_of({box_mesh({0.1F, 0.02F, 0.02F}), box_mesh({0.02F, 0.1F, 0.02F})});
  check_inertia(cross.inertia, Inertia::solid_box(5, {0.1F, 0.02F, 0.02F}) +
                                   Inertia::solid_box(5, {0.02F, 0.1F, 0.02F}) +
                                   Inertia::solid_box(-1, Vec3::Constant(0.02F)));
  CHECK(distance(cross, {0.035F, 0.035F, 0}).distance == near(0.025, 0.003));

  const Vec3 aside(0.005F, 0, 0);
  const TriangleMesh walls = together(
      {box_mesh(Vec3::Constant(0.06F)), turned_over(box_mesh(Vec3::Constant(0.04F), {aside}))});
  for (const TriangleMesh& mesh : {walls, turned_over(walls)}) {
    check_inertia(object_of({mesh}).inertia,
                  Inertia::solid_box(216, Vec3::Constant(0.06F)) +
                      Inertia::solid_box(-64, Vec3::Constant(0.04F), aside));
  }
}

TEST_CASE("a tray whose wall has no thickness is reported as filled") {
  Groups tray = faces_of({0.06F, 0.08F, 0.02F}, {}, {1, 1, 1, 1, 1, 1});
  tray.pop_back();
  std::vector<std::string> repairs;
  CHECK(distance(object_of(tray, /*convex=*/false, &repairs), Vec3::Zero()).distance < 0);
  REQUIRE(repairs.size() == 1);
  CHECK_THAT(repairs[0], ContainsSubstring("object.obj is open in 1 place, up to 100 mm wide") &&
                             ContainsSubstring("filled"));
}

}  // namespace deft::test
