// Robots from files, each kept as its description, its URDF and its meshes.
#include <deft/inputs.hpp>
#include <deft/services/described_robot.hpp>

#include "urdf_meshes.hpp"

namespace deft {
namespace {

class RobotInput : public InputKind {
 public:
  explicit RobotInput(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] std::vector<Option> options() const override {
    return {{.key = "robot"}, {.key = "workcell.arm"}};
  }

  [[nodiscard]] std::string anchor(const std::string& name, const Path& folder) const override {
    return names_robot_file(name) ? std::filesystem::absolute(folder / name).string() : name;
  }

  std::vector<Copy> keep(const std::string& name, InputCopies& copies) const override {
    if (!names_robot_file(name)) return {};
    // As resolved, it has the gains and all else that was drafted.
    Json description =
        std::static_pointer_cast<DescribedRobot>(catalog_.make<Robot>(name))->description;
    const Path urdf = description.at("urdf").get<std::string>();
    const std::string text = rename_meshes(
        urdf, description.value("packages", Json::object()),
        [&](const Path& mesh) { return InputCopies::from_sibling(copies.add_unchanged(mesh)); });
    description["urdf"] = InputCopies::from_sibling(copies.add(urdf.stem(), urdf.filename(), text));
    description["packages"] = Json::object();
    const std::string json = description.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    return {{copies.add(urdf.stem(), "robot.json", json), name}};
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft

DEFT_INPUT(robot, deft::RobotInput);
