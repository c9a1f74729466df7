#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/inputs.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>

namespace deft {
namespace {

constexpr const char* policy_format = "deft.policy";

Json describe(const Layout& layout) {
  Json fields = Json::array();
  for (const auto& [name, size] : layout.fields) fields.push_back({{"name", name}, {"size", size}});
  return fields;
}

Json actuated_joints(const Task& task) {
  const Robot& robot = task.prototype().scene().robot;
  Json names = Json::array();
  for (const Actuator& actuator : robot.actuators)
    names.push_back(robot.joints[actuator.joint].name);
  return names;
}

const Json& entry(const TensorFile& file, const char* key, Json::value_t type) {
  const auto found = file.description.find(key);
  if (found == file.description.end() || found->type() != type) {
    throw InputError(fmt::format("{}: its description has no valid '{}'", file.source, key));
  }
  return *found;
}

Task stored_task(const Catalog& catalog, const TensorFile& file,
                 const std::vector<std::string>& settings, std::uint64_t seed) {
  std::ignore = entry(file, "options", Json::value_t::object);
  const Json stored = options_of_policy(catalog, file);
  Options options(stored, file.source);
  options.set(settings);
  const Protocol protocol = Protocol::standard_but(settings);
  Task task(catalog, entry(file, "task", Json::value_t::string), options, /*training=*/false, {},
            protocol, seed);
  options.reject_unknown();
  task.reject_unknown_options();  // Those of a mixture's tasks.
  // The result names its test cases. Any other change is a departure.
  std::vector<std::string> exempt = protocol.terms();
  for (const InputKind::Option& option : input_options(catalog)) {
    if (option.test_cases) exempt.push_back(option.key);
  }
  for (const std::string& key : changed_keys(settings, stored, options.json())) {
    if (std::ranges::none_of(exempt, std::bind_front(is_within, key)))
      protocol.add_change(key, option_at(options.json(), key));
  }
  return task;
}

void require_same(const TensorFile& file, const char* key, const Json& actual) {
  const Json& expected = entry(file, key, Json::value_t::array);
  const auto [stored, found] =
      std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end());
  if (stored == expected.end() && found == actual.end()) return;
  throw InputError(fmt::format(
      "{}: the policy does not fit the task: among its {} it expects {}, but the task has {}",
      file.source, key, stored == expected.end() ? "no more" : stored->dump(),
      found == actual.end() ? "no more" : found->dump()));
}

}  // namespace

TensorFile describe_policy(const Task& task, int decision_interval) {
  return describe_policy(task, decision_interval, task.options().json());
}

TensorFile describe_policy(const Task& task, int decision_interval, Json options) {
  // How it was trained is kept apart from what it needs in order to run.
  Json training = Json::object();
  std::vector<std::string> keys = task.catalog().names(Trainer::kind);
  keys.insert(keys.end(), {"run", "solver", "condition"});
  for (const std::string& key : keys) {
    if (!options.contains(key)) continue;
    training[key] = options[key];
    options.erase(key);
  }
  training["protocol_changes"] = task.protocol().changes();
  for (Json* own : option_trees(options)) {
    for (const std::string& term : task.protocol().terms()) erase_option(*own, term);
  }
  options["decision_interval"] = decision_interval;
  return {.format = policy_format,
          .description = {{"task", task.name()},
                          {"options", options},
                          {"observations", describe(task.actor())},
                          {"actions", task.action_size()},
                          {"joints", actuated_joints(task)},
                          {"control_period_s", task.prototype().scene().control_period},
                          {"training", training}}};
}

void keep_task(TensorFile& file, const std::string& task) {
  const Json& options = entry(file, "options", Json::value_t::object);
  const Json alone = Json::array({{{"task", entry(file, "task", Json::value_t::string)}}});
  std::vector<std::string> names;
  Json kept = Json::array();
  for (const Json& own : TaskMixture::is_listed_in(options) ? options[TaskMixture::key] : alone) {
    if (!own.contains("task") || !own["task"].is_string()) continue;
    if (names.emplace_back(own["task"]) == task) kept.push_back(own);
  }
  if (kept.empty())
    throw InputError(fmt::format("{}: {}", file.source, unknown_name("task", task, names)));
  if (TaskMixture::is_listed_in(options)) file.description["options"][TaskMixture::key] = kept;
  file.description["task"] = task;
}

TensorFile read_policy(const Catalog& catalog, const std::string& policy) {
  namespace fs = std::filesystem;
  if (const std::size_t colon = policy.find(':');
      colon != std::string::npos && !policy.contains('/') && !fs::exists(policy)) {
    const std::string task = policy.substr(0, colon);
    const std::string name = policy.substr(colon + 1);
    const Path file = catalog.data_directory(Env::kind, task) / (name + ".safetensors");
    if (!fs::exists(file)) throw InputError(fmt::format("task '{}' ships no {}", task, name));
    TensorFile other = TensorFile::read(file, policy_format);
    keep_task(other, task);
    return other;
  }
  const bool shipped = catalog.has(Env::kind, policy);
  Path file = policy;
  if (fs::is_directory(file)) file /= policy_file_name;
  if (shipped && !fs::exists(file)) {
    file = catalog.data_directory(Env::kind, policy) / policy_file_name;
    if (!fs::exists(file))
      throw InputError(fmt::format("task '{}' ships no policy; train one", policy));
  } else if (!fs::exists(policy)) {
    throw InputError(fmt::format("{}: no such policy file or run folder, and {}", policy,
                                 unknown_name("task", policy, catalog.names(Env::kind))));
  }
  return TensorFile::read(file, policy_format);
}

std::shared_ptr<Policy> make_policy(const Catalog& catalog, const TensorFile& file,
                                    const Layout& observations, int action_size) {
  require_same(file, "observations", describe(observations));
  return catalog.make<Policy>(entry(file, "policy", Json::value_t::string),
                              {file, observations, action_size, &catalog});
}

Layout observations_of(const TensorFile& file) {
  Layout layout;
  for (const Json& field : entry(file, "observations", Json::value_t::array)) {
    const Json name = option_at(field, "name");
    const Json size = option_at(field, "size");
    if (!name.is_string() || !size.is_number_integer())
      throw InputError(file.source + ": its description has no valid 'observations'");
    layout.fields.push_back({name, size});
  }
  return layout;
}

TrainedPolicy::TrainedPolicy(const Catalog& catalog, const TensorFile& file,
                             const std::vector<std::string>& settings, std::uint64_t seed)
    : task_(stored_task(catalog, file, settings, seed)),
      policy_(make_policy(catalog, file, task_.actor(), task_.action_size())) {
  require_same(file, "joints", actuated_joints(task_));
}

}  // namespace deft
