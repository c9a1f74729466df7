#include <deft/services/entry.hpp>

#include "support/demos.hpp"
#include "support/filming.hpp"

namespace deft::test {

TEST_CASE("a video and a few clicked points become a demo, and then a policy") {
  const TemporaryFolder folder;
  const Filming filming = film_cube(folder.path());
  Json clicks;
  for (const Vec3& corner :
       {Vec3(1, 1, 1), Vec3(-1, 1, 1), Vec3(1, -1, 1), Vec3(-1, -1, 1), Vec3(1, -1, -1)}) {
    const Vec3 point = 0.023F * corner;
    const Pixel pixel =
        filming.camera.project(filming.eye.to_local(filming.frames[0].object * point))
            .array()
            .round();
    clicks["points"].push_back({{"mesh", list_of(point)}, {"pixel", list_of(pixel)}});
  }
  write_json(folder / "first_pose.json", clicks);
  const Json report = run_deft(filming.arguments(folder.path())).json();
  CHECK(filming.share_tracked(folder.path()) >= 0.9F);
  CHECK(filming.hand_error(folder.path()) < 0.02F);

  const Vec3 up(report["up"].get<std::vector<float>>().data());
  CHECK((filming.eye.orientation * up).z() > std::cos(radians(3)));
  CHECK(std::filesystem::file_size(folder / "demo/overlay.mp4") > 10'000);

  CHECK(run_deft({"train", "pick_up", "--demo", folder / "demo", "--steps", "400000", "--out",
                  folder / "run", "--set", "run.closing_episodes=20", "--set",
                  "run.selection_episodes=1", "--json"})
            .json()
            .at("eval")
            .at("success_rate")
            .get<double>() >= 0.7);
}

// It takes minutes, so it runs only when named.
TEST_CASE("every box and mug clip is tracked", "[.]") {
  for (const auto& entry : std::filesystem::directory_iterator(data("demos"))) {
    const std::string clip = entry.path().filename();
    if (!clip.starts_with("dexycb") || (!clip.contains("_box_") && !clip.contains("_mug_")))
      continue;
    const TemporaryFolder folder;
    const Filming filming(entry.path() / "demo.json", 120);
    filming.write(folder.path());
    const Process::Result result = run_deft(filming.arguments(folder.path()));
    const float share = result.status == 0 ? filming.share_tracked(folder.path()) : 0;
    WARN(clip << ": " << share << " " << result.err);
    CHECK(share >= 0.9F);
  }
}

TEST_CASE("a box and a mug are tracked within 1 cm and 10 degrees behind a recorded hand") {
  const std::string clip = GENERATE("dexycb_sugar_box_s02_145951", "dexycb_mug_s01_151032",
                                    "dexycb_gelatin_box_s04_105609");
  CAPTURE(clip);
  const TemporaryFolder folder;
  const Filming filming(data("demos/" + clip + "/demo.json"), 120);
  filming.write(folder.path());
  REQUIRE(run_deft(filming.arguments(folder.path())).status == 0);
  CHECK(filming.share_tracked(folder.path()) >= 0.9F);
}

TEST_CASE("depth images, a rotation flag and a variable frame rate give the same motion") {
  const TemporaryFolder folder;
  const Filming filming = film_cube(folder.path());
  const auto reconstruct = [&](const std::vector<std::string>& arguments) {
    std::filesystem::remove_all(folder / "demo");
    const Json report = run_deft(arguments).json();
    CHECK(filming.hand_error(folder.path()) < 0.02F);
    return report["frames"].get<float>() / static_cast<float>(filming.frames.size());
  };

  std::vector<std::string> arguments = filming.arguments(folder.path());
  filming.write_depth(folder.path());
  arguments.insert(arguments.end(), {"--depth", folder / "depth"});
  reconstruct(arguments);
  CHECK(filming.share_tracked(folder.path()) == 1);

  // Stored on its side, with every fourth frame dropped and the others' times kept.
  ffmpeg({"-i", folder / "video.mp4", "-vf", "transpose=clock,select='lt(mod(n,4),3)'", "-fps_mode",
          "vfr", "-crf", "16", "-preset", "ultrafast", folder / "side.mp4"});
  ffmpeg(
      {"-display_rotation", "90", "-i", folder / "side.mp4", "-c", "copy", folder / "phone.mov"});
  Json keypoints = read_json(folder / "keypoints.json");
  for (auto index = keypoints["frames"].size(); index-- > 0;) {
    if (index % 4 == 3) keypoints["frames"].erase(index);
  }
  write_json(folder / "fewer.json", keypoints);
  arguments = filming.arguments(folder.path());
  arguments[1] = folder / "phone.mov";
  set_argument(arguments, "--keypoints", folder / "fewer.json");
  const float kept = reconstruct(arguments);
  CHECK(kept == near(0.75, 0.01));
  CHECK(filming.share_tracked(folder.path()) >= 0.9F * kept);

  std::filesystem::remove_all(folder / "demo");
  const auto refused = [&](const std::string& option, const std::string& text) {
    std::vector<std::string> changed = filming.arguments(folder.path());
    write_file(folder / "bad", text);
    set_argument(changed, option, folder / "bad");
    const Process::Result result = run_deft(changed);
    CHECK(result.status == 2);
    CHECK_FALSE(std::filesystem::exists(folder / "demo/demo.json"));
    // The object's track is kept if it was only the hand that failed.
    CHECK((std::filesystem::remove_all(folder / "demo") > 0) == (option == "--keypoints"));
    return result.err;
  };
  CHECK_THAT(refused("--camera", "579 0 240\n0 579 320\n0 0 1"),
             ContainsSubstring("rotation flag"));
  CHECK_THAT(
      refused("--first-pose", R"({"position": [0, 0, 500], "quaternion_wxyz": [1, 0, 0, 0]})"),
      ContainsSubstring("must be in metres"));
  CHECK_THAT(refused("--first-pose", R"({"points": [{"mesh": [0, 0, 0], "pixel": [1, 2]}]})"),
             ContainsSubstring("points: give at least 4"));
  CHECK_THAT(refused("--keypoints", R"({"handedness": "left", "frames": [null]})"),
             ContainsSubstring("a hand was found in 0 of"));
  CHECK_THAT(refused("reconstruct", "#EXTM3U\nvideo.mp4\n"), ContainsSubstring("not a video"));
}

}  // namespace deft::test
