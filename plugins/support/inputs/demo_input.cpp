// Demos, each kept with its mesh.
#include <deft/env.hpp>
#include <deft/error.hpp>
#include <deft/inputs.hpp>
#include <deft/services/demo.hpp>

namespace deft {
namespace {

Path keep_demo(const Path& file, InputCopies& copies) {
  Json demo = read_json(file);
  if (!demo.is_object()) throw InputError(file.string() + ": expected an object");
  const Path folder = std::filesystem::absolute(file).parent_path();
  if (!option_at(demo, "name").is_string()) demo["name"] = folder.filename().string();
  if (const Json mesh = option_at(demo, "mesh"); mesh.is_string())
    demo["mesh"] =
        InputCopies::from_sibling(copies.add_unchanged(folder / mesh.get<std::string>()));
  return copies.add(demo["name"], "demo.json",
                    demo.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
}

class DemoInput : public InputKind {
 public:
  explicit DemoInput(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] std::vector<Option> options() const override {
    return {{.key = "demos", .list = true, .test_cases = true}};
  }

  [[nodiscard]] Path shipped(const std::string& name) const override {
    for (const std::string& task : catalog_.names(Env::kind)) {
      Path folder = catalog_.data_directory(Env::kind, task) / "demos" / name;
      if (std::error_code absent; std::filesystem::exists(folder, absent)) return folder;
    }
    return {};
  }

  /// A demo that deft ships keeps its name.
  std::vector<Copy> keep(const std::string& name, InputCopies& copies) const override {
    const std::vector<Path> files = find_demos(catalog_, name);
    if (!std::filesystem::exists(name)) return {};
    std::vector<Copy> kept;
    kept.reserve(files.size());
    for (const Path& file : files) kept.push_back({keep_demo(file, copies), file});
    return kept;
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft

DEFT_INPUT(demo, deft::DemoInput);
