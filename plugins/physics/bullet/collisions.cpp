#include "collisions.hpp"

#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btPolyhedralContactClipping.h>
#include <BulletCollision/NarrowPhaseCollision/btVoronoiSimplexSolver.h>
#include <LinearMath/btAabbUtil2.h>

namespace deft::bullet {
namespace {

/// A remembered point is dropped once its two sides have drifted this far apart, m.
constexpr double breaking_distance = 0.003;

void add_point(btPersistentManifold& manifold, const btTransform& first, const btTransform& second,
               const btVector3& normal, const btVector3& on_second, double gap) {
  const btVector3 on_first = on_second + normal * gap;
  btManifoldPoint point(first.invXform(on_first), second.invXform(on_second), normal, gap);
  point.m_positionWorldOnA = on_first;
  point.m_positionWorldOnB = on_second;
  // Replacing a nearby point keeps its impulses for the warm start.
  int nearest = -1;
  double least = square(breaking_distance);
  for (int index = 0; index < manifold.getNumContacts(); ++index) {
    const btManifoldPoint& held = manifold.getContactPoint(index);
    const double apart = std::min(held.m_localPointA.distance2(point.m_localPointA),
                                  held.m_localPointB.distance2(point.m_localPointB));
    if (apart < least) {
      least = apart;
      nearest = index;
    }
  }
  point.m_lateralFrictionDir1 = point.m_lateralFrictionDir2 = {0, 0, 0};
  if (nearest < 0) {
    manifold.addManifoldPoint(point);
    return;
  }
  point.m_lateralFrictionDir1 = manifold.getContactPoint(nearest).m_lateralFrictionDir1;
  point.m_lateralFrictionDir2 = manifold.getContactPoint(nearest).m_lateralFrictionDir2;
  manifold.replaceContactPoint(point, nearest);
}

template <class Handler>
class PointHandler final : public btDiscreteCollisionDetectorInterface::Result {
 public:
  explicit PointHandler(Handler handler) : handler_(handler) {}
  void setShapeIdentifiersA(int /*part*/, int /*index*/) override {}
  void setShapeIdentifiersB(int /*part*/, int /*index*/) override {}
  void addContactPoint(const btVector3& /*normal*/, const btVector3& point,
                       btScalar depth) override {
    handler_(point, depth);
  }

 private:
  Handler handler_;
};

/// Leaves the deepest corner of an outline and three that span it. A manifold holds four points,
/// and the four that it keeps of a round base may all lie on one side.
void thin_out(std::vector<OutlinePoint>& outline, const btVector3& normal) {
  // On a level base the same corners are chosen at every step, and so keep their impulses.
  constexpr double level = 5e-5;  // m
  const OutlinePoint lowest = std::ranges::min(outline, {}, &OutlinePoint::gap);
  const OutlinePoint deepest = lowest.gap < outline.front().gap - level ? lowest : outline.front();
  const OutlinePoint opposite = std::ranges::max(
      outline, {}, [&](const OutlinePoint& other) { return other.point.distance2(deepest.point); });
  const btVector3 across = normal.cross(opposite.point - deepest.point);
  const auto [left, right] = std::ranges::minmax(
      outline, {}, [&](const OutlinePoint& other) { return other.point.dot(across); });
  outline = {left, right, opposite, deepest};
}

/// Makes room, since a full manifold would evict by a rule of its own and could lose a whole side.
void forget_all_but(const std::vector<OutlinePoint>& outline, btPersistentManifold& manifold) {
  for (int index = manifold.getNumContacts() - 1; index >= 0; --index) {
    const btVector3& held = manifold.getContactPoint(index).m_positionWorldOnB;
    if (std::ranges::none_of(outline, [&](const OutlinePoint& corner) {
          return corner.point.distance(held) < breaking_distance;
        }))
      manifold.removeContactPoint(index);
  }
}

bool has_face_towards(const btConvexPolyhedron& core, const btTransform& pose,
                      const btVector3& direction) {
  const btVector3 local = direction * pose.getBasis();
  for (int index = 0; index < core.m_faces.size(); ++index) {
    const btScalar* plane = core.m_faces[index].m_plane;
    if (local.dot({plane[0], plane[1], plane[2]}) > 0.99999) return true;
  }
  return false;
}

/// How far a shape reaches along `direction`.
double extent(const btConvexShape& shape, const btTransform& pose, const btVector3& direction) {
  return pose(shape.localGetSupportVertexWithoutMarginNonVirtual(direction * pose.getBasis()))
             .dot(direction) +
         shape.getMarginNonVirtual();
}

}  // namespace

bool Collisions::Bounds::overlaps(const Bounds& other) const {
  return TestAabbAgainstAabb2(low, high, other.low, other.high);
}

Collisions::Collisions(const Geometry& geometry)
    : geometry_(geometry),
      poses_(geometry.colliders.size()),
      bounds_(poses_.size()),
      part_bounds_(geometry.parts.size()) {}

void Collisions::place(std::span<const btTransform> frames) {
  const btVector3 padding = btVector3(1, 1, 1) * contact_reach / 2;
  for (std::size_t part = 0; part < frames.size(); ++part) {
    Bounds& whole = part_bounds_[part] = {padding * BT_LARGE_FLOAT, padding * -BT_LARGE_FLOAT};
    for (int index = geometry_.parts[part].begin; index < geometry_.parts[part].end; ++index) {
      const Collider& collider = geometry_.colliders[index];
      poses_[index] = frames[part] * collider.pose;
      Bounds& bounds = bounds_[index];
      collider.shape->getAabb(poses_[index], bounds.low, bounds.high);
      whole.low.setMin(bounds.low -= padding);
      whole.high.setMax(bounds.high += padding);
    }
  }
}

void Collisions::update(std::span<const btTransform> frames) {
  place(frames);
  for (const auto& [one, other] : geometry_.pairs) {
    if (!part_bounds_[one].overlaps(part_bounds_[other])) continue;
    for (int first = geometry_.parts[one].begin; first < geometry_.parts[one].end; ++first) {
      for (int second = geometry_.parts[other].begin; second < geometry_.parts[other].end;
           ++second) {
        const bool passes =
            geometry_.colliders[second].foot && geometry_.colliders[first].part.link >= 0;
        if (!passes && bounds_[first].overlaps(bounds_[second]))
          measure(first, second, manifolds_[{first, second}]);
      }
    }
  }
  std::erase_if(manifolds_, [](auto& entry) { return !entry.second.near; });
  for (auto& [pair, touching] : manifolds_) touching.near = false;
}

void Collisions::measure(int first, int second, Touching& touching) {
  const Collider& a = geometry_.colliders[first];
  const Collider& b = geometry_.colliders[second];
  const btTransform& a_pose = poses_[first];
  const btTransform& b_pose = poses_[second];
  btPersistentManifold& manifold = touching.manifold;
  touching.near = true;
  if (!touching.axis.isZero() &&
      -extent(*a.shape, a_pose, -touching.axis) - extent(*b.shape, b_pose, touching.axis) >
          contact_reach) {
    manifold.clearManifold();
    return;
  }
  manifold.setContactBreakingThreshold(breaking_distance);
  manifold.refreshContactPoints(a_pose, b_pose);

  btVoronoiSimplexSolver simplex;
  btGjkEpaPenetrationDepthSolver penetration;
  btGjkPairDetector::ClosestPointInput input;
  input.m_transformA = a_pose;
  input.m_transformB = b_pose;
  btPointCollector closest;
  btGjkPairDetector(a.shape.get(), b.shape.get(), &simplex, &penetration)
      .getClosestPoints(input, closest, nullptr);
  if (!closest.m_hasResult) return;
  const btVector3 normal = touching.axis = closest.m_normalOnBInWorld;
  if (closest.m_distance > contact_reach) return;
  // The closest point of two flat faces is anywhere on them, and would only displace a corner.
  constexpr double level = 2e-5;  // m
  if (add_outline(first, second, normal, closest.m_distance, manifold) > closest.m_distance + level)
    add_point(manifold, a_pose, b_pose, normal, closest.m_pointInWorld, closest.m_distance);
}

double Collisions::add_outline(int first, int second, const btVector3& normal, double gap,
                               btPersistentManifold& manifold) {
  const Collider& a = geometry_.colliders[first];
  const Collider& b = geometry_.colliders[second];
  const btTransform& a_pose = poses_[first];
  const btTransform& b_pose = poses_[second];
  double least = BT_LARGE_FLOAT;
  if (!a.core || !b.core) return least;
  const double margins = a.shape->getMargin() + b.shape->getMargin();
  const double deepest = -BT_LARGE_FLOAT;
  const double furthest = gap + margins + breaking_distance;
  const bool on_first = has_face_towards(*a.core, a_pose, -normal);
  outline_.clear();
  PointHandler outline([&](const btVector3& point, double depth) {
    const btVector3 on_core = on_first ? point : point - normal * depth;
    outline_.push_back({on_core + normal * b.shape->getMargin(), depth - margins});
  });
  if (on_first) {
    btPolyhedralContactClipping::clipHullAgainstHull(
        normal, *a.core, *b.core, a_pose, b_pose, deepest, furthest, clipped_, clipping_, outline);
  } else if (has_face_towards(*b.core, b_pose, normal)) {
    btPolyhedralContactClipping::clipHullAgainstHull(
        -normal, *b.core, *a.core, b_pose, a_pose, deepest, furthest, clipped_, clipping_, outline);
  }
  constexpr int box_corners = 8;
  if (outline_.size() > MANIFOLD_CACHE_SIZE &&
      std::max(a.core->m_vertices.size(), b.core->m_vertices.size()) > box_corners) {
    thin_out(outline_, normal);
    forget_all_but(outline_, manifold);
  }
  for (const OutlinePoint& corner : outline_) {
    add_point(manifold, a_pose, b_pose, normal, corner.point, corner.gap);
    least = std::min(least, corner.gap);
  }
  return least;
}

}  // namespace deft::bullet
