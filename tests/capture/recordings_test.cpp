// What unedited recordings have: several handlings, hidden hands, lost tracks and odd pictures.
#include <fmt/format.h>

#include <deft/services/entry.hpp>

#include "support/demos.hpp"
#include "support/filming.hpp"

namespace deft::test {

TEST_CASE("each handling becomes a demo, and a hand that is elsewhere spoils none") {
  const TemporaryFolder folder;
  // Lifted and put back, twice, with a second and a half between.
  Json demo = recorded("cube_lift", 1, Mat3::Identity());
  std::vector<Json> frames = demo["frames"];
  frames.insert(frames.end(), demo["frames"].rbegin(), demo["frames"].rend());
  const int once = static_cast<int>(frames.size());
  constexpr int pause = 45;
  demo["frames"] = frames;
  for (int frame = 0; frame < pause + once; ++frame)
    demo["frames"].push_back(frames[std::max(0, frame - pause)]);
  write_json(folder / "truth.json", demo);
  const Filming filming(folder / "truth.json", 250);
  filming.write(folder.path());
  Json keypoints = read_json(folder / "keypoints.json");
  for (int frame = once; frame < once + pause; ++frame) keypoints["frames"][frame] = nullptr;
  write_json(folder / "keypoints.json", keypoints);

  std::vector<std::string> arguments = filming.arguments(folder.path());
  const Process::Result whole = run_deft(arguments);
  CHECK(whole.status == 2);
  CHECK_THAT(whole.err,
             ContainsSubstring(fmt::format("the hand is not seen from {:.1f} to", once / 30.0)) &&
                 ContainsSubstring("--split"));

  std::filesystem::remove_all(folder / "demo");
  arguments.emplace_back("--split");
  const Json report = run_deft(arguments).json();
  REQUIRE(report.at("demos").size() == 2);
  for (const Json& made : report.at("demos")) {
    CHECK((filming.eye.orientation * Entry(made, "")["up"].vector()).z() > std::cos(radians(3)));
    const Demo part = load_demos(catalog(), find_demos(catalog(), made.at("out"))).front();
    CHECK(lowest_point(part.object, part.frames.back().object) == near(0, 0.003));
    CHECK(lowest_point(part.object, part.frames[part.frames.size() / 2].object) > 0.05F);
  }
  CHECK(std::ranges::any_of(report.at("left_out"), [&](const Json& span) {
    return span.at("from_s") < once / 30.0 && span.at("to_s") > (once + pause) / 30.0;
  }));
}

TEST_CASE(
    "a hidden hand moves with the object, named keypoints find their frames, and a lost track says "
    "so") {
  const TemporaryFolder folder;
  const Filming filming = film_cube(folder.path());
  const int count = static_cast<int>(filming.frames.size());
  const auto lift_frame =
      static_cast<int>(std::ranges::find_if(filming.frames,
                                            [&](const DemoFrame& frame) {
                                              return frame.object.position.z() >
                                                     filming.frames[0].object.position.z() + 0.03F;
                                            }) -
                       filming.frames.begin());

  // As a hand network's loop leaves them: out of order, and without the frames that have no hand.
  Json keypoints = read_json(folder / "keypoints.json");
  Json named = Json::array();
  for (int frame = count - 1; frame >= 0; --frame) {
    if (frame >= lift_frame && frame < lift_frame + 25) continue;
    named.push_back(keypoints["frames"][frame]);
    named.back()["name"] = fmt::format("frame_{:04}.jpg", frame + 1);
  }
  keypoints["frames"] = named;
  write_json(folder / "keypoints.json", keypoints);
  std::vector<std::string> arguments = filming.arguments(folder.path());
  const Json report = run_deft(arguments).json();
  CHECK(report.at("lost_frames") == 0);
  CHECK(report.at("bridged_frames").get<int>() >= 25);
  CHECK(filming.hand_error(folder.path()) < 0.02F);
  const Json matched = read_json(folder / "demo/keypoints.json").at("frames");
  CHECK(matched.at(lift_frame).is_null());
  CHECK(matched.at(0).at("pixels") == named.back().at("pixels"));

  ffmpeg(
      {"-i", folder / "video.mp4", "-vf",
       fmt::format("drawbox=c=gray:t=fill:enable='between(n,{},{})'", lift_frame, lift_frame + 20),
       "-crf", "16", "-preset", "ultrafast", folder / "covered.mp4"});
  arguments[1] = folder / "covered.mp4";
  set_argument(arguments, "--out", folder / "covered");
  const Process::Result result = run_deft(arguments);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring(fmt::format("the object's track is lost from {:.1f} to",
                                                       lift_frame / 30.0)) &&
                             !ContainsSubstring("up_axis"));
  const auto track = read_track(folder / "covered/object_track.csv");
  CHECK_FALSE(track.contains(lift_frame + 10));
  const auto error_at = [&](int frame) {
    return (track.at(frame).pose.position -
            filming.eye.to_local(filming.frames[frame].object.position))
        .norm();
  };
  // Until the hand is known again, what it hides of a plain object looks like distance.
  CHECK(error_at(lift_frame + 21) < 0.05F);
  CHECK(error_at(lift_frame + 30) < 0.01F);
}

TEST_CASE("non-square pixels and HDR are read as a player shows them") {
  const TemporaryFolder folder;
  const auto first_frame = [&](const std::string& name, const std::string& filter,
                               const std::string& format) {
    ffmpeg({"-f", "lavfi", "-i",
            "color=0xb06040:s=160x120:d=0.1,drawbox=100:40:40:40:0x4070a0:fill", "-vf", filter,
            "-pix_fmt", format, "-c:v", "ffv1", folder / name});
    VideoFrame frame;
    REQUIRE(catalog().make<VideoReader>("ffmpeg", {folder / name})->read(frame));
    return frame.image;
  };
  const Image plain = first_frame("plain.mkv", "null", "yuv444p");
  const auto difference = [&](const Image& image) {
    REQUIRE(image.width == plain.width);
    REQUIRE(image.height == plain.height);
    double sum = 0;
    for (std::size_t at = 0; at < plain.rgb.size(); ++at)
      sum += std::abs(image.rgb[at] - plain.rgb[at]);
    return sum / static_cast<double>(plain.rgb.size());
  };
  CHECK(difference(first_frame("narrow.mkv", "scale=120:120,setsar=4/3", "yuv444p")) < 2);
  for (const std::string transfer : {"smpte2084", "arib-std-b67"}) {
    CAPTURE(transfer);
    const Image hdr = first_frame(transfer + ".mkv",
                                  "setparams=color_trc=bt709:color_primaries=bt709,scale=out_color_"
                                  "matrix=bt2020:out_primaries=bt2020:out_transfer=" +
                                      transfer,
                                  "yuv444p10le");
    // Tone mapping keeps the hue, and gives up some brightness to keep the highlights.
    const Vec3 found(hdr.rgb[0], hdr.rgb[1], hdr.rgb[2]);
    const Vec3 wanted(plain.rgb[0], plain.rgb[1], plain.rgb[2]);
    CHECK((found.normalized() - wanted.normalized()).norm() < 0.03F);
    CHECK(found.norm() / wanted.norm() == near(0.85, 0.15));
  }
}

}  // namespace deft::test
