// From options to a Workcell.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/crc.hpp>
#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/clearance.hpp>
#include <deft/services/workcell.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

#include "mounting.hpp"
#include "pose_option.hpp"
#include "rest_search.hpp"

namespace deft {
namespace workcell {
namespace {

using Point = Eigen::Vector2f;

constexpr const char* stock_arm = "fr3";
constexpr float room_size = 10;        // m; a larger figure is in other units.
constexpr float longest_mount = 0.5F;  // m
/// Work areas are tried at these shares of the arm's reach. The first is the FR3's.
constexpr std::array reach_shares{0.58F, 0.5F, 0.66F, 0.42F, 0.74F, 0.3F};
/// A rest pose that costs less needs no other turn of the hand or side of the base; and another
/// must gain this much, so that a tie leaves the plain choice.
constexpr float good_cost = 0.2F;
constexpr float least_gain = 0.08F;

/// What the options say, checked as far as can be without the robot.
struct Request {
  explicit Request(Options section)
      : options(std::move(section)),
        table_height(has("table_height") ? options.number("table_height", 0, {0, room_size})
                                         : Workcell::standard_table_height),
        arm(has("arm") ? options.text("arm", "") : ""),
        flange(has("flange") ? options.text("flange", "") : ""),
        mount(read_pose(options, "mount", longest_mount)),
        base(read_pose(options, "base", room_size)),
        camera(read_pose(options, "camera", room_size)) {
    if (has("arm") && arm.empty()) options.fail("arm", "expected the path of an arm's .urdf");
    if (has("work_area"))
      work_area = Point(options.numbers("work_area", {0, 0}, {-room_size, room_size}).data());
    options.ignore("rest");
    options.ignore("drafted");
    options.reject_unknown();
    constexpr float rounding = 0.001F;  // m
    if (base && base->position.z() < table_height - rounding) fail_under_table("base");
    if (camera && camera->position.z() <= table_height) fail_under_table("camera");
  }

  /// Leaves no default behind, so that what was not given is drafted anew when the rest changes.
  [[nodiscard]] bool has(const std::string& key) const {
    options.ignore(key);
    return options.has(key);
  }
  [[noreturn]] void fail_under_table(const std::string& key) const {
    options.fail(key, fmt::format("its z is measured from the floor, and must not be below the "
                                  "table's top at {} m",
                                  table_height));
  }

  Options options;
  float table_height;
  std::string arm, flange;
  std::optional<GivenPose> mount, base, camera;
  std::optional<Point> work_area;
};

/// The robot before it is put together and placed.
struct Parts {
  Robot robot;  ///< The hand alone, if there is an `arm`.
  std::optional<BareArm> arm{};
  std::string flange{};
  bool has_makers_rest = true;  ///< A file gives no rest pose.
  float foot_depth = 0;         ///< Of the base, below its link's origin, m.
};

Robot load_arm(const Catalog& catalog, const Request& request, const std::string& name) {
  try {
    return *catalog.make<Robot>(name);
  } catch (const InputError& error) {
    request.options.fail("arm", error.what());
  }
}

void add_arm(Parts& parts, const Robot& arm, const Request& request) {
  const Options& options = request.options;
  const std::vector<std::string> links = names_of(arm.links);
  const auto named = std::ranges::find(links, request.flange);
  if (request.has("flange") && named == links.end())
    options.fail("flange", unknown_name("link", request.flange, links));
  if (arm.hands.size() > 1) options.fail("arm", "it has two hands; give one arm");
  const int flange =
      named != links.end() ? static_cast<int>(named - links.begin()) : find_flange(arm);
  const Robot& bare = parts.arm.emplace(arm, flange).robot();
  parts.flange = links[flange];
  const std::size_t wrist = joints_above(parts.robot, parts.robot.hands.front().palm).size();
  if (bare.joints.empty() || bare.joints.size() + wrist < least_arm_joints) {
    options.fail(request.has("flange") ? "flange" : "arm",
                 fmt::format("{} joints lead to link '{}', and following a hand takes at least {}",
                             bare.joints.size(), parts.flange, least_arm_joints));
  }
  if (bare.actuators.size() != bare.joints.size())
    options.fail("arm", "one of its joints mimics another; each needs a motor of its own");
}

Parts load_parts(const Catalog& catalog, const std::string& name, const std::string& stock,
                 const Request& request) {
  Parts parts{*catalog.make<Robot>(name == "auto" ? stock : name)};
  Robot& robot = parts.robot;
  const auto stand = [&parts](Robot& standing, bool from_file) {
    parts.has_makers_rest = !from_file;
    if (from_file) parts.foot_depth = stand_on_base_link(standing);
  };
  const bool remounts = request.mount || request.has("flange");
  if (robot.hands.size() != 1 && (remounts || (request.has("arm") && request.arm != stock_arm))) {
    request.options.fail(request.has("arm") ? "arm"
                         : request.mount    ? "mount"
                                            : "flange",
                         fmt::format("this is for a robot with one hand, and '{}' has {}",
                                     robot.name, robot.hands.size()));
  }
  const bool from_file = names_robot_file(robot.name);
  const bool keeps_arm = request.arm.empty() || (request.arm == stock_arm && !from_file);
  if (robot.hands.size() != 1 || (has_arm(robot) && keeps_arm && !remounts)) {
    stand(robot, from_file);
    return parts;
  }

  const std::string own_arm = has_arm(robot) && from_file ? robot.name : stock_arm;
  const std::string arm_name = request.arm.empty() ? own_arm : request.arm;
  Robot arm = load_arm(catalog, request, arm_name);
  stand(arm, names_robot_file(arm_name));
  parts.has_makers_rest = arm_name == stock_arm;
  if (has_arm(arm) && (name == "auto" || arm.name == robot.name)) {
    robot = arm;
    if (!remounts) return parts;
  }
  robot = hand_of(robot);
  add_arm(parts, arm, request);
  return parts;
}

Pose mount_of(const Parts& parts, const Request& request, int quarter_turns) {
  if (!parts.arm) return {};
  const Pose drafted = parts.arm->draft_mount(parts.robot, quarter_turns);
  return request.mount ? request.mount->or_turned(drafted.orientation) : drafted;
}

/// `quarter_turns` count from the base's x axis, as seen from above.
Point area_ahead(const Pose& base, float distance, int quarter_turns = 0) {
  Point ahead = (base.orientation * Vec3::UnitX()).head<2>();
  // An arm on a wall works in front of that.
  if (ahead.norm() < 0.5F) ahead = (base.orientation * Vec3::UnitZ()).head<2>();
  for (int turn = 0; turn < quarter_turns; ++turn) ahead = Point(-ahead.y(), ahead.x());
  const Point exact = base.position.head<2>() + distance * ahead.normalized();
  return (1000 * exact).array().round() / 1000;
}

/// With the robot's own rest pose, and the standard work area unless one is given.
Workcell assemble(const Parts& parts, const Request& request, const Pose& mount) {
  Workcell cell;
  cell.table_height = request.table_height;
  cell.base.position.z() = request.table_height + parts.foot_depth;
  if (request.base) cell.base = request.base->or_turned(Quat::Identity());
  cell.work_area =
      request.work_area.value_or(area_ahead(cell.base, Workcell::standard_work_distance));
  cell.robot = parts.arm ? parts.arm->with(parts.robot, mount) : parts.robot;
  cell.robot.place(cell.base);
  return cell;
}

/// A maker's rest pose is meant for an arm that stands on the table and works in front of itself.
bool needs_draft(const Parts& parts, const Request& request) {
  constexpr float upright = 0.99F;         // A cosine.
  constexpr float highest_plinth = 0.15F;  // m
  if (parts.robot.hands.size() != 1) return false;
  if (!parts.arm && !flaw_in_limbs(parts.robot).empty()) return false;
  if (!parts.has_makers_rest || request.work_area) return true;
  if (!request.base) return false;
  const Pose base = request.base->or_turned(Quat::Identity());
  return (base.orientation * Vec3::UnitZ()).z() < upright ||
         base.position.z() > request.table_height + highest_plinth;
}

std::vector<Point> work_areas(const Workcell& cell, float reach, int side) {
  // Near enough to the standard distance, an arm keeps it, and with it the standard camera.
  constexpr float near_standard = 0.05F;  // m
  std::vector<Point> areas;
  for (const float share : reach_shares) {
    float distance = std::round(100 * share * reach) / 100;
    if (areas.empty() && std::abs(distance - Workcell::standard_work_distance) < near_standard)
      distance = Workcell::standard_work_distance;
    areas.push_back(area_ahead(cell.base, distance, side));
  }
  return areas;
}

/// Chooses the mount, the work area and the rest pose together. A given rest pose plays no part, so
/// that giving one changes nothing else.
Json draft(const Parts& parts, const Request& request) {
  Pose mount = mount_of(parts, request, 0);
  const Workcell plain = assemble(parts, request, mount);
  if (const std::string flaw = flaw_in_limbs(plain.robot); !flaw.empty())
    throw InputError(fmt::format("robot '{}' cannot follow a demo: {}", plain.robot.name, flaw));
  const float reach = reach_of(plain);
  std::optional<RestPose> best;

  const auto attempt = [&](int side, int quarter_turns) {
    if (best && best->cost < good_cost) return;
    Workcell cell = plain;
    const Pose turned = mount_of(parts, request, quarter_turns);
    if (parts.arm) {
      cell.robot.links[parts.arm->robot().links.size()].origin =
          turned * parts.robot.links.front().origin;
    }
    const std::optional<RestPose> found = find_rest_pose(
        cell, request.work_area ? std::vector{*request.work_area} : work_areas(cell, reach, side));
    if (!found || (best && found->cost > best->cost - least_gain)) return;
    best = found;
    mount = turned;
  };
  attempt(0, 0);
  for (int turns = 1; turns < 4 && parts.arm && !request.mount; ++turns) attempt(0, turns);
  // The first joint's range may face another way than the base's x axis.
  for (int side = 1; side < 4 && !request.work_area && (!best || best->cost > 2 * good_cost);
       ++side)
    attempt(side, 0);

  // A whole robot of which nothing is asked may still serve, as its file has it.
  const bool asked = parts.arm || request.base || request.work_area;
  if (!best && asked && !request.has("rest")) {
    const char* key = request.work_area ? "work_area" : request.base ? "base" : "arm";
    request.options.fail(
        key,
        fmt::format("the arm, whose wrist reaches {:.2f} m, has no clear pose with its hand over "
                    "the table; see workcell.base, .mount and .work_area, or give workcell.rest",
                    reach));
  }
  Json drafted = {{"base", list_of(plain.base)}, {"rest", Json::array()}};
  drafted["work_area"] = list_of(
      best ? best->work_area : request.work_area.value_or(work_areas(plain, reach, 0).front()));
  if (best) drafted["rest"] = list_of(best->joints);
  drafted["flange"] = parts.flange;
  drafted["mount"] = list_of(mount);
  return drafted;
}

/// Of all that a draft depends on, but not of where the files are.
std::uint32_t checksum_of(const Parts& parts, const Request& request) {
  Json facts = Json::array();
  for (const char* key : {"table_height", "flange", "mount", "base", "work_area"})
    facts.push_back(request.options.json().value(key, Json()));
  for (const Robot* robot : {&parts.robot, parts.arm ? &parts.arm->robot() : &parts.robot}) {
    for (const Link& link : robot->links) facts.push_back(list_of(link.origin));
    for (const Joint& joint : robot->joints)
      facts.push_back({list_of(joint.axis), joint.lower, joint.upper});
  }
  const std::string text = facts.dump();
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

/// The joints that carry a palm; all that are driven, if there is no hand.
std::vector<int> arm_joints_of(const Robot& robot) {
  std::vector<int> joints;
  for (const Hand& hand : robot.hands)
    std::ranges::copy(joints_above(robot, hand.palm), std::back_inserter(joints));
  if (robot.hands.empty())
    std::ranges::transform(robot.actuators, std::back_inserter(joints), &Actuator::joint);
  return joints;
}

/// A hand's own wrist joints may be left out, if `without_wrist` is how many others there are.
void set_rest(Workcell& cell, const Options& options, std::size_t without_wrist) {
  Robot& robot = cell.robot;
  std::vector<int> joints = arm_joints_of(robot);
  if (without_wrist > 0 && list_size(options, "rest") == without_wrist)
    joints.resize(without_wrist);
  if (list_size(options, "rest") != joints.size()) {
    std::vector<std::string> names(joints.size());
    std::ranges::transform(joints, names.begin(),
                           [&](int joint) { return robot.joints[joint].name; });
    options.fail("rest",
                 fmt::format("expected a list of {} positions, for {}; found {:.60}", joints.size(),
                             fmt::join(names, ", "), options.json().at("rest").dump()));
  }
  for (const auto [index, position] :
       std::views::enumerate(options.numbers("rest", std::vector<double>(joints.size())))) {
    Joint& joint = robot.joints[joints[index]];
    if (position < joint.lower || position > joint.upper) {
      options.fail(
          "rest",
          fmt::format("{} is outside the range of joint '{}', {:.4g} to {:.4g}; give radians",
                      position, joint.name, joint.lower, joint.upper));
    }
    joint.rest = position;
  }
}

/// A policy keeps the draft that it learnt with, until what that was made for changes.
Workcell assemble_drafted(const Parts& parts, const Request& request) {
  Options record = request.options.section("drafted");
  const std::uint32_t checksum = checksum_of(parts, request);
  if (record.json().value("checksum", Json()) != checksum) {
    record.merge(draft(parts, request), "the draft");
    record.merge({{"checksum", checksum}}, "the draft");
  }
  for (const std::string& key : record.keys()) record.ignore(key);
  const std::optional<GivenPose> mount = read_pose(record, "mount", 2 * longest_mount);
  Workcell cell = assemble(
      parts, request, mount ? mount->or_turned(Quat::Identity()) : mount_of(parts, request, 0));
  cell.work_area =
      Point(record.numbers("work_area", {cell.work_area.x(), cell.work_area.y()}).data());
  if (record.has("rest") && list_size(record, "rest") > 0) set_rest(cell, record, 0);
  return cell;
}

/// Upright, and aimed at a small object in the work area.
Quat aim_from(const Vec3& eye, const Pose& work) {
  constexpr float aim_height = 0.06F;  // m
  const Vec3 forward = (work * Vec3(0, 0, aim_height) - eye).normalized();
  Vec3 right = forward.cross(Vec3::UnitZ());
  if (right.norm() < 1e-3F) right = work.orientation * Vec3::UnitY();
  return axes_from(right.normalized(), forward);
}

}  // namespace
}  // namespace workcell

Workcell::Workcell(Robot standing) : robot(std::move(standing)) { robot.place(base); }

Pose Workcell::work_frame() const {
  const Eigen::Vector2f outward = work_area - base.position.head<2>();
  return {{work_area.x(), work_area.y(), table_height},
          rotation(Vec3::UnitZ(), std::atan2(outward.y(), outward.x()))};
}

Workcell make_workcell(const Catalog& catalog, const std::string& robot, const Options& options,
                       const std::string& stock) {
  using namespace workcell;
  // The standard workcell leaves the options as they are.
  options.ignore("workcell");
  Request request(options.has("workcell") ? options.section("workcell") : Options());
  const Parts parts = load_parts(catalog, robot, stock, request);
  const bool drafted = needs_draft(parts, request);
  if (drafted) request = Request(options.section("workcell"));
  Workcell cell = drafted ? assemble_drafted(parts, request)
                          : assemble(parts, request, mount_of(parts, request, 0));
  if (request.has("rest")) {
    set_rest(cell, request.options, parts.arm ? parts.arm->robot().joints.size() : 0);
    if (const std::string cause = Clearance(cell.robot, cell.table_height).at({}); !cause.empty())
      request.options.fail("rest", "in this pose, " + cause);
  }
  if (request.camera)
    cell.camera = request.camera->or_turned(aim_from(request.camera->position, cell.work_frame()));
  return cell;
}

}  // namespace deft
