#include "support/demos.hpp"
#include "support/filming.hpp"

namespace deft::test {
namespace {

struct Errors {
  float hand = 0, position = 0, angle = 0;
};

/// Means over the frames that `demo` has.
Errors errors_of(const Path& demo, const std::vector<DemoFrame>& truth) {
  std::array<std::vector<float>, 3> all;
  for (std::size_t index = 0; const RawDemo::Sample& sample : read_raw_demo(demo).samples) {
    const DemoFrame& real = truth[index++];
    if (!sample.frame) continue;
    const DemoFrame found = sample.frame.value_or(DemoFrame{});
    for (int point = 0; point < hand_point_count; ++point)
      all[0].push_back((found.hand[point] - real.hand[point]).norm());
    all[1].push_back((found.object.position - real.object.position).norm());
    all[2].push_back(found.object.orientation.angularDistance(real.object.orientation));
  }
  const auto mean = [](std::vector<float>& values) {
    return Eigen::Map<Eigen::ArrayXf>(values.data(), std::ssize(values)).mean();
  };
  return {mean(all[0]), mean(all[1]), mean(all[2])};
}

/// Of any keypoint, by closed form if the object is a box.
float deepest_keypoint(const Path& demo) {
  const auto [object, center] = load_object(catalog(), read_json(demo), demo.parent_path());
  float deepest = 0;
  for (const DemoFrame& frame : frames_of(demo)) {
    for (const Vec3& point : frame.hand)
      deepest =
          std::max(deepest, -distance(object, frame.object.to_local(point) - center).distance);
  }
  return deepest;
}

Json refine_into(const Path& from, const Path& out) {
  return run_deft({"import", "demo", from, "--out", out, "--json"}).json();
}

}  // namespace

TEST_CASE("refinement halves the error of noisy clips, and takes the hand out of the object") {
  const std::string clip = GENERATE("", "dexycb_foam_brick_s06_121252",
                                    "dexycb_sugar_box_s02_145951", "dexycb_mug_s02_154103_left");
  CAPTURE(clip);
  const TemporaryFolder folder;
  Json clean = clip.empty() ? recorded_cube() : read_json(data("demos/" + clip + "/demo.json"));
  if (!clip.empty()) clean["mesh"] = data("demos/" + clip + "/object.obj");
  Random random(7);
  write_json(folder / "clean.json", clean);
  write_json(folder / "noisy.json", corrupted(clean, random));
  const Json report = refine_into(folder / "noisy.json", folder / "refined");
  const std::vector<DemoFrame> truth = frames_of(folder / "clean.json");
  const Errors before = errors_of(folder / "noisy.json", truth);
  const Errors after = errors_of(folder / "refined/demo.json", truth);
  CHECK(after.hand < before.hand / 2);
  CHECK(after.hand < 0.004F);  // Half of what the noise alone gives.
  CHECK(after.position < before.position / 2);
  CHECK(after.angle < before.angle * 0.65F);
  CHECK(report.at("bridged_frames").get<double>() > 0);
  CHECK(report.at("penetration_m").get<double>() < 0.002);
  CHECK(deepest_keypoint(folder / "noisy.json") > 0.004F);
  CHECK(deepest_keypoint(folder / "refined/demo.json") < 0.002F);
}

TEST_CASE("refinement leaves a clean demo as it is, in any units") {
  const TemporaryFolder folder;
  write_json(folder / "clean.json", recorded_cube());
  Json millimetres = recorded_cube(1000);
  millimetres["units"] = "mm";
  write_json(folder / "mm.json", millimetres);
  const Json report = refine_into(folder / "mm.json", folder / "refined");
  const Errors errors = errors_of(folder / "refined/demo.json", frames_of(folder / "clean.json"));
  CHECK(errors.hand < 0.001F);
  CHECK(errors.position < 0.001F);
  CHECK(errors.angle < radians(1));
  CHECK(report["mean_confidence"] == 1);
  CHECK_THAT(run_deft({"import", "demo", folder / "mm.json", "--out", folder / "refined"}).err,
             ContainsSubstring("already exists"));
}

TEST_CASE("a long gap is reported and left empty, not made up") {
  const TemporaryFolder folder;
  Json demo = recorded_cube();
  for (int frame = 60; frame < 80; ++frame) demo["frames"][frame] = nullptr;
  write_json(folder / "gap.json", demo);
  const Process::Result result =
      run_deft({"import", "demo", folder / "gap.json", "--out", folder / "refined"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring("the object's track is lost from 2.0 to 2.6 s") &&
                             ContainsSubstring("at most 0.5 s is bridged"));
  CHECK(read_json(folder / "refined/demo.json")["frames"][70].is_null());
}

TEST_CASE("DexMV's raw estimates become a demo that the robot follows") {
  const TemporaryFolder folder;
  const Path raw = data("demos/dexmv_mustard_noisy");
  CHECK_THAT(run_deft({"retarget", raw, "--out", folder / "reference"}).err,
             ContainsSubstring("deft import demo"));
  const Json report = refine_into(raw, folder / "refined");
  CHECK(report.at("penetration_m").get<double>() < 0.002);
  CHECK(report.at("hand_raised_m").get<double>() > 0.06);
  const std::vector<DemoFrame> frames = frames_of(folder / "refined/demo.json");
  for (std::size_t frame = 1; frame < frames.size(); ++frame)
    REQUIRE(frames[frame].object.orientation.angularDistance(frames[frame - 1].object.orientation) <
            radians(8));
  CHECK(run_deft({"retarget", folder / "refined", "--out", folder / "reference", "--json"})
            .json()
            .at("fingertip_error_m")
            .get<double>() < 0.01);
}

}  // namespace deft::test
