#include <fmt/format.h>

#include <deft/evaluation.hpp>
#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>
#include <deft/training.hpp>

#include "run_folder.hpp"
#include "run_log.hpp"
#include "run_record.hpp"
#include "seeds.hpp"

namespace deft {
namespace {

constexpr const char* checkpoint_format = "deft.checkpoint";
constexpr const char* reference_physics = "bullet";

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

Options options_of(const Catalog& catalog, const TrainingSettings& settings,
                   const RunRecord& record) {
  const auto starting = [&] {
    if (!settings.resume.empty()) return Options(record.options, settings.resume.string());
    if (!settings.options.is_null()) return Options(settings.options);
    const bool own = settings.recipe.empty() && ships_recipe(catalog, record.task, record.trainer);
    const std::string usual = own ? record.trainer : "fast";
    return load_recipe(catalog, record.task, settings.recipe.empty() ? usual : settings.recipe);
  };
  Options options = starting();
  options.set(settings.settings);
  return options;
}

class Run {
 public:
  Run(const Catalog& catalog, const TrainingSettings& settings, const TensorFile* checkpoint)
      : catalog_(catalog),
        settings_(settings),
        ranks_(*settings.ranks),
        progress_(ranks_.leads() ? settings.progress : Progress{}),
        record_(open_record(settings, checkpoint)),
        task_(catalog, record_.task, options_of(catalog, settings, record_), /*training=*/true,
              progress_),
        schedule_(task_.options().section("run")),
        trainer_(
            catalog.make<Trainer>(record_.trainer, {task_, task_.options().section(record_.trainer),
                                                    record_.seed, settings.device, ranks_})),
        log_(task_, progress_) {
    if (ranks_.size() > 1 && !trainer_->joins_ranks())
      throw InputError(fmt::format("trainer '{}' runs in one process only", record_.trainer));
    task_.reject_unknown_options();
    if (!catalog.has(Physics::kind, schedule_.selection_physics)) {
      task_.options().section("run").fail(
          "selection_physics",
          unknown_name("physics", schedule_.selection_physics, catalog.names(Physics::kind)));
    }
    if (checkpoint != nullptr) trainer_->restore(*checkpoint);
    batch_ = make_batch();
    if (!ranks_.leads()) return;
    // The folder is touched only once every input has been accepted.
    folder_ = std::make_unique<RunFolder>(
        catalog,
        checkpoint != nullptr ? settings.resume : RunFolder::claim(settings.out, record_.task),
        record_.steps);
    record_.options = task_.options().json();
    Json recipe = {{"version", 1}, {"base", "none"}};
    recipe.update(record_.options);
    write_json(folder_->path() / "options.json", recipe);
    if (checkpoint == nullptr)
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
    if (record_.progress() < 1) learn();
    TrainingResult result{
        folder_ ? folder_->path() : Path(), record_.steps, record_.seconds, stopped_, {}};
    if (result.interrupted || !ranks_.leads()) return result;
    const TrainedPolicy selected(catalog_,
                                 read_policy(catalog_, folder_->path() / policy_file_name));
    result.evaluation =
        evaluate(selected.task(), selected.policy(),
                 {reference_physics, schedule_.closing_episodes, record_.seed, progress_});
    write_json(folder_->path() / "eval.json", result.evaluation);
    return result;
  }

 private:
  std::unique_ptr<Batch> make_batch() {
    const auto seed = stream_seed(record_.seed, Stream::training, record_.steps);
    try {
      const int count = trainer_->environments();
      return std::make_unique<Batch>(
          task_, BatchSettings{record_.physics, count, seed, ranks_.rank() * count});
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
      if (selecting) metrics["eval/score"] = select();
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
    TensorFile file = describe_policy(task_, batch_->decision_interval());
    file.source = "the policy in training";
    file.description["training"].update({{"physics", record_.physics},
                                         {"seed", record_.seed},
                                         {"steps", record_.steps},
                                         {"control_steps", record_.control_steps},
                                         {"seconds", record_.seconds}});
    trainer_->save_policy(file);
    return file;
  }

  /// Scores the current policy, and keeps it if it is the best so far.
  double select() {
    const TensorFile file = current_policy();
    const TrainedPolicy candidate(catalog_, file);
    const auto score_on = [&](const std::string& physics, int episodes) {
      return evaluate(candidate.task(), candidate.policy(),
                      {physics, episodes, stream_seed(record_.seed, Stream::selection)})["score"];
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
    TensorFile file{.format = checkpoint_format, .description = {{"run", record_}}};
    trainer_->save(file);
    file.write(RunFolder::checkpoint_in(folder_->path()));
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
  if (settings.resume.empty()) return Run(catalog, settings, nullptr).finish();
  const TensorFile checkpoint =
      TensorFile::read(RunFolder::checkpoint_in(settings.resume), checkpoint_format);
  return Run(catalog, settings, &checkpoint).finish();
}

}  // namespace deft
