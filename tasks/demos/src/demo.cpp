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

void check_grasp(const Demo& demo) {
  constexpr float touching = 0.02F;  // m
  for (const DemoFrame& frame : demo.frames) {
    int tips = 0;
    for (int finger = 0; finger < human_fingers; ++finger)
      tips += tip_distance(frame, demo.object, finger) < touching ? 1 : 0;
    if (tips >= 2) return;
  }
  throw InputError(
      "two fingertips are never within 2 cm of the object; are the hand and the object in the same "
      "frame, and is the mesh in the right units?");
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
    outlines[index] = center_object(draft);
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
    for (int hand = 0; hand < demo.hand_count() && demo.has_object(); ++hand)
      check_grasp(demo.of_hand(hand));
  });
  for (const Demo& demo : demos) {
    for (const std::string& repair : demo.repairs)
      progress.note(demo.source.string() + ": " + repair);
  }
  return demos;
}

}  // namespace deft
