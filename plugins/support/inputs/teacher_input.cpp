// The policy files of a student's teachers.
#include <deft/inputs.hpp>
#include <deft/trained_policy.hpp>

namespace deft {
namespace {

class TeacherInput : public InputKind {
 public:
  explicit TeacherInput(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] std::vector<Option> options() const override {
    return {{.key = "dagger.teachers", .list = true}};
  }

  [[nodiscard]] Path shipped(const std::string& name) const override {
    if (!catalog_.has(Env::kind, name)) return {};
    return catalog_.data_directory(Env::kind, name) / policy_file_name;
  }

  std::vector<Copy> keep(const std::string& name, InputCopies& copies) const override {
    const Path file = read_policy(catalog_, name).source;
    return {{copies.add_unchanged(file), file}};
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft

DEFT_INPUT(teacher, deft::TeacherInput);
