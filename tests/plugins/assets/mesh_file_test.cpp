#include <fmt/format.h>

#include <deft/random.hpp>
#include <deft/services/assets.hpp>

#include "mesh_text.hpp"
#include "support/support.hpp"

namespace deft::test {
namespace {

Vec3 brick_size() { return {0.04F, 0.06F, 0.1F}; }
Pose brick_pose() { return {{0.01F, -0.02F, 0.3F}, rotation(Vec3(0.3F, 0.2F, -0.5F))}; }

template <class Value>
std::string bytes_of(const Value* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Value)};
}
std::string word(std::size_t value) {
  const auto narrow = static_cast<std::uint32_t>(value);
  return bytes_of(&narrow);
}

std::string as_stl(const TriangleMesh& mesh) {
  std::string bytes = std::string(80, ' ') + word(mesh.triangles.size());
  for (const auto& triangle : mesh.triangles) {
    bytes.append(12, '\0');
    for (const int corner : triangle) bytes += bytes_of(&mesh.vertices[corner]);
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string as_ply(const TriangleMesh& mesh) {
  std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty "
      "float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      mesh.vertices.size(), mesh.triangles.size());
  for (const Vec3& v : mesh.vertices) text += fmt::format("{} {} {}\n", v.x(), v.y(), v.z());
  for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("3 {} {} {}\n", a, b, c);
  return text;
}

/// The brick at the origin, under a node that carries its pose.
std::string brick_glb() {
  const TriangleMesh mesh = box_mesh(brick_size());
  const auto [at, turn] = brick_pose();
  Json scene = Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                    {"bufferView": 1, "componentType": 5125, "count": 36, "type": "SCALAR"}],
      "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 144}],
      "buffers": [{"byteLength": 240}]})");
  scene["nodes"][0] = {{"mesh", 0},
                       {"translation", {at.x(), at.y(), at.z()}},
                       {"rotation", {turn.x(), turn.y(), turn.z(), turn.w()}}};
  std::string text = scene.dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::string chunks = word(text.size()) + "JSON" + text + word(240) +
                             std::string("BIN\0", 4) + bytes_of(mesh.vertices.data(), 8) +
                             bytes_of(mesh.triangles.data(), 12);
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

Object load_object(const Path& file, float scale, bool convex) {
  const auto loader = catalog().make<MeshLoader>("assimp");
  return loader->make_object(loader->read(file, scale), 0.3F, convex);
}

}  // namespace

TEST_CASE("a brick has its closed-form inertia in every format, and as people save it") {
  const TriangleMesh clean = box_mesh(brick_size(), brick_pose());
  TriangleMesh millimetres = clean;
  for (Vec3& vertex : millimetres.vertices) vertex *= 1000;
  TriangleMesh holed = clean;
  holed.triangles.resize(10);
  TriangleMesh inside_out = clean;
  for (auto& corners : inside_out.triangles) std::swap(corners[0], corners[1]);
  TriangleMesh one_flipped = clean;
  one_flipped.triangles[3] = inside_out.triangles[3];

  const TemporaryFolder folder;
  const Inertia expected = Inertia::solid_box(0.3F, brick_size()).moved(brick_pose());
  for (const auto& [name, bytes] :
       std::map<std::string, std::string>{{"a.obj", as_obj({clean})},
                                          {"a.STL", as_stl(clean)},
                                          {"a.ply", as_ply(clean)},
                                          {"a.glb", brick_glb()},
                                          {"windows.obj", "\xEF\xBB\xBF" + as_obj({clean}, "\r\n")},
                                          {"mm.obj", as_obj({millimetres})},
                                          {"holed.obj", as_obj({holed})},
                                          {"inside out.obj", as_obj({inside_out})},
                                          {"flipped.obj", as_obj({one_flipped})}}) {
    CAPTURE(name);
    write_file(folder / name, bytes);
    const Object brick =
        load_object(folder / name, name == "mm.obj" ? 0.001F : 1, /*convex=*/false);
    CHECK((brick.inertia.center - expected.center).norm() < 1e-6);
    CHECK(brick.inertia.tensor.isApprox(expected.tensor, 1e-4F));
    CHECK(distance(brick, brick_pose() * Vec3(0.03F, 0, 0)).distance == near(0.01, 1.5e-3));
  }
}

TEST_CASE("a mesh's distance grid agrees with the closed form, inside, outside and beyond it") {
  const Shape shape = Shape::box(brick_size(), brick_pose());
  const Vec3 half(0.04F, 0.06F, 0.05F);  // Cut in two, to show that the cut is no surface.
  const Object brick = catalog().make<MeshLoader>("assimp")->make_object(
      {box_mesh(half, brick_pose() * Pose{{0, 0, 0.025F}}),
       box_mesh(half, brick_pose() * Pose{{0, 0, -0.025F}})},
      1, /*convex=*/true);
  Random random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const Vec3 point = brick_pose() * random.in_cube(trial % 2 == 0 ? 0.05F : 0.2F);
    const SurfaceDistance exact = distance(shape, point);
    const SurfaceDistance found = distance(brick, point);
    CAPTURE(trial, exact.distance);
    if (exact.distance > 0.004F && exact.distance < DistanceGrid::padding) {
      REQUIRE(found.distance == near(exact.distance, 4e-4));
      REQUIRE(found.normal.dot(exact.normal) > 0.95);
    } else {
      REQUIRE(found.distance == near(exact.distance, 1.5e-3 + 0.12 * std::abs(exact.distance)));
    }
  }
}

TEST_CASE("a concave mesh keeps its hollow, and its hulls are cached by content") {
  const TemporaryFolder folder;
  TriangleMesh corner;  // An L, 30 mm thick.
  for (const float z : {0.F, 0.03F}) {
    for (const auto& [x, y] : std::vector<std::array<float, 2>>{
             {0, 0}, {0.1F, 0}, {0.1F, 0.03F}, {0.03F, 0.03F}, {0.03F, 0.1F}, {0, 0.1F}})
      corner.vertices.emplace_back(x, y, z);
  }
  for (int k = 0; k < 6; ++k) {
    corner.triangles.insert(corner.triangles.end(),
                            {{k, (k + 1) % 6, 6 + (k + 1) % 6}, {k, 6 + (k + 1) % 6, 6 + k}});
    if (k < 4)
      corner.triangles.insert(corner.triangles.end(), {{0, k + 2, k + 1}, {6, 7 + k, 8 + k}});
  }
  write_file(folder / "l.obj", as_obj({corner}));
  CHECK_THAT(refusal([&] { load_object(folder / "l.obj", 1, /*convex=*/true); }),
             ContainsSubstring("part 1 of the mesh is not convex"));

  setenv("DEFT_CACHE", (folder / "cache").c_str(), 1);
  const Object first = load_object(folder / "l.obj", 1, /*convex=*/false);
  CHECK(distance(first, {0.06F, 0.06F, 0.015F}).distance == near(0.03, 0.006));
  const Path entry = *std::filesystem::directory_iterator(folder / "cache");
  const auto written = std::filesystem::last_write_time(entry);
  std::filesystem::rename(folder / "l.obj", folder / "renamed.obj");
  CHECK((load_object(folder / "renamed.obj", 1, /*convex=*/false).solid->hulls ==
         first.solid->hulls));
  CHECK((std::filesystem::last_write_time(entry) == written));
  write_file(entry, "damaged");
  CHECK((load_object(folder / "renamed.obj", 1, /*convex=*/false).solid->hulls ==
         first.solid->hulls));
  unsetenv("DEFT_CACHE");
}

TEST_CASE("with no home, no cache lands in the working folder") {
  const TemporaryFolder folder;
  write_file(folder / "brick.obj", as_obj({box_mesh(Vec3::Constant(0.05F))}));
  Json demo = read_json(DEFT_SOURCE "/tasks/pick_up/data/demos/cube_lift/demo.json");
  demo.erase("box");
  demo["mesh"] = "brick.obj";
  write_json(folder / "demo.json", demo);
  std::filesystem::create_directory(folder / "work");
  std::vector<std::string> command{
      "env", "-C", folder / "work", "-u", "HOME", "-u", "XDG_CACHE_HOME", "-u", "DEFT_CACHE"};
  for (const std::string& word :
       deft_command({"retarget", folder / "demo.json", "--out", folder / "out"}))
    command.push_back(word);
  CHECK(Process(command).wait().status == 0);
  CHECK(std::filesystem::is_empty(folder / "work"));
}

TEST_CASE("a file that is no solid is refused with its name and the cause") {
  const auto [name, bytes, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"a.fbx", "", "must be an .obj"},
       {"a.obj", "", "not a mesh"},
       {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "not a mesh"},
       {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "encloses no volume"},
       {"a.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not finite"},
       {"a.glb", "glTF and then nothing of use", "not a mesh"}}));
  const TemporaryFolder folder;
  write_file(folder / name, bytes);
  CHECK_THAT(refusal([&] { load_object(folder / name, 1, /*convex=*/false); }),
             ContainsSubstring(name) && ContainsSubstring(cause));
}

}  // namespace deft::test
