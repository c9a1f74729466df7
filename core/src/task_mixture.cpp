#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/task.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

/// A policy stores its options resolved, so that later defaults cannot change it. A shared section
/// takes the values that its tasks resolved, if they agree on them.
void resolve_shared_sections(Options all, const Json& shared, const std::vector<Task>& tasks) {
  for (const auto& [key, given] : shared.items()) {
    const auto resolved = [&](const Task& task) {
      return task.options().json().value(key, Json());
    };
    const Json first = resolved(tasks.front());
    const auto agrees = [&](const Task& task) { return resolved(task) == first; };
    if (given.is_object() && first != given && std::ranges::all_of(tasks, agrees))
      all.merge({{key, first}}, "the tasks' defaults");
  }
}

std::vector<Task> set_up_tasks(const Env::Context& context) {
  const Options& all = context.options;
  Json shared = all.json();
  const Json entries = shared[TaskMixture::key];
  shared.erase(TaskMixture::key);
  const auto sound = [](const Json& entry) {
    return entry.is_object() && entry.value("task", Json()).is_string() &&
           entry.value("options", Json()).is_object();
  };
  if (!std::all_of(entries.begin(), entries.end(), sound))
    all.fail(TaskMixture::key, R"(expected a list of {"task": NAME, "options": {...}})");

  std::vector<Task> tasks;
  for (const Json& entry : entries) {
    const std::string name = entry["task"];
    Options options(entry["options"], "the stored options of " + name);
    options.merge(shared, "the options given for " + name);
    const Task& task = tasks.emplace_back(context.catalog, name, options, context.training,
                                          context.progress, context.protocol, context.seed);
    if (task.critic() != tasks[0].critic() || task.action_size() != tasks[0].action_size()) {
      throw InputError(fmt::format(
          "'{}' and '{}' differ in their observations or actions; train them with one interface "
          "and robot",
          tasks[0].name(), name));
    }
  }
  resolve_shared_sections(all, shared, tasks);
  for (const std::string& key : all.keys()) all.ignore(key);
  return tasks;
}

}  // namespace

bool TaskMixture::is_listed_in(const Json& options) {
  const auto list = options.find(key);
  return list != options.end() && list->is_array() && !list->empty() &&
         list->front().contains("task");
}

TaskMixture::TaskMixture(const Context& context)
    : TaskMixture(std::make_shared<const std::vector<Task>>(set_up_tasks(context))) {}

TaskMixture::TaskMixture(std::shared_ptr<const std::vector<Task>> tasks)
    : EnvWrapper(tasks->front().prototype().clone()), tasks_(std::move(tasks)) {}

std::unique_ptr<Env> TaskMixture::clone() const { return std::make_unique<TaskMixture>(*this); }

int TaskMixture::scene_count() const {
  int count = 0;
  for (const Task& task : tasks()) count += task.prototype().scene_count();
  return count;
}

void TaskMixture::select_scene(int index) {
  for (task_ = 0; index >= tasks()[task_].prototype().scene_count(); ++task_)
    index -= tasks()[task_].prototype().scene_count();
  wrap(tasks()[task_].prototype().clone());
  inner().select_scene(index);
}

void TaskMixture::describe_actions(Json& description) const {
  for (const Task& task : tasks()) {
    Json own = {{"task", task.name()}};
    task.prototype().describe_actions(own);
    description[key].push_back(own);
  }
}

void TaskMixture::report(Json& episode) const {
  episode["task"] = tasks()[task_].name();
  inner().report(episode);
}

void TaskMixture::summarize(const std::vector<Json>& episodes, Json& summary) const {
  tasks().front().prototype().summarize(episodes, summary);
  for (const Task& task : tasks()) {
    std::vector<Json> own;
    std::ranges::copy_if(episodes, std::back_inserter(own),
                         [&](const Json& episode) { return episode["task"] == task.name(); });
    if (own.empty() || own.size() == episodes.size()) continue;
    Json metrics = {{"episodes", own.size()}};
    task.prototype().summarize(own, metrics);
    // The whole summary has the finer breakdowns already.
    for (const auto& [name, value] : metrics.items()) {
      if (!name.starts_with("per_")) summary["per_task"][task.name()][name] = value;
    }
  }
}

std::vector<Json*> option_trees(Json& options) {
  std::vector<Json*> trees{&options};
  if (!TaskMixture::is_listed_in(options)) return trees;
  for (Json& entry : options[TaskMixture::key]) {
    if (entry.contains("options") && entry["options"].is_object())
      trees.push_back(&entry["options"]);
  }
  return trees;
}

}  // namespace deft
