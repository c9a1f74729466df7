#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deft/evaluation.hpp>
#include <deft/memory.hpp>
#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>
#include <deft/training.hpp>

#include "run_folder.hpp"
#include "run_inputs.hpp"
#include "run_log.hpp"
#include "run_record.hpp"
#include "seeds.hpp"

namespace deft {
namespace {

constexpr const char* checkpoint_format = "deft.checkpoint";
constexpr const char* reference_physics = "bullet";
constexpr const char* evaluation_file_name = "eval.json";

/// The recipe's "run" section.
struct Schedule {
  float checkpoint_seconds;
  int selections;  ///< Evaluations, a tenth of the budget apart and the last at its end.
  int selection_episodes;
  std::string selection_physics;
  int closing_episodes;

  explicit Schedule(const Options& options)
      : checkpoint_seconds(options.number("checkpoint_seconds", 30, non_negative)),
        selections(options.integer("selections", 3, {1, 10})),
        selection_episodes(options.integer("selection_episodes", 128, {1, max_episodes})),
        selection_physics(options.text("selection_physics", "simd")),
        closing_episodes(options.integer("closing_episodes", 48, {1, max_episodes})) {}

  [[nodiscard]] int selections_due(double progress) const {
    return std::clamp(selections - static_cast<int>(std::ceil((1 - progress) * 10)), 0,
                      selections - 1);
  }
};

/// kp and kd by joint.
Json gains_of(const Robot& robot) {
  Json gains = Json::object();
  for (const Actuator& servo : robot.actuators)
    gains[robot.joints[servo.joint].name] = {servo.kp, servo.kd};
  return gains;
}

class Run {
 public:
  Run(const Catalog& catalog, const TrainingSettings& settings, const RunPlan& plan,
      const TensorFile* checkpoint)
      : catalog_(catalog),
        settings_(settings),
        ranks_(*settings.ranks),
        progress_(ranks_.leads() ? settings.progress : Progress{}),
        record_(plan.record),
        task_(catalog, record_.task, plan.options, /*training=*/true, progress_, {}, record_.seed),
        schedule_(task_.options().section("run")),
        trainer_(
            catalog.make<Trainer>(record_.trainer, {task_, task_.options().section(record_.trainer),
                                                    record_.seed, settings.device, ranks_})),
        log_(task_, progress_) {
    if (ranks_.size() > 1 && !trainer_->joins_ranks())
      throw InputError(fmt::format("trainer '{}' runs in one process only", record_.trainer));
    if (checkpoint != nullptr) trainer_->restore(*checkpoint);
    task_.reject_unknown_options();
    if (!catalog.has(Physics::kind, schedule_.selection_physics)) {
      task_.options().section("run").fail(
          "selection_physics",
          unknown_name("physics", schedule_.selection_physics, catalog.names(Physics::kind)));
    }
    batch_ = make_batch();

    InputCopies inputs;
    const Json before =
        std::exchange(record_.options, keep_inputs(catalog, task_.options().json(), inputs));
    record_.put_terms(record_.options["run"]);
    record_gains();
    const bool changed = checkpoint != nullptr && take_changes(before);
    if (!ranks_.leads()) return;
    // The folder is touched only once every input has been accepted.
    folder_ = std::make_unique<RunFolder>(
        catalog,
        checkpoint != nullptr ? settings.resume : claim_run_folder(settings.out, record_.task),
        record_.steps);
    if (record_.progress() >= 1) return;
    inputs.write(folder_->path());
    if (checkpoint != nullptr && !changed && option_at(before, "run.origins").is_null())
      score_kept_policy_again();
    std::filesystem::remove(folder_->path() / evaluation_file_name);
    save();  // So that the run can be resumed, however soon it is killed.
  }

  TrainingResult finish() {
    if (ranks_.leads()) {
      progress_.note(
          fmt::format("training {} on {}: {} environments, {}{} threads, in {}", record_.task,
                      record_.physics, batch_->size() * ranks_.size(),
                      ranks_.size() > 1 ? fmt::format("{} ranks of ", ranks_.size()) : "",
                      thread_count(), folder_->path().string()));
    }
    if (const Json& changes = task_.protocol().changes();
        !changes.empty() && settings_.protocol_changes.empty()) {
      progress_.note(fmt::format("it trains with {}, and is scored under the standard protocol",
                                 fmt::join(settings_of(changes), " ")));
    }
    if (record_.progress() < 1) learn();
    TrainingResult result{
        folder_ ? folder_->path() : Path(), record_.steps, record_.seconds, stopped_, {}};
    if (result.interrupted || !ranks_.leads()) return result;
    const TrainedPolicy selected(catalog_,
                                 read_policy(catalog_, folder_->path() / policy_file_name),
                                 settings_.protocol_changes, record_.seed);
    result.evaluation =
        evaluate(selected.task(), selected.policy(),
                 {reference_physics, schedule_.closing_episodes, record_.seed, progress_});
    write_json(folder_->path() / evaluation_file_name, result.evaluation);
    return result;
  }

 private:
  void record_gains() {
    const Json gains = gains_of(task_.prototype().scene().robot);
    const Json recorded = std::exchange(record_.options["run"]["gains"], gains);
    if (!recorded.is_null() && recorded != gains)
      progress_.note("the robot's gains are not those that run.gains records");
  }

  /// Returns whether the settings of a resumed run change what its policy is scored on.
  bool take_changes(const Json& before) {
    std::vector<std::string> keys = changed_keys(settings_.settings, before, record_.options);
    const auto drop = [&keys](const std::string& section) {
      std::erase_if(keys, [&](const std::string& key) { return is_within(key, section); });
    };
    drop("run");
    if (!keys.empty() && record_.progress() >= 1) {
      throw InputError(
          fmt::format("{}: its budget is spent, so nothing would be learnt with the new '{}'; give "
                      "--minutes or "
                      "--steps, or use `deft eval` to score it as it is",
                      settings_.resume.string(), keys.front()));
    }
    for (const std::string& trainer : catalog_.names(Trainer::kind)) drop(trainer);
    for (const std::string& term : task_.protocol().terms()) drop(term);
    for (const char* section : {"rewards", "reward_options", "solver"}) drop(section);
    if (keys.empty()) return false;
    record_.best_score = nullptr;
    for (const InputKind::Option& input : input_options(catalog_)) {
      if (std::ranges::contains(keys, input.key))
        record_.restart = {record_.seconds, record_.steps};
    }
    return true;
  }

  /// A run from before inputs were kept chose its policy under whatever protocol it trained with,
  /// and that policy names the originals.
  void score_kept_policy_again() {
    const Path path = folder_->path() / policy_file_name;
    record_.best_score = nullptr;
    if (!std::filesystem::exists(path)) return;
    TensorFile kept = read_policy(catalog_, path);
    const Json current = current_policy().description;
    const Json interval = option_at(kept.description, "options.decision_interval");
    kept.description["options"] = current.at("options");
    kept.description["options"]["decision_interval"] = interval;
    kept.description["training"]["run"] = current.at("training").at("run");
    select(kept);
  }

  std::unique_ptr<Batch> make_batch() {
    const auto seed = stream_seed(record_.seed, Stream::training, record_.steps);
    try {
      const int count = trainer_->environments();
      const BatchSettings settings{record_.physics, count, seed, ranks_.rank() * count};
      require_memory(Batch::memory_needed(task_, settings) + trainer_->memory_needed(),
                     fmt::format("training with {} environments and these '{}' options", count,
                                 record_.trainer));
      return std::make_unique<Batch>(task_, settings);
    } catch (const UnsupportedScene& error) {
      if (record_.physics == reference_physics) throw;
      progress_.note(fmt::format("{}; training on {} instead", error.what(), reference_physics));
      record_.physics = reference_physics;
      return make_batch();
    }
  }

  void learn() {
    const double seconds_before = record_.seconds;
    const Stopwatch clock;
    Stopwatch since_checkpoint;
    Stopwatch since_log;
    int selections = schedule_.selections_due(record_.progress());
    for (bool last = false; !last;) {
      Metrics metrics = trainer_->iterate(*batch_, record_.progress());
      account(seconds_before + clock.seconds());
      last = record_.progress() >= 1 || stopped_ || !trainer_->learns();
      if (!ranks_.leads()) continue;
      const int due = schedule_.selections_due(record_.progress());
      const bool selecting = last || due > std::exchange(selections, due);
      if (selecting) metrics["eval/score"] = select(current_policy());
      if (selecting || since_log.seconds() > 0.5) {
        metrics["seconds"] = record_.seconds;
        log_.summarize(metrics, std::exchange(since_log, {}).seconds(),
                       batch_->size() * ranks_.size());
        folder_->log(record_.steps, metrics);
        log_.show(metrics, record_.steps, record_.progress());
      }
      if (selecting || since_checkpoint.seconds() > schedule_.checkpoint_seconds) {
        save();
        since_checkpoint = {};
      }
    }
    if (trainer_->learns()) log_.note_unearned_rewards();
  }

  /// Books a round. All ranks take the leader's clock, so that they end on the same round.
  void account(double seconds) {
    BatchTotals totals = batch_->take_totals();
    const bool asked_to_stop = settings_.stop != nullptr && *settings_.stop;
    std::array shared{static_cast<double>(totals.decisions),
                      static_cast<double>(totals.control_steps),
                      static_cast<double>(totals.episodes),
                      totals.score,
                      static_cast<double>(totals.faults.size()),
                      ranks_.leads() ? seconds : 0,
                      asked_to_stop ? 1.0 : 0.0};
    ranks_.sum(shared);
    ranks_.sum(totals.rewards);
    const auto [decisions, control_steps, episodes, score, faults, clock, stops] = shared;
    record_.steps += totals.decisions = std::llround(decisions);
    record_.control_steps += totals.control_steps = std::llround(control_steps);
    record_.seconds = clock;
    stopped_ = stops > 0;
    totals.episodes = std::llround(episodes);
    totals.score = score;
    totals.faults.resize(std::llround(faults),
                         {.environment = -1, .term = "a value on another rank"});
    if (ranks_.leads()) log_.add(totals);
  }

  [[nodiscard]] TensorFile current_policy() const {
    TensorFile file = describe_policy(task_, batch_->decision_interval(), record_.options);
    file.source = folder_->path() / policy_file_name;
    file.description["training"].update({{"physics", record_.physics},
                                         {"seed", record_.seed},
                                         {"steps", record_.steps},
                                         {"control_steps", record_.control_steps}});
    // Without the time, a budget of steps gives the same file whenever it is repeated.
    if (record_.budget_steps == 0) file.description["training"]["seconds"] = record_.seconds;
    trainer_->save_policy(file);
    return file;
  }

  /// Scores a policy, and keeps it if it is the best so far.
  double select(const TensorFile& file) {
    const std::uint64_t seed = stream_seed(record_.seed, Stream::selection);
    const TrainedPolicy candidate(catalog_, file, settings_.protocol_changes, seed);
    const auto score_on = [&](const std::string& physics, int episodes) {
      return evaluate(candidate.task(), candidate.policy(), {physics, episodes, seed})["score"];
    };
    Json score;
    try {
      score = score_on(schedule_.selection_physics, schedule_.selection_episodes);
    } catch (const UnsupportedScene&) {
      score = score_on(reference_physics, schedule_.closing_episodes);
    }
    if (record_.best_score.is_null() || score >= record_.best_score) {
      file.write(folder_->path() / policy_file_name);
      record_.best_score = score;
    }
    return score;
  }

  void save() const {
    if (record_.best_score.is_null()) current_policy().write(folder_->path() / policy_file_name);
    Json recipe = {{"version", 1}, {"base", "none"}};
    recipe.update(record_.options);
    write_json(folder_->path() / "options.json", recipe);
    TensorFile file{.format = checkpoint_format, .description = {{"run", record_.describe()}}};
    trainer_->save(file);
    file.write(checkpoint_in(folder_->path()));
  }

  const Catalog& catalog_;
  const TrainingSettings& settings_;
  const Communicator& ranks_;
  Progress progress_;
  RunRecord record_;
  Task task_;
  Schedule schedule_;
  std::shared_ptr<Trainer> trainer_;
  RunLog log_;
  std::unique_ptr<Batch> batch_;
  std::unique_ptr<RunFolder> folder_;  // The leader's only.
  bool stopped_ = false;
};

}  // namespace

TrainingResult train(const Catalog& catalog, const TrainingSettings& settings) {
  if (settings.resume.empty())
    return Run(catalog, settings, plan_run(catalog, settings, nullptr), nullptr).finish();
  RunFolder::check_resumable(settings.resume);
  const TensorFile checkpoint = TensorFile::read(checkpoint_in(settings.resume), checkpoint_format);
  return Run(catalog, settings, plan_run(catalog, settings, &checkpoint), &checkpoint).finish();
}

}  // namespace deft
