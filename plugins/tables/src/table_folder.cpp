#include "table_folder.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/evaluation.hpp>
#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>

namespace deft {

TableFolder::TableFolder(const std::string& name, const TableSettings& settings,
                         const Defaults& defaults)
    : name_(name),
      settings_(settings),
      minutes_(settings.minutes == 0 ? defaults.minutes : settings.minutes),
      episodes_(settings.episodes == 0 ? defaults.episodes : settings.episodes),
      headline_(defaults.headline),
      protocol_changes_(settings_of(defaults.protocol_changes)),
      path_(settings.out.empty() ? Path("runs") / fmt::format("{}-{}", name, minutes_)
                                 : settings.out) {
  namespace fs = std::filesystem;
  if (!(minutes_ >= 0) || episodes_ < 1 || episodes_ > max_episodes)
    throw InputError(fmt::format(
        "a table needs a positive number of minutes, and from 1 to {} episodes", max_episodes));
  const Json terms = {
      {"version", 1},          {"minutes", minutes_},   {"threads", thread_count()},
      {"episodes", episodes_}, {"seed", settings.seed}, {"settings", settings.settings}};
  const Path file = path_ / "table.json";
  if (!fs::exists(file)) {
    if (fs::exists(path_) && !fs::is_empty(path_))
      throw InputError(fmt::format("{}: already exists and is not a table; choose another --out",
                                   path_.string()));
    write_json(claim_run_folder(path_, "") / file.filename(), terms);
  }
  const Json stored = read_json(file);
  for (const auto& [key, value] : terms.items()) {
    if (const Json found = stored.contains(key) ? stored[key] : Json(); found != value) {
      throw InputError(fmt::format(
          "{}: its cells were made with {} {}, not {}; give the same, or choose another --out",
          file.string(), key, found.dump(), value.dump()));
    }
  }
}

void TableFolder::train(const std::string& cell, TrainingSettings training,
                        const std::function<void(const TrainingSettings&)>& run) const {
  const Path folder = path_ / cell;
  if (stopped() || std::filesystem::exists(folder / "eval.json")) return;
  training.settings.insert(training.settings.end(), settings_.settings.begin(),
                           settings_.settings.end());
  training.settings.insert(training.settings.end(), protocol_changes_.begin(),
                           protocol_changes_.end());
  training.protocol_changes = protocol_changes_;
  training.settings.push_back(fmt::format("run.closing_episodes={}", episodes_));
  training.seed = settings_.seed;
  training.progress = settings_.progress;
  training.stop = settings_.stop;
  if (std::filesystem::exists(checkpoint_in(folder))) {
    training.resume = folder;
  } else {
    training.out = folder;
    training.minutes = minutes_;
  }
  run(training);
}

void TableFolder::score(const Catalog& catalog, const std::string& cell, const std::string& policy,
                        const std::vector<std::string>& changes) const {
  if (stopped() || !read(cell).is_null()) return;
  std::vector<std::string> all = protocol_changes_;
  all.insert(all.end(), changes.begin(), changes.end());
  const TrainedPolicy trained(catalog, read_policy(catalog, policy), all, settings_.seed);
  const Json result =
      evaluate(trained.task(), trained.policy(),
               {.episodes = episodes_, .seed = settings_.seed, .progress = settings_.progress});
  make_folder(path_ / cell);
  write_json(path_ / cell / "eval.json", result);
}

Json TableFolder::read(const std::string& cell) const {
  const Path file = path_ / cell / "eval.json";
  if (!std::filesystem::exists(file)) return {};
  Json result = read_json(file);
  if (!result.contains(headline_) || !result[headline_].is_number())
    throw InputError(fmt::format("{}: it has no {}; delete it to score that cell again",
                                 file.string(), headline_));
  return result;
}

Json TableFolder::header() const {
  return {{"table", name_},           {"out", path_.string()},
          {"minutes", minutes_},      {"threads", thread_count()},
          {"physics", "bullet"},      {"episodes", episodes_},
          {"interrupted", stopped()}, {"rows", Json::object()}};
}

std::string percentage(const Json& cell, const std::string& key, int interval_digits) {
  if (!cell.contains(key)) return "-";
  std::string text = fmt::format("{:.1f}", 100 * cell[key].get<double>());
  if (const Json interval = cell.value(key + "_ci95", Json()); interval.is_array())
    text += fmt::format(" ({0:.{2}f}-{1:.{2}f})", 100 * interval.at(0).get<double>(),
                        100 * interval.at(1).get<double>(), interval_digits);
  return text;
}

}  // namespace deft
