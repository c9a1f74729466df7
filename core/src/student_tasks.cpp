#include "student_tasks.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/task.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

std::vector<Task> set_up_tasks(const Env::Context& context) {
  Options all = context.options;
  Json shared = all.json();
  const Json entries = shared[student_tasks_key];
  shared.erase(student_tasks_key);
  const auto sound = [](const Json& entry) {
    return entry.is_object() && entry.value("task", Json()).is_string() &&
           entry.value("options", Json()).is_object();
  };
  if (!entries.is_array() || entries.empty() || !std::all_of(entries.begin(), entries.end(), sound))
    all.fail(student_tasks_key, R"(expected a list of {"task": NAME, "options": {...}})");

  std::vector<Task> tasks;
  for (const Json& entry : entries) {
    const std::string name = entry["task"];
    Options options(entry["options"], "the teacher of " + name);
    options.merge(shared, "the student of " + name);
    const Task& task = tasks.emplace_back(context.catalog, name, options, context.training,
                                          context.progress, context.protocol, context.seed);
    if (!task.prototype().is_student())
      throw InputError(fmt::format("task '{}' has no student", name));
    task.reject_unknown_options();
    if (task.critic() != tasks[0].critic() || task.action_size() != tasks[0].action_size()) {
      throw InputError(fmt::format(
          "the teachers of '{}' and '{}' differ in their observations or actions; train them with "
          "one interface and robot",
          tasks[0].name(), name));
    }
  }
  // A policy stores its options resolved, so that later defaults cannot change it.
  for (const char* section : {"student", "camera"}) {
    if (const Json& resolved = tasks[0].options().json(); resolved.contains(section))
      all.merge({{section, resolved[section]}}, "the student");
  }
  for (const std::string& key : all.keys()) all.ignore(key);
  return tasks;
}

class StudentTasks final : public Env {
 public:
  explicit StudentTasks(const Context& context)
      : tasks_(std::make_shared<std::vector<Task>>(set_up_tasks(context))),
        active_(first().clone()) {}
  StudentTasks(const StudentTasks& other)
      : Env(other), tasks_(other.tasks_), task_(other.task_), active_(other.active_->clone()) {}
  [[nodiscard]] std::unique_ptr<Env> clone() const override {
    return std::make_unique<StudentTasks>(*this);
  }

  [[nodiscard]] int scene_count() const override {
    int count = 0;
    for (const Task& task : *tasks_) count += task.prototype().scene_count();
    return count;
  }
  void select_scene(int index) override {
    for (task_ = 0; index >= prototype().scene_count(); ++task_) index -= prototype().scene_count();
    active_ = prototype().clone();
    active_->select_scene(index);
  }
  [[nodiscard]] const Scene& scene() const override { return active_->scene(); }
  [[nodiscard]] int action_size() const override { return active_->action_size(); }

  void reset(State& start, Dynamics& dynamics, Random& random) override {
    active_->reset(start, dynamics, random);
  }
  void begin(const State& state, Random& random) override { active_->begin(state, random); }
  void act(std::span<const float> action, const State& state, std::span<float> targets) override {
    active_->act(action, state, targets);
  }
  void describe_actions(Json& description) const override {
    for (const Task& task : *tasks_) {
      Json own = {{"task", task.name()}};
      task.prototype().describe_actions(own);
      description[student_tasks_key].push_back(own);
    }
  }
  Outcome advance(const State& state, Random& random) override {
    return active_->advance(state, random);
  }

  /// A student learns from its teachers alone.
  void reward(const State& /*state*/, Recorder& /*terms*/) const override {}
  void observe(const State& state, Recorder& out) const override { active_->observe(state, out); }
  void observe_privileged(const State& state, Recorder& out) const override {
    active_->observe_privileged(state, out);
  }
  [[nodiscard]] bool is_student() const override { return true; }
  [[nodiscard]] int teacher() const override { return task_; }
  bool sense(const State& state, const Readings& readings) override {
    return active_->sense(state, readings);
  }

  [[nodiscard]] float score() const override { return active_->score(); }
  void report(Json& episode) const override {
    episode["task"] = (*tasks_)[task_].name();
    active_->report(episode);
  }
  void summarize(const std::vector<Json>& episodes, Json& summary) const override {
    first().summarize(episodes, summary);
    for (const Task& task : *tasks_) {
      std::vector<Json> own;
      std::ranges::copy_if(episodes, std::back_inserter(own),
                           [&](const Json& episode) { return episode["task"] == task.name(); });
      if (own.empty() || own.size() == episodes.size()) continue;
      Json& entry = summary["per_task"][task.name()] = {{"episodes", own.size()}};
      task.prototype().summarize(own, entry);
      entry.erase("per_demo");
    }
  }
  [[nodiscard]] std::string caption() const override { return active_->caption(); }

 private:
  [[nodiscard]] const Env& prototype() const { return (*tasks_)[task_].prototype(); }
  [[nodiscard]] const Env& first() const { return tasks_->front().prototype(); }

  std::shared_ptr<const std::vector<Task>> tasks_;
  int task_ = 0;
  std::unique_ptr<Env> active_;
};

}  // namespace

std::shared_ptr<Env> make_student_tasks(const Env::Context& context) {
  return std::make_shared<StudentTasks>(context);
}

std::vector<Json*> option_trees(Json& options) {
  std::vector<Json*> trees{&options};
  if (!options.contains("student") || !options.contains(student_tasks_key)) return trees;
  for (Json& entry : options[student_tasks_key]) {
    if (entry.contains("options") && entry["options"].is_object())
      trees.push_back(&entry["options"]);
  }
  return trees;
}

}  // namespace deft
