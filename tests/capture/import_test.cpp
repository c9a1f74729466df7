// Each data set's files are written here from one known motion, in that data set's own conventions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/crc.hpp>
#include <deft/services/entry.hpp>

#include "support/demos.hpp"
#include "support/filming.hpp"

namespace deft::test {
namespace {

namespace fs = std::filesystem;

/// The cube's mesh has its origin off its centre, and its axes turned.
Pose cube_in_mesh() { return {{0.01F, -0.02F, 0.03F}, rotation(Vec3::UnitX(), pi / 2)}; }
Pose mesh_pose(const DemoFrame& frame) { return frame.object * cube_in_mesh().inverse(); }

void write_cube(const Path& file, float scale = 1) {
  fs::create_directories(file.parent_path());
  const TriangleMesh mesh = box_mesh(Vec3::Constant(0.05F), cube_in_mesh());
  std::string text;
  for (const Vec3& vertex : mesh.vertices)
    text += fmt::format("v {}\n", fmt::join(Vec3(scale * vertex), " "));
  for (const auto& [a, b, c] : mesh.triangles)
    text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  write_file(file, text);
}

/// The first `rows` of a pose's matrix, row by row.
std::vector<float> rows_of(const Pose& pose, int rows) {
  const Matrix matrix = (Eigen::Translation3f(pose.position) * pose.orientation).matrix();
  return {matrix.data(), matrix.data() + 4L * rows};
}

/// A zip of uncompressed .npy files, as numpy.savez writes it.
std::string npz_of(const std::map<std::string, std::vector<float>>& arrays) {
  const auto little = [](std::size_t value, int bytes) {
    std::string text;
    for (int byte = 0; byte < bytes; ++byte)
      text += static_cast<char>(byte < 8 ? value >> (8 * byte) : 0);
    return text;
  };
  std::string entries;
  std::string directory;
  for (const auto& [key, values] : arrays) {
    const std::string name = key + ".npy";
    const std::string header = fmt::format(
        "{:117}\n",
        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},), }}", values.size()));
    const std::string content =
        "\x93NUMPY" + little(1, 2) + little(header.size(), 2) + header +
        std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
    boost::crc_32_type crc;
    crc.process_bytes(content.data(), content.size());
    const std::string facts = little(20, 10) + little(crc.checksum(), 4) +
                              little(content.size(), 4) + little(content.size(), 4) +
                              little(name.size(), 4);
    directory += fmt::format("PK\1\2{}{}{}{}{}", little(20, 2), facts, little(0, 10),
                             little(entries.size(), 4), name);
    entries += fmt::format("PK\3\4{}{}{}", facts, name, content);
  }
  return entries + directory + "PK\5\6" + little(0, 4) + little(arrays.size(), 2) +
         little(arrays.size(), 2) + little(directory.size(), 4) + little(entries.size(), 4) +
         little(0, 2);
}

/// The demo may stand anywhere and face any way, but z must be up.
void check_demo(const Path& made, const std::vector<DemoFrame>& truth, float hand_tolerance) {
  const std::vector<DemoFrame> frames = frames_of(made / "demo.json");
  REQUIRE(frames.size() == truth.size());
  const Pose change = mesh_pose(truth[0]) * frames[0].object.inverse();
  CHECK((change.orientation * Vec3::UnitZ()).z() > std::cos(radians(1)));
  for (const std::size_t index : {std::size_t{0}, truth.size() / 2, truth.size() - 1}) {
    const Pose object = change * frames[index].object;
    CHECK((object.position - mesh_pose(truth[index]).position).norm() < 0.004F);
    CHECK(object.orientation.angularDistance(mesh_pose(truth[index]).orientation) < radians(2));
    for (int point = 0; point < hand_point_count; ++point)
      CHECK((change * frames[index].hand[point] - truth[index].hand[point]).norm() <
            hand_tolerance);
  }
  CHECK(surface_of(load_demo(made).object).bounds().sizes().isApprox(Vec3::Constant(0.05F), 1e-3F));
}

/// 0.6 m from the object, looking 35 degrees down.
Pose camera_pose() {
  const Vec3 forward =
      rotation(Vec3::UnitZ(), 2.F) * Vec3(std::cos(radians(35)), 0, -std::sin(radians(35)));
  return {Vec3(0, 0, 0.1F) - 0.6F * forward, axes_from(forward.cross(Vec3::UnitZ()), forward)};
}

}  // namespace

TEST_CASE("DexYCB's labels are in each camera's frame, and its table's is the tag's") {
  if (!catalog().has(Importer::kind, "dexycb")) SKIP("yaml-cpp or libzip is not installed");
  const std::vector<DemoFrame> truth = load_demo("cube_turn").frames;
  const TemporaryFolder root;
  const Path sequence = root / "20200709-subject-01/20200709_141754";
  write_cube(root / "models/061_foam_brick/textured_simple.obj");
  const Pose master = camera_pose();
  const std::map<std::string, Pose> cameras{
      {"836212060125", Pose{{0.1F, 0.2F, 0}, rotation(Vec3::UnitZ(), 1.F)} * master},
      {"840412060917", master}};
  std::string extrinsics = "extrinsics:\n";
  const auto add_extrinsic = [&](const std::string& name, const Pose& pose) {
    extrinsics += fmt::format("  {}: !!python/tuple\n  - {}\n", name,
                              fmt::join(rows_of(master.inverse() * pose, 3), "\n  - "));
  };
  for (const auto& [serial, camera] : cameras) {
    add_extrinsic("'" + serial + "'", camera);
    fs::create_directories(sequence / serial);
    for (std::size_t index = 0; index < truth.size(); ++index) {
      std::vector<float> poses = rows_of({{0, 0, 1}}, 3);
      std::ranges::copy(rows_of(camera.inverse() * mesh_pose(truth[index]), 3),
                        std::back_inserter(poses));
      std::vector<float> joints;
      for (const Vec3& point : truth[index].hand)
        std::ranges::copy(camera.to_local(point), std::back_inserter(joints));
      if (serial == cameras.begin()->first && index < 30) std::ranges::fill(joints, -1);
      write_file(sequence / serial / fmt::format("labels_{:06}.npz", index),
                 npz_of({{"joint_3d", joints}, {"pose_y", poses}}));
    }
  }
  add_extrinsic("apriltag", {{0.3F, -0.2F, 0}, rotation(Vec3::UnitZ(), 0.5F)});
  fs::create_directories(root / "calibration/extrinsics_20200702_151821");
  write_file(root / "calibration/extrinsics_20200702_151821/extrinsics.yml",
             extrinsics + "master: '840412060917'\n");
  write_file(sequence / "meta.yml",
             fmt::format("extrinsics: '20200702_151821'\nmano_sides:\n- right\nnum_frames: {}\n"
                         "ycb_grasp_ind: 1\nycb_ids:\n- 1\n- 21\n",
                         truth.size()));

  CHECK(run_deft({"import", "dexycb", sequence, "--out", root / "demo", "--json"})
            .json()["bridged_frames"] == 0);
  check_demo(root / "demo", truth, 0.004F);
  write_file(sequence / "836212060125/labels_000007.npz", "PK");
  CHECK_THAT(run_deft({"import", "dexycb", sequence, "--out", root / "other"}).err,
             ContainsSubstring("labels_000007.npz: pose_y"));
}

TEST_CASE("HOT3D's hand is a skinned left one in millimetres, and Quest's world has y up") {
  const auto [headset, left] =
      GENERATE(table<std::string, bool>({{"Quest3", false}, {"Aria", true}}));
  const TemporaryFolder root;
  const Path sequence = root / "P0002_273c2819";
  fs::create_directories(sequence);
  write_json(root / "truth.json", left ? left_handed_cube() : recorded_cube());
  std::vector<DemoFrame> truth = frames_of(root / "truth.json");
  truth.erase(truth.begin(), truth.begin() + 45);  // From here on the hand keeps its shape.

  // The profile has each finger's last bone straightened by 0.4 rad, which its last hinge puts
  // back.
  const Pose first_wrist = wrist_frame(truth[0].hand, left);
  const auto in_profile = [&](int point) -> Vec3 {
    return 1000 *
           first_wrist.to_local(truth[0].hand[point]).cwiseProduct(Vec3(left ? 1 : -1, 1, 1));
  };
  Json model;
  std::vector<float> angles(22);
  const auto add_landmark = [&](const Vec3& rest, int bone) {
    model["landmark_rest_positions"].push_back(list_of(rest));
    model["landmark_rest_bone_indices"].push_back({bone, 0, 0});
    model["landmark_rest_bone_weights"].push_back({1, 0, 0});
  };
  for (int finger = 0; finger < human_fingers; ++finger) {
    for (const int joint : {0, 0, 1, 2}) {
      model["joint_rest_positions"].push_back(list_of(in_profile(hand_point(finger, joint))));
      model["joint_rotation_axes"].push_back({0, 1, 0});
    }
    angles[4 * finger + 3] = 0.4F;
    const Vec3 pivot = in_profile(hand_point(finger, 2));
    add_landmark(
        pivot + rotation(Vec3::UnitY(), -0.4F) * (in_profile(hand_point(finger, 3)) - pivot),
        4 + 3 * finger);
  }
  for (const int point : {0, 2, 3, 5, 6, 7, 9, 10, 11, 13, 14, 15, 17, 18, 19, 0})
    add_landmark(in_profile(point), 1);
  write_json(sequence / "umetrack_hand_user_profile.json", {{"hand_model", model}});

  const Pose world{{0.3F, 0.7F, -0.2F}, rotation(Vec3::UnitX(), headset == "Aria" ? 0 : -pi / 2)};
  std::string objects =
      "object_uid,timestamp[ns],t_wo_x[m],t_wo_y[m],t_wo_z[m],q_wo_w,q_wo_x,q_wo_y,q_wo_z\n";
  std::string hands;
  std::string mask = "timestamp[ns],stream_id,mask\n";
  const auto add_rows = [&](std::int64_t time, const DemoFrame& frame, bool valid) {
    mask += fmt::format("{},214-1,{}\n", time, valid ? "True" : "False");
    const auto [at, turn] = world * mesh_pose(frame);
    objects += fmt::format("37787722328019,{0},0,0,0,1,0,0,0\n265826671143948,{0},{1},{2},{3}\n",
                           time, fmt::join(at, ","), turn.w(), fmt::join(turn.vec(), ","));
    const auto hand_at = [&](const Pose& wrist) {
      return Json{{"wrist_xform",
                   {{"t_xyz", list_of(wrist.position)}, {"q_wxyz", list_of(wrist.orientation)}}},
                  {"joint_angles", angles}};
    };
    hands += Json{{"timestamp_ns", time},
                  {"hand_poses",
                   {{left ? "0" : "1", hand_at(world * wrist_frame(frame.hand, left))},
                    {left ? "1" : "0", hand_at({})}}}}
                 .dump() +
             "\n";
  };
  // Aria has two rows for a frame, and its first frames may be marked as invalid.
  const int invalid = headset == "Aria" ? 6 : 0;
  for (int index = -invalid; index < std::ssize(truth); ++index) {
    const std::int64_t time = 43'124'400'000'000 + 33'333'333L * index;
    const DemoFrame& frame = index < 0 ? truth.back() : truth[index];
    add_rows(time, frame, index >= 0);
    if (headset == "Aria") add_rows(time + 90'000, frame, index >= 0);
  }
  fs::create_directories(sequence / "masks");
  write_file(sequence / "masks/mask_qa_pass.csv", mask);
  write_file(sequence / "dynamic_objects.csv", objects);
  write_file(sequence / "umetrack_hand_pose_trajectory.jsonl", hands);
  write_json(sequence / "metadata.json", {{"headset", headset}});
  CHECK_THAT(run_deft({"import", "hot3d", sequence, "--out", root / "demo"}).err,
             ContainsSubstring("265826671143948.glb"));

  write_cube(root / "cube.obj");
  CHECK(run_deft({"import", "hot3d", sequence, "--mesh", root / "cube.obj", "--out", root / "demo",
                  "--json"})
            .json()["handedness"] == (left ? "left" : "right"));
  check_demo(root / "demo", truth, 0.004F);
}

TEST_CASE("FoundationPose's matrices are in the camera's frame, and the hand's size is found") {
  const std::vector<DemoFrame> truth = load_demo("cube_turn").frames;
  const TemporaryFolder root;
  fs::create_directories(root / "debug/ob_in_cam");
  write_cube(root / "cube.obj", 1000);
  write_file(root / "cam_K.txt", "6.0e+02 0 320\r\n0 6.1e+02 240\r\n0 0 1\r\n");
  const Pinhole camera{{600, 610}, {320, 240}};
  Json keypoints = {{"handedness", "right"}};
  for (std::size_t index = 0; index < truth.size(); ++index) {
    const std::string name = std::to_string(index + 1);  // Not padded, so that 10 must follow 9.
    write_file(root / "debug/ob_in_cam" / (name + ".txt"),
               fmt::to_string(
                   fmt::join(rows_of(camera_pose().inverse() * mesh_pose(truth[index]), 4), " ")));
    if (index == 20) continue;
    Json frame = {{"name", name}};
    for (const Vec3& point : truth[index].hand) {
      frame["pixels"].push_back(list_of(camera.project(camera_pose().to_local(point))));
      // The network's hand is 8% too large.
      frame["points"].push_back(list_of(
          1.08F * (camera_pose().to_local(point) - camera_pose().to_local(truth[index].hand[0]))));
    }
    keypoints["frames"].push_back(frame);
  }
  write_json(root / "hand.json", keypoints);
  const Json report =
      run_deft({"import", "foundationpose", root / "debug", "--mesh", root / "cube.obj", "--set",
                "mesh_units=mm", "--camera", root / "cam_K.txt", "--keypoints", root / "hand.json",
                "--out", root / "demo", "--json"})
          .json();
  CHECK(report["bridged_frames"] == 1);
  CHECK(report["palm_length_m"].get<double>() ==
        Approx((truth[0].hand[9] - truth[0].hand[0]).norm()).epsilon(0.025));
  check_demo(root / "demo", truth, 0.025F * 0.65F);  // That share of its distance.
}

}  // namespace deft::test
