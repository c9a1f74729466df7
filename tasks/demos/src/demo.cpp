#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/threads.hpp>
#include <mutex>

#include "demo_steps.hpp"

namespace deft {
namespace {

/// Runs `work` for each file on all threads, and throws the first file's error with its name.
void each_file(const std::vector<Path>& files, const std::function<void(int)>& work) {
  std::vector<std::string> errors(files.size());
  parallel_for(static_cast<int>(files.size()), [&](int index) {
    try {
      work(index);
    } catch (const InputError& error) {
      const std::string file = files[index].string();
      errors[index] = error.what();
      if (!errors[index].starts_with(file)) errors[index].insert(0, file + ": ");
    }
  });
  for (const std::string& error : errors) {
    if (!error.empty()) throw InputError(error);
  }
}

/// Moves the object's frame to the centre of its bounds, and returns a stand-in for the object.
Object center_object(demo::Draft& draft) {
  Demo& demo = draft.demo;
  if (draft.parts.empty() && !demo.has_object()) return {};
  const Vec3 center = demo::bounds_of(draft).center();
  for (DemoFrame& frame : demo.frames) frame.object = frame.object * Pose{center};
  if (demo.tool) {
    for (Vec3& end : demo.tool->ends) end -= center;
  }
  for (Shape& shape : demo.object.shapes) shape.pose.position -= center;
  demo.object.inertia.center -= center;
  if (draft.parts.empty()) return demo.object;
  auto points = std::make_shared<Solid>();
  for (TriangleMesh& part : draft.parts) {
    for (Vec3& vertex : part.vertices) vertex -= center;
    points->hulls.push_back(part.vertices);
  }
  return {.solid = points};
}

bool same_mesh(const demo::Draft& one, const demo::Draft& other) {
  return one.convex_parts == other.convex_parts && one.mass == other.mass &&
         std::ranges::equal(one.parts, other.parts,
                            [](const TriangleMesh& a, const TriangleMesh& b) {
                              return a.vertices == b.vertices && a.triangles == b.triangles;
                            });
}

constexpr float touching_distance = 0.02F;  // From a keypoint to the object, m.

bool touches(const DemoFrame& frame, const Object& object) {
  return hand_distance(frame.hand, object, frame.object) < touching_distance ||
         (frame.second_hand &&
          hand_distance(*frame.second_hand, object, frame.object) < touching_distance);
}

void check_contact(const Demo& demo) {
  if (std::ranges::any_of(demo.frames,
                          [&](const DemoFrame& frame) { return touches(frame, demo.object); }))
    return;
  throw InputError(
      "the hand is never within 2 cm of the object; are the hand and the object in the same "
      "frame, and is the mesh in the right units?");
}

/// The table's height for a demo that starts in the hand and gives none. An object that is let go,
/// or ends lower than the usual table, has been put down on it.
float find_table(const demo::Draft& draft, const Object& outline, float usual) {
  const DemoFrame& last = draft.demo.frames.back();
  const float end = lowest_point(outline, last.object);
  const Object bounds = Object::box("", demo::bounds_of(draft).sizes(), 1);
  return end < usual || !touches(last, bounds) ? end : usual;
}

}  // namespace

Pose wrist_frame(const HandPoints& hand, bool left) {
  Vec3 forward = Vec3::Zero();
  for (int finger = 1; finger < human_fingers; ++finger)
    forward += hand[hand_point(finger, 0)] - hand[0];
  const Vec3 normal = forward.cross(hand[hand_point(4, 0)] - hand[hand_point(1, 0)]);
  return {hand[0], axes_from(forward, left ? -normal : normal)};
}

Demo Demo::of_hand(int hand) const {
  Demo alone = *this;
  alone.left = left != (hand == 1);
  for (DemoFrame& frame : alone.frames) {
    if (hand == 1 && frame.second_hand) frame.hand = *frame.second_hand;
    frame.second_hand.reset();
  }
  return alone;
}

float tip_distance(const DemoFrame& frame, const Object& object, int finger) {
  return distance(object, frame.object.to_local(frame.hand[hand_point(finger, 3)])).distance;
}

float hand_distance(const HandPoints& hand, const Object& object, const Pose& pose) {
  float nearest = unlimited;
  for (const Vec3& point : hand)
    nearest = std::min(nearest, distance(object, pose.to_local(point)).distance);
  return nearest;
}

CenteredObject load_object(const Catalog& catalog, const Json& description, const Path& folder) {
  const auto loader = catalog.make<MeshLoader>("assimp");
  demo::Draft draft;
  demo::read_object({description, ""}, folder, *loader, draft);
  const Vec3 center = demo::bounds_of(draft).center();
  center_object(draft);
  return {draft.parts.empty() ? draft.demo.object
                              : loader->make_object(draft.parts, draft.mass, draft.convex_parts),
          center};
}

std::vector<Demo> load_demos(const Catalog& catalog, const std::vector<Path>& files,
                             const Progress& progress, const DemoScreening& screen) {
  const auto loader = catalog.make<MeshLoader>("assimp");
  std::vector<demo::Draft> drafts(files.size());
  std::vector<Object> outlines(files.size());
  each_file(files, [&](int index) {
    demo::Draft& draft = drafts[index] = demo::read_draft(files[index], *loader);
    const float usual_table = draft.demo.frames.front().object.position.z() - demo::usual_height;
    outlines[index] = center_object(draft);
    if (draft.demo.starts_in_hand && !draft.table_z) {
      const bool with_object = draft.demo.has_object() || !draft.parts.empty();
      draft.table_z = with_object ? find_table(draft, outlines[index], usual_table) : usual_table;
    }
    for (int hand = 0; hand < draft.demo.hand_count(); ++hand)
      demo::check_motion(draft.demo.of_hand(hand), outlines[index], draft.table_z);
  });
  for (std::size_t index = 0; screen && index < drafts.size(); ++index) {
    Demo outlined = drafts[index].demo;
    outlined.object = outlines[index];
    if (screen(outlined)) demo::mirror(drafts[index]);
  }

  const auto first_alike = [&](int index) -> demo::Draft& {
    return *std::ranges::find_if(drafts, std::bind_front(same_mesh, std::cref(drafts[index])));
  };
  std::mutex progress_lock;
  int done = 0;
  each_file(files, [&](int index) {
    demo::Draft& draft = drafts[index];
    if (!draft.parts.empty() && &first_alike(index) == &draft)
      draft.demo.object = loader->make_object(draft.parts, draft.mass, draft.convex_parts);
    const std::scoped_lock lock(progress_lock);
    progress.update("preparing meshes", ++done / static_cast<double>(files.size()));
  });

  std::vector<Demo> demos(files.size());
  each_file(files, [&](int index) {
    Demo& demo = demos[index] = drafts[index].demo;
    if (!drafts[index].parts.empty()) demo.object = first_alike(index).demo.object;
    demo::settle(demo, drafts[index].table_z);
    if (demo.has_object()) check_contact(demo);
  });
  for (const Demo& demo : demos) {
    for (const std::string& repair : demo.repairs)
      progress.note(demo.source.string() + ": " + repair);
  }
  return demos;
}

}  // namespace deft
