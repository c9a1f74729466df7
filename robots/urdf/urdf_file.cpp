// From a URDF's text and meshes to a Model.
#include <console_bridge/console.h>
#include <fmt/format.h>
#include <urdf_parser/urdf_parser.h>

#include <deft/error.hpp>
#include <deft/services/assets.hpp>
#include <deft/services/mesh_location.hpp>
#include <model.hpp>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

namespace deft::urdf_robot {
namespace {

/// After some errors urdfdom only logs, and returns a model with parts left out.
class FirstError : public console_bridge::OutputHandler {
 public:
  FirstError() { console_bridge::useOutputHandler(this); }
  FirstError(const FirstError&) = delete;
  FirstError& operator=(const FirstError&) = delete;
  ~FirstError() override { console_bridge::restorePreviousOutputHandler(); }

  void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/,
           int /*line*/) override {
    // The cause may come as a warning, and the link or joint that it is in comes after it.
    if (level < console_bridge::CONSOLE_BRIDGE_LOG_ERROR) {
      if (text.contains("geometry")) cause_ = text;
    } else if (cause_.empty()) {
      message = cause_ = text.substr(0, 300);
    } else if (!std::exchange(placed_, true)) {
      message = fmt::format("{:.300}; {:.300}", cause_, text);
    }
  }

  std::string message;

 private:
  std::string cause_;
  bool placed_ = false;
};

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

urdf::ModelInterfaceSharedPtr parse(const std::string& text, std::vector<std::string>& repairs) {
  // urdfdom frees a chain of links by recursion, so a huge one must not reach it.
  if (occurrences(text, "<link") > 4 * max_links)
    throw InputError(fmt::format("it has over {} links, which is the limit", max_links));
  static std::mutex logging;
  const std::scoped_lock lock(logging);
  FirstError error;
  auto model = urdf::parseURDF(mended_urdf(text, repairs));
  if (model && error.message.empty()) return model;
  const char* hint = "";
  if (text.contains("<xacro:")) hint = ". Expand it with xacro first";
  if (text.contains("<capsule") && text.find(R"(version="1.1")") == std::string::npos)
    hint = R"(. A capsule needs <robot version="1.1">)";
  throw InputError(fmt::format("not a valid URDF: {}{}", error.message, hint));
}

Vec3 vector_of(const urdf::Vector3& vector) {
  return Eigen::Vector3d(vector.x, vector.y, vector.z).cast<float>();
}

Pose pose_of(const urdf::Pose& pose) {
  const urdf::Rotation& turn = pose.rotation;
  return {vector_of(pose.position),
          Eigen::Quaterniond(turn.w, turn.x, turn.y, turn.z).cast<float>()};
}

Inertia inertia_from(const urdf::Inertial& given) {
  Eigen::Matrix3d tensor;
  tensor << given.ixx, given.ixy, given.ixz, given.ixy, given.iyy, given.iyz, given.ixz, given.iyz,
      given.izz;
  return Inertia{static_cast<float>(given.mass), Vec3::Zero(), tensor.cast<float>()}.moved(
      pose_of(given.origin));
}

void require_metres(const Geometry& geometry) {
  constexpr float largest = 10;  // m
  for (const auto& [points, radius] : geometry.lumps()) {
    if (std::ranges::any_of(points,
                            [&](const Vec3& point) { return !(point.norm() + radius < largest); }))
      throw InputError(
          R"(its geometry is over 10 m across; a mesh in millimetres needs scale="0.001 0.001 0.001")");
  }
}

class Reader {
 public:
  Reader(const Catalog& catalog, const Path& file, const std::map<std::string, Path>& packages)
      : catalog_(catalog),
        folder_(std::filesystem::absolute(file).parent_path()),
        packages_(packages) {}

  Model read(const std::string& text) {
    const urdf::ModelInterfaceSharedPtr parsed = parse(text, model_.repairs);
    const urdf::ModelInterface& source = *parsed;
    model_.robot.name = source.getName();
    if (source.links_.size() > max_links)
      throw InputError(fmt::format("it has over {} links, which is the limit", max_links));
    // Mending has left visual geometry only if there is no other.
    if (std::ranges::any_of(source.links_,
                            [](const auto& link) { return !link.second->visual_array.empty(); }))
      model_.repairs.emplace_back("no link has collision geometry, so the visual geometry is used");
    add(*source.getRoot(), -1);
    for (const auto& [name, link] : source.links_) {
      if (reached_.contains(name)) continue;
      for (const auto& each : source.links_)
        each.second->child_links.clear();  // Or they would keep each other alive.
      throw InputError(fmt::format("link '{}': its joints form a loop", name));
    }
    for (int follower = 0; const Joint& joint : model_.robot.joints) {
      if (const auto& mimic = source.getJoint(joint.name)->mimic) {
        model_.robot.couplings.push_back(
            {follower,
             index_of(fmt::format("moving joint for '{}' to mimic:", joint.name), mimic->joint_name,
                      names_of(model_.robot.joints)),
             static_cast<float>(mimic->multiplier), static_cast<float>(mimic->offset)});
      }
      ++follower;
    }
    return std::move(model_);
  }

 private:
  /// Children come in the order of their joints' names, whatever the file's.
  void add(const urdf::Link& source, int parent) {
    if (!reached_.insert(source.name).second)
      throw InputError(fmt::format("link '{}': it is the child of two joints", source.name));
    Link link{source.name, parent};
    if (source.inertial) link.inertia = inertia_from(*source.inertial);
    std::optional<Joint> joint;
    if (parent >= 0) {
      link.origin = pose_of(source.parent_joint->parent_to_joint_origin_transform);
      joint = joint_from(*source.parent_joint);
    }
    const int index = joint ? model_.robot.add(link, *joint) : model_.robot.add(link);
    try {
      constexpr float farthest = 100;  // m
      if (!(link.origin.position.norm() < farthest && link.origin.orientation.coeffs().allFinite()))
        throw InputError("its origin is over 100 m from its parent's; URDF lengths are in metres");
      Geometry& geometry = model_.geometry.emplace_back();
      for (const auto& part : source.collision_array)
        geometry.add(geometry_from(*part->geometry), pose_of(part->origin));
      for (const auto& part : source.visual_array)
        geometry.add(geometry_from(*part->geometry), pose_of(part->origin));
      require_metres(geometry);
    } catch (const InputError& error) {
      throw InputError(fmt::format("link '{}': {}", source.name, error.what()));
    }
    for (const auto& child : source.child_links) add(*child, index);
  }

  std::optional<Joint> joint_from(const urdf::Joint& source) {
    const auto refuse = [&](const std::string& cause) {
      return InputError(fmt::format("joint '{}': {}", source.name, cause));
    };
    if (source.type == urdf::Joint::FIXED) return std::nullopt;
    if (source.type == urdf::Joint::FLOATING || source.type == urdf::Joint::PLANAR) {
      model_.repairs.push_back(
          fmt::format("joint '{}' floats or slides in a plane, and is held fixed", source.name));
      return std::nullopt;
    }
    if (model_.robot.joints.size() == max_joints)
      throw refuse(fmt::format("{} moving joints is the limit", max_joints));
    Joint joint{
        .name = source.name,
        .type = source.type == urdf::Joint::PRISMATIC ? JointType::prismatic : JointType::revolute,
        .axis = vector_of(source.axis).normalized(),
        .lower = -pi,
        .upper = pi};
    if (!(joint.axis.norm() > 0.5F)) throw refuse("its axis has no direction");
    if (source.type == urdf::Joint::CONTINUOUS) {
      model_.repairs.push_back(
          fmt::format("joint '{}' is continuous, and is limited to one turn", source.name));
    } else {
      joint.lower = static_cast<float>(source.limits->lower);
      joint.upper = static_cast<float>(source.limits->upper);
      if (!(joint.lower <= joint.upper && joint.upper - joint.lower < 1e6F))
        throw refuse("its lower limit is above its upper one, or they are not finite");
    }
    if (source.limits && source.limits->velocity > 0)
      joint.max_speed = static_cast<float>(source.limits->velocity);
    if (source.dynamics) {
      joint.damping = std::max(0.F, static_cast<float>(source.dynamics->damping));
      joint.friction = std::max(0.F, static_cast<float>(source.dynamics->friction));
    }
    model_.efforts.push_back(source.limits ? static_cast<float>(source.limits->effort) : 0);
    return joint;
  }

  /// A primitive with no size, which some files use to mark a frame, is nothing.
  Geometry geometry_from(const urdf::Geometry& source) {
    const auto solid = [](const Shape& shape) {
      const bool has_size = shape.radius != 0 || shape.dimensions() >= 2;
      return has_size ? Geometry{.primitives = {shape}} : Geometry{};
    };
    const auto size = [](double length) { return static_cast<float>(std::abs(length)); };
    if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&source))
      return solid(Shape::sphere(Vec3::Zero(), size(sphere->radius)));
    if (const auto* box = dynamic_cast<const urdf::Box*>(&source))
      return solid(Shape::box(vector_of(box->dim).cwiseAbs()));
    if (const auto* capsule = dynamic_cast<const urdf::Capsule*>(&source))
      return solid({{}, {0, 0, size(capsule->length) / 2}, size(capsule->radius)});
    if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(&source)) {
      if (size(cylinder->radius) == 0) return {};
      return {.cylinders = {{{}, size(cylinder->radius), size(cylinder->length)}}};
    }
    const auto& mesh = dynamic_cast<const urdf::Mesh&>(source);
    const Path file = locate(mesh.filename);
    if (!meshes_.contains(file))
      meshes_[file] = catalog_.make<MeshLoader>("assimp")->read_triangles(file);
    Geometry geometry{.mesh = meshes_[file]};
    for (Vec3& vertex : geometry.mesh.vertices) vertex = vertex.cwiseProduct(vector_of(mesh.scale));
    return geometry;
  }

  [[nodiscard]] Path locate(const std::string& name) const {
    Path file = locate_mesh(name, folder_, packages_);
    if (!file.empty()) return file;
    constexpr std::size_t start = std::string_view("package://").size();
    throw InputError(fmt::format(
        R"({} is not under {} or a folder above it; add "packages": {{"{}": "FOLDER"}} to a description)",
        name, folder_.string(), name.substr(start, name.find_first_of("/\\", start) - start)));
  }

  const Catalog& catalog_;
  Path folder_;
  const std::map<std::string, Path>& packages_;
  Model model_;
  std::set<std::string> reached_;
  std::map<Path, TriangleMesh> meshes_;
};

}  // namespace

Model read_urdf(const Catalog& catalog, const Path& file,
                const std::map<std::string, Path>& packages) {
  const std::string text = read_text(file, max_urdf_bytes);
  try {
    return Reader(catalog, file, packages).read(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace deft::urdf_robot
