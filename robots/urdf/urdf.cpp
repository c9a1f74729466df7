// The user's own robot, from a URDF or from a description of one. docs/own_hand.md has the keys.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/described_robot.hpp>
#include <hand.hpp>

namespace deft::urdf_robot {
namespace {

Options read_description(const Path& file) {
  if (!is_description(file))
    return Options(Json{{"urdf", file.filename().string()}}, file.string());
  const Json stored = read_json(file);
  if (!stored.is_object() || !stored.contains("urdf"))
    throw InputError(file.string() + R"(: not a robot's description: it has no "urdf")");
  return Options(stored, file.string());
}

/// For couplings that the URDF lacks. They replace its <mimic> for the same joint.
void add_couplings(Robot& robot, const Options& couplings) {
  for (const std::string& name : couplings.keys()) {
    const Options own = couplings.section(name);
    Coupling coupling{0, 0, own.number("ratio", 1, {-1e3, 1e3}),
                      own.number("offset", 0, {-1e3, 1e3})};
    const std::string leader = own.text("leader", "");
    try {
      coupling.follower = robot.joint(name);
      coupling.leader = robot.joint(leader);
    } catch (const InputError& error) {
      couplings.fail(name, error.what());
    }
    std::erase_if(robot.couplings,
                  [&](const Coupling& old) { return old.follower == coupling.follower; });
    robot.couplings.push_back(coupling);
  }
}

class UrdfRobot : public DescribedRobot {
 public:
  explicit UrdfRobot(const Context& context) {
    const Path named = context.options.text("file", "");
    if (named.empty())
      throw InputError("in place of 'urdf', name a .urdf file or its .json description");
    const Path file = source = robot_source(named);
    const Options options = read_description(file);
    options.ignore("checksum");
    if (options.integer("version", robot_description_version, positive) > robot_description_version)
      options.fail("version", "it was written by a later deft");
    const Path folder = std::filesystem::absolute(file).parent_path();
    std::map<std::string, Path> packages;
    for (const std::string& package : options.section("packages").keys())
      packages[package] = folder / options.section("packages").text(package, "");
    const Path urdf = (folder / options.text("urdf", "")).lexically_normal();

    Model model = read_urdf(context.catalog, urdf, packages);
    model.robot.feels_gravity = options.flag("gravity", false);
    const float friction = options.number("friction", 1, {0, 10});
    for (Link& link : model.robot.links) link.friction = friction;
    add_couplings(model.robot, options.section("couplings"));
    try {
      settle_couplings(model);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
    repair_inertias(model);
    survey(model);
    add_hand(model, options);
    add_servos(model, options);
    options.reject_unknown();
    fit_shapes(model);
    list_collisions(model);

    static_cast<Robot&>(*this) = std::move(model.robot);
    name = std::filesystem::canonical(file).string();
    repairs = std::move(model.repairs);
    shape_errors = std::move(model.shape_errors);
    description = options.json();
    description.erase("checksum");
    description["urdf"] = urdf.string();
    for (const auto& [package, place] : packages) description["packages"][package] = place.string();
  }
};

}  // namespace
}  // namespace deft::urdf_robot

DEFT_ROBOT(urdf, deft::urdf_robot::UrdfRobot);
DEFT_ROBOT_READER(deft::urdf_robot::UrdfRobot);
