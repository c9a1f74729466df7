// Videos that others filmed, against poses that others computed.
#include "support/filming.hpp"

namespace deft::test {
namespace {

Json reconstruct_real(const Path& source, const Path& video, const Path& out, bool split) {
  require_hand_models();
  std::vector<std::string> arguments{"reconstruct",  video,
                                     "--mesh",       source / "object.obj",
                                     "--camera",     source / "camera.json",
                                     "--first-pose", source / "first_pose.json",
                                     "--out",        out,
                                     "--json"};
  if (split) arguments.emplace_back("--split");
  return run_deft(arguments).json();
}

/// Shares of the reference's frames.
struct TrackScore {
  float close = 0;
  float confidently_wrong = 0;

  TrackScore(const Path& source, const Path& out) {
    const auto reference = read_track(source / "reference_poses.csv", "inliers");
    const auto track = read_track(out / "object_track.csv");
    const float share = 1 / static_cast<float>(reference.size());
    for (const auto& [frame, truth] : reference) {
      if (!track.contains(frame)) continue;
      const auto& [pose, confidence] = track.at(frame);
      const float distance = (pose.position - truth.pose.position).norm();
      const float angle = degrees(pose.orientation.angularDistance(truth.pose.orientation));
      close += distance < 0.02F && angle < 10 ? share : 0;
      confidently_wrong += (distance > 0.05F || angle > 30) && confidence > 0.5F ? share : 0;
    }
  }
};

}  // namespace

TEST_CASE(
    "a whole recording of a printed cube splits into handlings, of which the last is a grasp") {
  const Path source = data("videos/visp_cube_in_hand");
  const TemporaryFolder folder;
  const Json report = reconstruct_real(source, source / "video.mp4", folder / "cube", true);
  const TrackScore score(source, folder / "cube");
  CHECK(score.close > 0.95F);
  CHECK(score.confidently_wrong < 0.01F);

  // From 23 s to 26 s a mug pushes the cube.
  CHECK(std::ranges::any_of(report.at("left_out"), [](const Json& span) {
    return span.at("from_s") < 24 && span.at("to_s") > 25 &&
           span.at("cause").get<std::string>().ends_with("no hand is seen on it");
  }));
  const Json& last = report.at("demos").back();
  CHECK(last.at("from_s").get<double>() == near(27.5, 0.6));
  CHECK(last.at("to_s").get<double>() == near(32.3, 0.4));
  const Demo demo = load_demos(catalog(), find_demos(catalog(), last.at("out"))).front();
  CHECK(lowest_point(demo.object, demo.frames.back().object) == near(0, 0.003));
  const DemoFrame& lifted = demo.frames[demo.frames.size() / 2];
  CHECK(lowest_point(demo.object, lifted.object) > 0.05F);
  const auto contact = [&](int finger) {
    return distance(demo.object, lifted.object.to_local(lifted.hand[hand_point(finger, 3)]));
  };
  CHECK(std::max(contact(0).distance, contact(1).distance) < 0.008F);
  CHECK(contact(0).normal.dot(contact(1).normal) < -0.9F);
}

TEST_CASE("a box that hides the hand gives one demo, also when small, dark and compressed") {
  const Path source = data("videos/opencv_box_in_hand");
  const TemporaryFolder folder;
  const bool degraded = GENERATE(false, true);
  CAPTURE(degraded);
  if (degraded)
    ffmpeg({"-i", source / "video.mp4", "-vf", "scale=480:360,eq=gamma=0.7:brightness=-0.05",
            "-crf", "30", "-fps_mode", "passthrough", "-preset", "veryfast", folder / "video.mp4"});
  const Json report = reconstruct_real(source, (degraded ? folder.path() : source) / "video.mp4",
                                       folder / "box", false);
  const TrackScore score(source, folder / "box");
  CHECK(score.close > 0.98F);
  CHECK(score.confidently_wrong == 0);
  CHECK(report.at("lost_frames") == 0);
  CHECK(report.at("starts_in_hand") == true);
}

TEST_CASE("a printed object is found again elsewhere, and is not claimed while it is away") {
  const Path source = data("videos/opencv_box_in_hand");
  const TemporaryFolder folder;
  // The camera is covered from frame 20 to 39, and the motion goes on from frame 300.
  constexpr int skipped = 260;
  const std::string cut = "select='lt(n,40)+between(n,300,339)',setpts=N/30/TB";
  ffmpeg({"-i", source / "video.mp4", "-vf",
          cut + ",drawbox=c=gray:t=fill:enable='between(n,20,39)'", "-r", "30", "-preset",
          "ultrafast", folder / "video.mp4"});
  write_file(folder / "none.json", R"({"handedness": "right", "frames": []})");
  CHECK(run_deft({"reconstruct", folder / "video.mp4", "--mesh", source / "object.obj", "--camera",
                  source / "camera.json", "--first-pose", source / "first_pose.json", "--keypoints",
                  folder / "none.json", "--out", folder / "box"})
            .status == 2);
  const auto reference = read_track(source / "reference_poses.csv", "inliers");
  const auto track = read_track(folder / "box/object_track.csv");
  CHECK(track.size() == 60);
  for (const auto& [frame, seen] : track) {
    const Pose& truth = reference.at(frame < 40 ? frame : frame + skipped).pose;
    REQUIRE((frame < 20 || frame >= 40));
    REQUIRE((seen.pose.position - truth.position).norm() < 0.02F);
  }
}

}  // namespace deft::test
