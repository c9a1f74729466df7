// Reads a demo's bodies, its tool part and its fixtures.
#include <fmt/format.h>

#include <deft/error.hpp>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr Bounds object_sizes{0.005, 1};    // m
constexpr Bounds object_masses{1e-4, 100};  // kg
constexpr float least_size = 0.001F;
constexpr std::size_t max_shapes = 64;
constexpr std::size_t max_fixtures = 16;

float read_length(const Entry& entry, float scale) {
  return scale * entry.number({least_size / scale, object_sizes.high / scale});
}

Vec3 read_sides(const Entry& entry, float scale) {
  Vec3 size = entry.vector() * scale;
  if (size.minCoeff() < least_size) entry.fail("each side must be at least 1 mm");
  return size;
}

std::array<Vec3, 2> read_ends(const Entry& entry, float scale) {
  return {scale * entry["from"].vector(), scale * entry["to"].vector()};
}

Shape read_shape(const Entry& entry, float scale) {
  entry.reject_near_misses({"box", "position", "turn_degrees", "radius", "from", "to"});
  if (!entry.has("box")) {
    const auto [from, to] = read_ends(entry, scale);
    return Shape::capsule(from, to, read_length(entry["radius"], scale));
  }
  const Vec3 size = read_sides(entry["box"], scale);
  const float rounding = entry.has("radius") ? read_length(entry["radius"], scale) : 0;
  if (2 * rounding > size.minCoeff())
    entry["radius"].fail("it is over half of the box's shortest side");
  return Shape::box(size, {scale * entry.vector_or_zero("position"), entry.turn("turn_degrees")},
                    rounding);
}

/// Walls around a regular polygon. The origin is the middle of the mouth, and z points out of it.
std::vector<Shape> read_socket(const Entry& entry, float scale) {
  constexpr float wall = 0.02F;  // m
  entry.reject_near_misses({"diameter", "depth", "sides"});
  const float inner = read_length(entry["diameter"], scale) / 2;
  const float depth = read_length(entry["depth"], scale);
  const int sides = entry.has("sides") ? static_cast<int>(entry["sides"].number({3, 32})) : 8;
  const float half_angle = pi / static_cast<float>(sides);
  std::vector<Shape> walls;
  for (int side = 0; side < sides; ++side) {
    const Pose turn{Vec3::Zero(),
                    rotation(Vec3::UnitZ(), 2 * half_angle * static_cast<float>(side))};
    walls.push_back(Shape::box({wall, 2 * (inner + wall) * std::tan(half_angle), depth},
                               turn * Pose{{inner + wall / 2, 0, -depth / 2}}));
  }
  return walls;
}

/// Which of `keys` the entry has. It must have exactly one.
std::string only_key(const Entry& entry, const std::array<std::string, 3>& keys) {
  const auto present = [&entry](const std::string& key) { return entry.has(key); };
  if (std::ranges::count_if(keys, present) != 1)
    entry.fail(fmt::format(R"(give one of "{}", "{}" and "{}")", keys[0], keys[1], keys[2]));
  return *std::ranges::find_if(keys, present);
}

std::vector<Shape> read_shapes(const Entry& owner, const std::string& key, float scale) {
  if (key == "box") return {Shape::box(read_sides(owner[key], scale))};
  if (key == "socket") return read_socket(owner[key], scale);
  const std::vector<Entry> entries = owner[key].items();
  if (entries.empty() || entries.size() > max_shapes)
    owner[key].fail(
        fmt::format("expected from 1 to {} shapes, found {}", max_shapes, entries.size()));
  std::vector<Shape> shapes;
  shapes.reserve(entries.size());
  for (const Entry& entry : entries) shapes.push_back(read_shape(entry, scale));
  return shapes;
}

/// Each shape counts as the solid box around it, at one density.
Object made_of(std::string name, std::vector<Shape> shapes, float mass) {
  const auto size = [](const Shape& shape) -> Vec3 {
    return 2 * (shape.half_extents.array() + shape.radius);
  };
  float volume = 0;
  for (const Shape& shape : shapes) volume += size(shape).prod();
  Object object{.name = std::move(name), .shapes = std::move(shapes)};
  for (const Shape& shape : object.shapes) {
    object.inertia =
        object.inertia +
        Inertia::solid_box(mass * size(shape).prod() / volume, size(shape)).moved(shape.pose);
  }
  return object;
}

Tool read_tool(const Entry& entry, float scale) {
  entry.reject_near_misses({"use", "from", "to", "radius"});
  const bool wipes = index_of("tool use", entry["use"].text(), {"wipe", "strike"}) == 0;
  return {wipes ? Tool::Use::wipe : Tool::Use::strike, read_ends(entry, scale),
          read_length(entry["radius"], scale)};
}

}  // namespace

Eigen::AlignedBox3f bounds_of(const Draft& draft) {
  Eigen::AlignedBox3f bounds;
  for (const TriangleMesh& part : draft.parts) bounds.extend(part.bounds());
  for (int axis = 0; axis < 3 && draft.parts.empty(); ++axis) {
    bounds.min()[axis] = -reach_along(draft.demo.object, -Vec3::Unit(axis));
    bounds.max()[axis] = reach_along(draft.demo.object, Vec3::Unit(axis));
  }
  return bounds;
}

void read_object(const Entry& root, const Path& folder, const MeshLoader& loader, Draft& draft) {
  root.reject_near_misses(
      {"mesh", "units", "mesh_units", "convex_parts", "box", "shapes", "tool", "mass"});
  const float scale = metres_per_mesh_unit(root.json());
  if (root.has("mass")) draft.demo.stated_mass = draft.mass = root["mass"].number(object_masses);
  if (const std::string key = only_key(root, {"mesh", "box", "shapes"}); key == "mesh") {
    draft.parts = loader.read(folder / root[key].text(), scale, &draft.demo.repairs);
    draft.convex_parts = root.has("convex_parts") && root["convex_parts"].flag();
  } else {
    draft.demo.object = made_of("object", read_shapes(root, key, scale), draft.mass);
  }
  if (const float size = bounds_of(draft).sizes().maxCoeff();
      size < object_sizes.low || size > object_sizes.high) {
    root.fail(fmt::format(
        R"(the object is {:.3g} m across, outside {} to {} m; give the mesh's units as "mesh_units": "m", "cm" or "mm")",
        size, object_sizes.low, object_sizes.high));
  }
  if (root.has("tool")) draft.demo.tool = read_tool(root["tool"], scale);
}

std::vector<Object> read_fixtures(const Entry& list, const Axes& axes) {
  std::vector<Object> fixtures;
  std::vector<std::string> names{"table", "object"};
  for (const Entry& entry : list.items()) {
    if (fixtures.size() == max_fixtures)
      list.fail(fmt::format("at most {} fixtures", max_fixtures));
    entry.reject_near_misses({"name", "box", "shapes", "socket", "position", "turn_degrees"});
    const std::string name = entry["name"].text();
    if (std::ranges::contains(names, name)) entry["name"].fail("that name is taken");
    names.push_back(name);
    Object& fixture = fixtures.emplace_back(made_of(
        name, read_shapes(entry, only_key(entry, {"box", "shapes", "socket"}), axes.scale), 1));
    fixture.fixed = true;
    // A fixture's own z axis is up until it is turned, whichever way the file's axes lie.
    fixture.pose = {axes.point(entry["position"]),
                    axes.upright * entry.turn("turn_degrees") * axes.upright.conjugate()};
  }
  return fixtures;
}

std::vector<Object> read_other_bodies(const Entry& list, float scale,
                                      const std::vector<Object>& fixtures) {
  std::vector<Object> bodies;
  for (const Entry& entry : list.items()) {
    if (bodies.size() + fixtures.size() == max_fixtures)
      list.fail(fmt::format("at most {} other bodies and fixtures together", max_fixtures));
    entry.reject_near_misses({"name", "box", "shapes", "mesh", "mass", "joint"});
    const std::string name = entry["name"].text();
    const auto has_name = [&](const std::vector<Object>& others) {
      return std::ranges::contains(others, name, &Object::name);
    };
    if (name == "table" || name == "object" || has_name(bodies) || has_name(fixtures))
      entry["name"].fail("that name is taken");
    if (entry.has("joint")) entry["joint"].fail("no backend simulates an object's own joints");
    const std::string key = only_key(entry, {"box", "shapes", "mesh"});
    if (key == "mesh")
      entry["mesh"].fail(R"(only the object can be a mesh; give this body as "box" or "shapes")");
    const float mass = entry.has("mass") ? entry["mass"].number(object_masses) : Draft{}.mass;
    bodies.push_back(made_of(name, read_shapes(entry, key, scale), mass));
  }
  return bodies;
}

}  // namespace deft::demo

deft::Object deft::object_from(const Json& description) {
  const Entry entry(description, "");
  entry.reject_near_misses({"box", "shapes"});
  return demo::made_of("object", demo::read_shapes(entry, entry.has("box") ? "box" : "shapes", 1),
                       demo::Draft{}.mass);
}
