#include "geometry.hpp"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <LinearMath/btConvexHullComputer.h>

#include <deft/solid.hpp>

namespace deft::bullet {
namespace {

btConvexPolyhedron faces_of(btPolyhedralConvexShape&& shape) {
  shape.initializePolyhedralFeatures();
  return *shape.getConvexPolyhedron();
}

Collider make_collider(Part part, const Shape& shape) {
  if (shape.dimensions() == 0)
    return {part, to_bullet(shape.pose), std::make_shared<btSphereShape>(shape.radius), {}};
  if (shape.dimensions() == 1) {
    const auto [from, to] = shape.edges().front();
    return {part,
            to_bullet(Shape::capsule(from, to, shape.radius).pose),
            std::make_shared<btCapsuleShapeZ>(shape.radius, (to - from).norm()),
            {}};
  }
  // A box's margin lies inside its outer size and rounds its edges.
  auto box =
      std::make_shared<btBoxShape>(to_bullet(Vec3(shape.half_extents.array() + shape.radius)));
  box->setMargin(shape.radius);
  constexpr float thinnest_core = 2e-5F;  // m; a slab's core needs a volume to have faces.
  return {part, to_bullet(shape.pose), box,
          faces_of(btBoxShape(to_bullet(Vec3(shape.half_extents.cwiseMax(thinnest_core)))))};
}

/// A hull's margin lies outside its points, so they are drawn in by as much.
Collider make_collider(Part part, const std::vector<Vec3>& points) {
  btConvexHullComputer core;
  const double margin = core.compute(points.front().data(), sizeof(Vec3),
                                     static_cast<int>(points.size()), min_edge_radius, 0.5);
  if (margin <= 0)
    core.compute(points.front().data(), sizeof(Vec3), static_cast<int>(points.size()), 0, 0);
  auto hull = std::make_shared<btConvexHullShape>(core.vertices[0], core.vertices.size());
  hull->setMargin(std::max(margin, 0.0));
  hull->recalcLocalAabb();
  return {part, btTransform::getIdentity(), hull,
          faces_of(btConvexHullShape(core.vertices[0], core.vertices.size()))};
}

}  // namespace

Geometry::Geometry(const Scene& scene, const Mechanism& mechanism) {
  const auto add = [&](Part part, const Pose& mount) {
    const int begin = static_cast<int>(colliders.size());
    for (const Shape& shape : shapes_of(scene, part))
      colliders.push_back(make_collider(part, with_round_edges(shape).moved(mount)));
    if (part.link < 0 && scene.objects[part.object].solid) {
      const Solid& solid = *scene.objects[part.object].solid;
      for (std::size_t hull = 0; hull < solid.hulls.size(); ++hull)
        colliders.emplace_back(make_collider(part, solid.hulls[hull])).foot = solid.is_foot(hull);
    }
    parts.push_back({begin, static_cast<int>(colliders.size())});
  };
  const int links = static_cast<int>(scene.robot.links.size());
  for (int link = 0; link < links; ++link) add(Part::of_link(link), mechanism.mounts[link].pose);
  for (int object = 0; object < std::ssize(scene.objects); ++object)
    add(Part::of_object(object), {});
  const auto index = [links](Part part) {
    return part.link >= 0 ? part.link : links + part.object;
  };
  for (const auto& [first, second] : mechanism.pairs)
    pairs.push_back({index(first), index(second)});
}

}  // namespace deft::bullet
