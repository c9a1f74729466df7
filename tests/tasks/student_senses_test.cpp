// What reaches a student, and from which demos.
#include <deft/student.hpp>
#include <deft/trained_policy.hpp>
#include <map>

#include "support/support.hpp"

namespace deft::test {
namespace {

Task student_task(const std::vector<std::string>& settings) {
  std::vector<std::string> all{R"(demos=["cube_lift"])", "student={}", "camera.scene_points=48"};
  all.insert(all.end(), settings.begin(), settings.end());
  return Task::from_recipe(catalog(), "pick_up", "fast", all);
}

/// A student's observations and targets over three steps without physics, and its privileged
/// values at the start, after `change` has been made to the true state.
std::pair<std::vector<float>, std::vector<float>> sensed_after(
    const Task& task, std::uint64_t seed, const std::function<void(State&)>& change) {
  const auto env = task.prototype().clone();
  State state;
  Dynamics dynamics;
  Random random(seed);
  start_episode(*env, state, dynamics, random);
  change(state);
  env->begin(state, random);
  std::vector<float> privileged(task.critic().size() - task.actor().size());
  Recorder hidden(privileged);
  env->observe_privileged(state, hidden);

  std::vector<float> all;
  std::vector<float> seen(task.actor().size());
  std::vector<float> targets = state.joint_positions;
  for (int step = 0; step < 3; ++step) {
    Recorder recorder(seen);
    env->observe(state, recorder);
    env->act(std::vector<float>(task.action_size()), state, targets);
    env->advance(state, random);
    all.insert(all.end(), seen.begin(), seen.end());
    all.insert(all.end(), targets.begin(), targets.end());
  }
  return {all, privileged};
}

}  // namespace

TEST_CASE("the object's true pose alone changes nothing that a blind student sees or commands") {
  const std::string view = GENERATE("compact", "paper");
  const Task task = student_task({"student.vision=none", "student.view=" + view, "start=random"});
  for (int seed = 0; seed < 20; ++seed) {
    const auto [seen, privileged] = sensed_after(task, seed, [](State& /*state*/) {});
    const auto [moved, moved_privileged] = sensed_after(
        task, seed, [](State& state) { state.objects[1].pose.position.y() += 0.004F; });
    REQUIRE((seen == moved));
    REQUIRE((privileged != moved_privileged));
  }
}

TEST_CASE("a student's vector touch does not point exactly along the true force") {
  const Task task = student_task({"student.vision=none", "student.touch=vector"});
  const int pad = task.prototype().scene().robot.fingers()[0].pad;
  const int touch = task.actor().offset("touch");
  std::vector<float> angles;
  for (int seed = 0; seed < 100; ++seed) {
    const std::vector<float> seen =
        sensed_after(task, seed, [&](State& state) {
          const Vec3 along = state.links[pad].pose.orientation * Vec3::UnitX();
          state.contacts = {
              {Part::of_link(pad), Part::of_object(1), Vec3::Zero(), along, 4 * along}};
        }).first;
    const Vec3 felt(&seen[touch]);
    if (felt.norm() > 0) angles.push_back(std::atan2(felt.tail<2>().norm(), felt.x()));
  }
  // Errors of 0.2 rad about two axes have a Rayleigh distribution.
  CHECK(Eigen::Map<Eigen::ArrayXf>(angles.data(), std::ssize(angles)).mean() ==
        near(0.2 * std::sqrt(pi / 2), 0.04));
}

TEST_CASE("a student that would not see the object is refused, with the cause") {
  const auto [settings, cause] = GENERATE(table<std::vector<std::string>, std::string>({
      {{"camera.crop_high=[0.1,0.4,0.8]"}, "outside the camera's crop"},
      {{R"(object={"box":[0.05,0.05,0.008]})"}, "outside the camera's crop"},
      {{"camera.position=[0.95,2,0.85]"}, "outside the camera's view"},
      {{"camera.position=[0.95,2,0.85]", "student.vision=image"}, "outside the camera's view"},
      {{"camera.scene_points=0"}, "camera.scene_points"},
  }));
  CHECK_THAT(refusal([&] { student_task(settings); }),
             ContainsSubstring("cube_lift/demo.json") && ContainsSubstring(cause));
}

TEST_CASE("each demo of a student's tasks is one scene, with the teacher of its task") {
  TensorFile file = read_policy(catalog(), "pick_up:student");
  const Json own = file.description.at("options").at("tasks").at(0);
  Json& tasks = file.description["options"]["tasks"] = {own, own};
  tasks[0]["options"]["demos"] = {"cube_lift", "cube_turn", "cube_carry"};
  tasks[1]["options"]["demos"] = {"cup_lift", "cup_pour"};
  const TrainedPolicy student(catalog(), file);
  REQUIRE(student.task().prototype().scene_count() == 5);
  std::map<std::string, int> teachers;
  for (int scene = 0; scene < 5; ++scene) {
    const auto env = student.task().prototype().clone();
    env->select_scene(scene);
    Json report;
    env->report(report);
    teachers[report.at("demo")] = find_env<TaskMixture>(*env)->task_index();
  }
  CHECK(
      teachers ==
      std::map<std::string, int>{
          {"cube_lift", 0}, {"cube_turn", 0}, {"cube_carry", 0}, {"cup_lift", 1}, {"cup_pour", 1}});
}

TEST_CASE("observations are found by name within a group, in any order") {
  const Layout layout{
      {{"touch", 2}, {"teacher.wave", 1}, {"teacher.touch", 2}, {"teacher.wave", 1}}};
  CHECK(columns_of({{{"touch", 2}, {"wave", 1}, {"wave", 1}}}, layout, teacher_group) ==
        std::vector{3, 4, 2, 5});
  CHECK_THAT(refusal([&] { columns_of({{{"tuch", 2}}}, layout, teacher_group); }),
             ContainsSubstring("did you mean 'touch'"));
  CHECK_THAT(refusal([&] { columns_of({{{"touch", 3}}}, layout, teacher_group); }),
             ContainsSubstring("has 2 values, and 3 are needed"));
}

}  // namespace deft::test
