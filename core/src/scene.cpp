#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/scene.hpp>

namespace deft {

Object Object::box(std::string name, const Vec3& size, float mass) {
  return {.name = std::move(name),
          .shapes = {Shape::box(size)},
          .inertia = Inertia::solid_box(mass, size)};
}

int Scene::object(std::string_view name) const {
  return index_of("object", name, names_of(objects));
}

void Scene::validate() const {
  robot.validate();
  if (!(control_period > 0) || substeps < 1) {
    throw InputError("scene: the control period and the number of substeps must be positive");
  }
  for (const Object& body : objects) {
    if (body.solid && !body.shapes.empty())
      throw InputError(fmt::format("object '{}': it has both shapes and a mesh", body.name));
    if (!body.fixed &&
        !(body.inertia.mass > 0 && body.inertia.principal().moments.minCoeff() > 0)) {
      throw InputError(fmt::format("object '{}': a free object needs mass and inertia", body.name));
    }
    for (const Shape& shape : body.shapes) {
      if (!(shape.radius >= 0 && shape.half_extents.minCoeff() >= 0 &&
            shape.bounding_radius() > 0)) {
        throw InputError(
            fmt::format("object '{}': a shape has a negative or zero size", body.name));
      }
    }
  }
}

}  // namespace deft
