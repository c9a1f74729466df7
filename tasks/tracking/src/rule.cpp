#include <deft/tracking/rule.hpp>

namespace deft::tracking {

Options Rule::Context::options() const { return task.options.section("rule"); }

float Rule::Context::criterion(const std::string& key, double standard, Bounds bounds) const {
  return task.protocol.number(task.options, "rule." + key, standard, bounds);
}

Options Rule::Context::demo_keys() const {
  return Options(clip.demo.extra_keys, clip.demo.source.string());
}

}  // namespace deft::tracking
