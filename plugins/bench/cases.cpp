#include "cases.hpp"

#include <fmt/format.h>

#include <deft/distillation.hpp>
#include <deft/evaluation.hpp>
#include <deft/services/capture.hpp>
#include <deft/services/retargeting.hpp>
#include <deft/trained_policy.hpp>

#include "inputs.hpp"

namespace deft::bench {
namespace {

using std::to_string;

void add_steps(const Catalog& catalog, std::vector<Case>& cases) {
  for (const std::string& task : catalog.names(Env::kind)) {
    for (const std::string& physics : catalog.names(Physics::kind)) {
      for (const int count :
           physics == "simd" ? std::vector{8, 1024, 16'384} : std::vector{8, 1024}) {
        cases.push_back({"steps",
                         fmt::format("{}, {}, {}", task, physics, count),
                         {"bench", task, "--physics", physics, "--envs", to_string(count),
                          "--seconds", "0.5"}});
      }
    }
  }
}

/// Learning alone: the evaluations that come with it are cut to one episode.
Case learning(const Catalog& catalog, const std::string& command, const std::string& subject,
              int steps) {
  const std::vector<std::string> settings{"run.selections=1", "run.selection_episodes=1",
                                          "run.closing_episodes=1"};
  std::vector<std::string> arguments{command, subject, "--steps", to_string(steps), "--out", "OUT"};
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return {command == "train" ? "training" : "distillation",
          fmt::format("{}, {} decisions", subject, steps), arguments,
          [=, &catalog](const Path& out) {
            const TrainingSettings run{
                .task = subject, .settings = settings, .steps = steps, .out = out};
            command == "train" ? train(catalog, run) : distill(catalog, {subject}, run);
          }};
}

Case scoring(const Catalog& catalog, const std::string& feature, const std::string& policy,
             const std::string& physics, int episodes) {
  return {feature,
          fmt::format("{}, {} episodes on {}", policy, episodes, physics),
          {"eval", policy, "--physics", physics, "--episodes", to_string(episodes)},
          [=, &catalog](const Path& /*out*/) {
            const TrainedPolicy trained(catalog, read_policy(catalog, policy));
            evaluate(trained.task(), trained.policy(), {physics, episodes});
          }};
}

Case retargeting(const Catalog& catalog, const Path& folder, int slowdown, int triangles) {
  const Path demo = folder / fmt::format("demo-{}-{}", slowdown, triangles);
  return {triangles > 0 ? "meshes" : "retargeting",
          triangles > 0 ? fmt::format("{} triangles, not cached", triangles)
                        : fmt::format("cube_lift, length x {}", slowdown),
          {"retarget", demo, "--out", "OUT"},
          [=, &catalog](const Path& out) { retarget(catalog, {.demo = demo, .out = out}); },
          [=, &catalog] { write_demo(catalog, demo, slowdown, triangles); }};
}

Case rendering(const Catalog& catalog, int seconds) {
  return {"rendering",
          fmt::format("the die, {} s at 640 x 480", seconds),
          {"play", "die_reorientation", "--seconds", to_string(seconds), "--out", "OUT.mp4"},
          [=, &catalog](const Path& out) {
            const TrainedPolicy trained(catalog, read_policy(catalog, "die_reorientation"));
            play(trained.task(), trained.policy(),
                 {.film = {out.string() + ".mp4"}, .seconds = static_cast<double>(seconds)});
          }};
}

Case reconstruction(const Catalog& catalog, const Path& folder, int slowdown) {
  const Path video = folder / fmt::format("video-{}", slowdown);
  const CaptureSources sources{video / "video.mp4",
                               {},
                               video / "camera.json",
                               video / "first_pose.json",
                               video / "keypoints.json"};
  const std::string box = "box=[0.05,0.05,0.05]";
  return {"reconstruction",
          fmt::format("cube_lift filmed, length x {}", slowdown),
          {"reconstruct", sources.input, "--camera", sources.camera, "--first-pose",
           sources.first_pose, "--keypoints", sources.keypoints, "--set", box, "--out", "OUT"},
          [=, &catalog](const Path& out) {
            std::ignore = catalog.make<DemoMaker>("refining")->reconstruct({sources, out, {box}});
          },
          [=, &catalog] { write_video(catalog, video, slowdown); }};
}

}  // namespace

std::vector<Case> all_cases(const Catalog& catalog, const Path& folder) {
  std::vector<Case> cases{{"start-up", "listing the plugins", {"list"}, [](const Path& /*out*/) {
                             std::ignore = Catalog().names(Env::kind);
                           }}};
  add_steps(catalog, cases);
  const auto small_and_large = [&cases](const auto& make) {
    for (const int size : {1, 10}) cases.push_back(make(size));
  };
  for (const char* task : {"die_reorientation", "pick_up"}) {
    small_and_large([&](int size) { return learning(catalog, "train", task, 49'152 * size); });
  }
  small_and_large([&](int size) {
    return scoring(catalog, "evaluation", "die_reorientation", "bullet", 4 * size);
  });
  small_and_large(
      [&](int size) { return scoring(catalog, "evaluation", "pick_up", "bullet", 12 * size); });
  small_and_large([&](int size) { return retargeting(catalog, folder, size, 0); });
  small_and_large([&](int size) { return retargeting(catalog, folder, 1, 2000 * size); });
  small_and_large([&](int size) {
    return scoring(catalog, "point-clouds", "pick_up:student", "simd", 96 * size);
  });
  small_and_large([&](int size) { return learning(catalog, "distill", "pick_up", 6144 * size); });
  small_and_large([&](int size) { return rendering(catalog, size); });
  small_and_large([&](int size) { return reconstruction(catalog, folder, size); });
  return cases;
}

}  // namespace deft::bench
