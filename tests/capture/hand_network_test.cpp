#include <Eigen/Geometry>

#include "support/filming.hpp"

namespace deft::test {
namespace {

/// The first `frames` of the real video, through an ffmpeg filter. Skips without it or the models.
Path bare_hand(const Path& folder, int frames, const std::string& filter) {
  const Path video = data("videos/bare_hand/video.mp4");
  require_hand_models();
  REQUIRE(Process({"ffmpeg", "-v", "error", "-i", video, "-frames:v", std::to_string(frames),
                   "-filter_complex", filter, "-crf", "8", "-preset", "ultrafast",
                   folder / "video.mp4"})
              .wait()
              .status == 0);
  return folder / "video.mp4";
}

Eigen::Matrix3Xf matrix_of(const Json& points) {
  Eigen::Matrix3Xf matrix(3, hand_point_count);
  for (int point = 0; point < hand_point_count; ++point)
    matrix.col(point) = Vec3(points[point].get<std::vector<float>>().data());
  return matrix;
}

}  // namespace

TEST_CASE("a bare hand matches MediaPipe's own output, keeps its bones, retargets and plays") {
  const TemporaryFolder folder;
  const Path demo = folder / "demo";
  const Json report =
      run_deft({"reconstruct", bare_hand(folder.path(), 120, "null"), "--out", demo, "--json"})
          .json();
  CHECK(report["handedness"] == "right");
  CHECK(report["lost_frames"] == 0);
  const Json reference = read_json(data("videos/bare_hand/reference_keypoints.json"))["keypoints"];
  const Json found = read_json(demo / "keypoints.json")["frames"];
  float error = 0;
  for (int frame = 0; frame < 120; ++frame) {
    const Eigen::Matrix3Xf ours = matrix_of(found[frame]["points"]);
    const Eigen::Matrix3Xf theirs = matrix_of(reference[frame]);
    const Eigen::Affine3f alignment(Eigen::umeyama(ours, theirs, /*with_scaling=*/false));
    error += (alignment * ours - theirs).colwise().norm().mean() / 120;
  }
  CHECK(error < 0.001F);

  const std::vector<DemoFrame> frames = frames_of(demo / "demo.json");
  for (int point = 1; point < hand_point_count; ++point) {
    const auto length = [&](const DemoFrame& frame) {
      return (frame.hand[point] - frame.hand[parent_point(point)]).norm();
    };
    const auto [shortest, longest] = std::ranges::minmax(frames, {}, length);
    CHECK(length(longest) - length(shortest) < 1e-5F);
  }
  CHECK(run_deft({"retarget", demo, "--out", folder / "reference", "--json"})
            .json()
            .at("fingertip_error_m")
            .get<double>() < 0.01);
  CHECK(
      run_deft({"play", folder / "reference", "--width", "96", "--out", folder / "a.png"}).status ==
      0);
  const Process::Result training =
      run_deft({"train", "pick_up", "--demo", demo, "--out", folder / "run"});
  CHECK(training.status == 2);
  CHECK_THAT(training.err, ContainsSubstring("it has no object"));
}

TEST_CASE("a left hand, two hands and no hand each give the right result or the cause") {
  const auto [filter, hand, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"hflip", "auto", R"("handedness":"left")"},
      {"null", "left", "it shows no left hand"},
      {"crop=640:720:450:0,split[a][b];[b]hflip[c];[a][c]hstack", "auto", "two hands are in"},
      {"crop=640:720:450:0,split[a][b];[b]hflip[c];[a][c]hstack", "left", R"("handedness":"left")"},
      {"crop=400:720:0:0", "auto", "a hand was found in 0 of 20 frames"},
  }));
  const TemporaryFolder folder;
  const Process::Result result =
      run_deft({"reconstruct", bare_hand(folder.path(), 20, filter), "--set", "hand=" + hand,
                "--out", folder / "demo", "--json"});
  CHECK_THAT(result.out + result.err, ContainsSubstring(expected));
  CHECK(result.status == (expected.starts_with('"') ? 0 : 2));
}

}  // namespace deft::test
