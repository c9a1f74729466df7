// A scene's collision shapes as Bullet's. They are built once and shared by all copies.
#pragma once

#include <BulletCollision/CollisionShapes/btConvexPolyhedron.h>
#include <BulletCollision/CollisionShapes/btConvexShape.h>

#include <deft/mechanism.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "convert.hpp"

namespace deft::bullet {

struct Collider {
  Part part;
  btTransform pose;  ///< In the frame of the link's body, or of the object.
  std::shared_ptr<btConvexShape> shape;
  /// The shape less its margin, if that has faces.
  std::optional<btConvexPolyhedron> core;
  bool foot = false;  ///< Links pass through it.
};

struct Geometry {
  struct Range {
    int begin = 0;
    int end = 0;
  };

  Geometry(const Scene& scene, const Mechanism& mechanism);

  std::vector<Collider> colliders;
  std::vector<Range> parts;               ///< Each part's colliders: the links, then the objects.
  std::vector<std::array<int, 2>> pairs;  ///< Of parts, in the order of Mechanism::pairs.
};

}  // namespace deft::bullet
