#include "model.hpp"

#include <fmt/format.h>

#include <deft/physics.hpp>
#include <deft/solid.hpp>
#include <map>
#include <ranges>

namespace deft::mujoco {
namespace {

/// MuJoCo caches the inertia of a body whose centre of mass is at its origin, and would then ignore
/// our changes to mass and armature. Centres are compiled this far off, m, and put right after.
constexpr double off_center = 1e-4;
constexpr float least_mass = 1e-9F;

/// Stiff, with the shortest time constant that the step allows.
void harden(double* reference, double* impedance, double time_step) {
  reference[0] = 2 * time_step;
  reference[1] = 1;
  impedance[0] = 0.98;
  impedance[1] = 0.999;
}

class Builder {
 public:
  Builder(const Scene& scene, const Mechanism& mechanism, double time_step)
      : scene_(scene), mechanism_(mechanism), time_step_(time_step) {
    spec_->compiler.degree = 0;
    spec_->memory = 4 << 20;
    mjOption& option = spec_->option;
    option.timestep = time_step;
    copy(scene.gravity, option.gravity);
    option.cone = mjCONE_ELLIPTIC;
    option.impratio = 10;  // As in the Shadow Hand's own model; less lets a pinch creep.
    option.disableflags |= mjDSBL_AUTORESET;
    add_robot();
    add_objects();
    add_pairs();
  }

  /// The solver's settings in MuJoCo Playground's hand tasks, and the Jacobian that suits a hand.
  void tune_for_speed() {
    mjOption& option = spec_->option;
    option.jacobian = mjJAC_SPARSE;
    option.iterations = 5;
    option.ls_iterations = 8;
    option.tolerance = 1e-4;
  }

  void compile(Model& model) const {
    model.compiled.reset(mj_compile(spec_.get(), nullptr));
    if (!model.compiled)
      throw UnsupportedScene(fmt::format("mujoco: {}", mjs_getError(spec_.get())));
    model.part_of_geom.resize(model.compiled->ngeom);
    for (const auto& [key, geoms] : geoms_) {
      for (const Geom& geom : geoms)
        model.part_of_geom[mjs_getId(geom.element)] = {key.first, key.second};
    }
    for (const mjsJoint* joint : joints_) model.joints.push_back(mjs_getId(joint->element));
    for (const mjsBody* body : objects_) model.object_bodies.push_back(mjs_getId(body->element));
    for (const mjsBody* body : bodies_)
      model.compiled->body_ipos[3L * mjs_getId(body->element)] -= off_center;
  }

 private:
  struct Geom {
    mjsElement* element;
    std::string name;
    double margin;
    bool foot = false;
  };

  static void set_inertia(mjsBody& body, const Inertia& inertia) {
    const auto [frame, moments] = inertia.principal();
    copy(frame, body.ipos, body.iquat);
    body.ipos[0] += off_center;
    body.mass = std::max(inertia.mass, least_mass);
    // The slack keeps a thin rod or plate, rounded to float, within the triangle inequality.
    copy(Vec3(moments.array() + 1e-6F * moments.maxCoeff() + 1e-12F), body.inertia);
    body.explicitinertial = 1;
  }

  mjsGeom* add_geom(mjsBody* body, Part part) {
    mjsGeom* geom = mjs_addGeom(body, nullptr);
    geom->contype = geom->conaffinity = 0;
    const std::string name = fmt::format("geom{}", geom_count_++);
    mjs_setName(geom->element, name.c_str());
    geoms_[{part.link, part.object}].push_back({geom->element, name, 0});
    return geom;
  }

  void add_hull(mjsBody* body, Part part, const std::vector<Vec3>& points) {
    mjsMesh* mesh = mjs_addMesh(spec_.get(), nullptr);
    const std::string name = fmt::format("hull{}", geom_count_);
    mjs_setName(mesh->element, name.c_str());
    mjs_setFloat(mesh->uservert, points.front().data(), 3 * static_cast<int>(points.size()));
    mjsGeom* geom = add_geom(body, part);
    geom->type = mjGEOM_MESH;
    mjs_setString(geom->meshname, name.c_str());
  }

  void add_geoms(mjsBody* body, Part part, const Pose& mount) {
    for (const Shape& local : shapes_of(scene_, part)) {
      Shape shape = local.moved(mount);
      mjsGeom* geom = add_geom(body, part);
      geom->size[0] = shape.radius;
      if (shape.dimensions() == 1) {
        const auto [from, to] = shape.edges().front();
        shape = Shape::capsule(from, to, shape.radius);
        geom->type = mjGEOM_CAPSULE;
        geom->size[1] = shape.half_extents.z();
      } else if (shape.dimensions() > 1) {
        // MuJoCo has no rounded box, but contacts at a margin from a smaller box act as one.
        const float filled = std::clamp(0.001F - shape.half_extents.minCoeff(), 0.F, shape.radius);
        geom->type = mjGEOM_BOX;
        copy(Vec3(shape.half_extents.array() + filled), geom->size);
        geoms_[{part.link, part.object}].back().margin = shape.radius - filled;
      }
      copy(shape.pose, geom->pos, geom->quat);
    }
  }

  void add_robot() {
    const Robot& robot = scene_.robot;
    for (const auto [index, source] : std::views::enumerate(mechanism_.bodies)) {
      mjsBody* body = bodies_.emplace_back(
          mjs_addBody(source.parent < 0 ? world_ : bodies_[source.parent], nullptr));
      copy(source.origin, body->pos, body->quat);
      set_inertia(*body, source.inertia);
      body->gravcomp = robot.feels_gravity ? 0 : 1;
      mjsJoint* joint = joints_.emplace_back(mjs_addJoint(body, nullptr));
      mjs_setName(joint->element, robot.joints[index].name.c_str());
      joint->type = robot.joints[index].type == JointType::revolute ? mjJNT_HINGE : mjJNT_SLIDE;
      copy(robot.joints[index].axis, joint->axis);
      if (const Mechanism::Dof& dof = mechanism_.dofs[source.dof]; dof.joint == index)
        constrain(*joint, dof);
    }
    for (const auto& [follower, leader, ratio, offset] : robot.couplings) {
      mjsEquality* equality = mjs_addEquality(spec_.get(), nullptr);
      equality->type = mjEQ_JOINT;
      equality->objtype = mjOBJ_JOINT;
      mjs_setString(equality->name1, robot.joints[follower].name.c_str());
      mjs_setString(equality->name2, robot.joints[leader].name.c_str());
      equality->data[0] = offset;
      equality->data[1] = ratio;
      harden(equality->solref, equality->solimp, time_step_);
      equality->solimp[0] = equality->solimp[1] = 0.9999;  // A light follower would otherwise lag.
    }
    for (int link = 0; const auto& [body, pose] : mechanism_.mounts) {
      add_geoms(body < 0 ? world_ : bodies_[body], Part::of_link(link), pose);
      ++link;
    }
  }

  void constrain(mjsJoint& joint, const Mechanism::Dof& dof) const {
    joint.armature = dof.armature;
    if (dof.actuator >= 0) joint.armature += time_step_ * scene_.robot.actuators[dof.actuator].kd;
    joint.frictionloss = dof.friction;
    harden(joint.solref_friction, joint.solimp_friction, time_step_);
    joint.solimp_friction[0] = joint.solimp_friction[1];
    if (std::isinf(dof.lower) && std::isinf(dof.upper)) return;
    joint.limited = mjLIMITED_TRUE;
    joint.range[0] = std::max(dof.lower, -1e6F);
    joint.range[1] = std::clamp<double>(dof.upper, joint.range[0] + 1e-9, 1e6);
    harden(joint.solref_limit, joint.solimp_limit, time_step_);
  }

  void add_objects() {
    for (int index = 0; const Object& object : scene_.objects) {
      mjsBody* body = objects_.emplace_back(mjs_addBody(world_, nullptr));
      copy(object.pose, body->pos, body->quat);
      set_inertia(*body, object.inertia);
      if (!object.fixed) mjs_addFreeJoint(body);
      if (object.solid) {
        for (std::size_t hull = 0; hull < object.solid->hulls.size(); ++hull) {
          add_hull(body, Part::of_object(index), object.solid->hulls[hull]);
          geoms_[{-1, index}].back().foot = object.solid->is_foot(hull);
        }
      }
      add_geoms(body, Part::of_object(index), {});
      ++index;
    }
  }

  void add_pairs() {
    for (const auto& [first, second] : mechanism_.pairs) {
      for (const Geom& one : geoms_[{first.link, first.object}]) {
        for (const Geom& other : geoms_[{second.link, second.object}]) {
          if (other.foot && first.link >= 0) continue;
          mjsPair* pair = mjs_addPair(spec_.get(), nullptr);
          mjs_setString(pair->geomname1, one.name.c_str());
          mjs_setString(pair->geomname2, other.name.c_str());
          pair->margin = one.margin + other.margin;
          harden(pair->solref, pair->solimp, time_step_);
        }
      }
    }
  }

  const Scene& scene_;
  const Mechanism& mechanism_;
  double time_step_;
  Owned<mjSpec> spec_{mj_makeSpec(), mj_deleteSpec};
  mjsBody* world_ = mjs_findBody(spec_.get(), "world");
  std::vector<mjsBody*> bodies_;
  std::vector<mjsBody*> objects_;
  std::vector<mjsJoint*> joints_;
  std::map<std::pair<int, int>, std::vector<Geom>> geoms_;
  int geom_count_ = 0;
};

}  // namespace

Model::Model(const Scene& scene, const Mechanism& mechanism, double time_step, bool for_speed) {
  Builder builder(scene, mechanism, time_step);
  if (for_speed) builder.tune_for_speed();
  builder.compile(*this);
}

}  // namespace deft::mujoco
