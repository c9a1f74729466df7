#include "run_folder.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <deft/error.hpp>
#include <deft/trained_policy.hpp>
#include <nlohmann/json.hpp>

#include "run_inputs.hpp"

namespace deft {
namespace {

namespace fs = std::filesystem;

/// The system releases the lock when the process ends, however it ends.
std::shared_ptr<void> lock(const Path& folder) {
  DIR* opened = opendir(folder.c_str());
  if (opened == nullptr)
    throw InputError(fmt::format("{}: cannot open the run folder", folder.string()));
  std::shared_ptr<DIR> handle(opened, closedir);
  if (flock(dirfd(opened), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(
        fmt::format("{}: another process is training in this folder", folder.string()));
  }
  return handle;
}

void drop_metrics_after(const Path& file, std::int64_t step) {
  std::string kept;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const Json entry = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (entry.is_object() && entry.value("step", Json()) <= step) kept += line + "\n";
  }
  write_file(file, kept);
}

/// As write_file names them: FILE.PROCESS-SERIAL.partial.
bool is_half_written(const Path& file) {
  const std::string numbers = file.stem().extension();
  return file.extension() == partial_extension && numbers.contains('-') &&
         numbers.find_first_not_of(".-0123456789") == std::string::npos;
}

/// Whether it holds only what a run writes on its way to the first checkpoint.
bool is_failed_start(const Path& folder) {
  std::error_code absent;
  if (fs::file_size(folder / "metrics.jsonl", absent) != 0) return false;
  return std::ranges::all_of(fs::directory_iterator(folder), [](const Path& file) {
    const std::string name = file.filename();
    return name == "metrics.jsonl" || name == "options.json" || name == policy_file_name ||
           name == InputCopies::folder_name || name.starts_with("events.out.tfevents.") ||
           is_half_written(file);
  });
}

}  // namespace

void RunFolder::check_resumable(const Path& run) {
  if (!is_failed_start(run)) return;
  throw InputError(fmt::format(
      "{0}: it failed before its first checkpoint; give the first command again, with --out {0}",
      run.string()));
}

Path claim_run_folder(const Path& requested, const std::string& task) {
  for (int number = 1;; ++number) {
    Path folder = requested.empty() ? Path("runs") / fmt::format("{}-{}", task, number) : requested;
    std::error_code error;
    if (fs::create_directories(folder, error)) return folder;
    if (error)
      throw InputError(
          fmt::format("{}: cannot create the run folder: {}", folder.string(), error.message()));
    if (requested.empty()) continue;
    if (fs::is_empty(folder) || is_failed_start(folder)) return folder;
    throw InputError(fmt::format(
        "{}: already exists; choose another --out, or continue it with --resume", folder.string()));
  }
}

RunFolder::RunFolder(const Catalog& catalog, Path path, std::int64_t step)
    : path_(std::move(path)), lock_(lock(path_)) {
  for (const auto& entry : fs::directory_iterator(path_)) {
    if (is_half_written(entry)) fs::remove(entry);
  }
  drop_metrics_after(path_ / "metrics.jsonl", step);
  metrics_.open(path_ / "metrics.jsonl", std::ios::app);
  for (const std::string& name : catalog.names(MetricsSink::kind)) {
    sinks_.push_back(catalog.make<MetricsSink>(name, {path_}));
  }
}

void RunFolder::log(std::int64_t step, const Metrics& metrics) {
  Json line = {{"step", step}};
  for (const auto& [name, value] : metrics) line[name] = value;
  if (!(metrics_ << line.dump() << '\n' << std::flush)) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot write " + (path_ / "metrics.jsonl").string());
  }
  for (const auto& sink : sinks_) sink->write(step, metrics);
}

}  // namespace deft
