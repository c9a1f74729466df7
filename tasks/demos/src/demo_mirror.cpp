// A demo of one hand as a demo of the other. The world, and every frame in it, is reflected in y.
#include <fmt/format.h>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

void reflect(Vec3& point) { point.y() = -point.y(); }

void reflect(HandPoints& hand) {
  for (Vec3& point : hand) reflect(point);
}

void reflect(Pose& pose) {
  reflect(pose.position);
  Quat& turn = pose.orientation;
  turn = Quat(turn.w(), -turn.x(), turn.y(), -turn.z());
}

void reflect(Object& object) {
  for (Shape& shape : object.shapes) reflect(shape.pose);
  reflect(object.pose);
  reflect(object.inertia.center);
  object.inertia.tensor.row(1) *= -1;
  object.inertia.tensor.col(1) *= -1;
}

void reflect(TriangleMesh& mesh) {
  for (Vec3& vertex : mesh.vertices) reflect(vertex);
  for (auto& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
}

}  // namespace

void mirror(Draft& draft) {
  Demo& demo = draft.demo;
  demo.repairs.push_back(fmt::format("it is {}-handed, and was mirrored for the robot's {} hand",
                                     demo.left ? "left" : "right", demo.left ? "right" : "left"));
  demo.left = !demo.left;
  demo.mirrored = true;
  for (DemoFrame& frame : demo.frames) {
    reflect(frame.hand);
    reflect(frame.object);
    if (frame.second_hand) reflect(*frame.second_hand);
    for (Pose& pose : frame.other_bodies) reflect(pose);
  }
  reflect(demo.object);
  for (Object& body : demo.other_bodies) reflect(body);
  for (TriangleMesh& part : draft.parts) reflect(part);
  for (Object& fixture : demo.fixtures) reflect(fixture);
  if (demo.tool) {
    for (Vec3& end : demo.tool->ends) reflect(end);
  }
}

}  // namespace deft::demo
