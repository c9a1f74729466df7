// Dex-X's Table 1: each task from demonstrations, by deft's teacher and by three baselines.
#pragma once

#include <deft/training.hpp>

namespace deft {

struct TableSettings {
  double minutes = 3;  ///< Of learning, for each cell.
  int episodes = 256;
  std::vector<std::string> tasks{};     ///< The rows to make; by default, all.
  std::vector<std::string> settings{};  ///< "key=value" changes to every recipe.
  std::uint64_t seed = 0;
  Path out{};  ///< By default runs/dexx-MINUTES.
  Progress progress{};
  const std::atomic<bool>* stop = nullptr;
};

/// Trains and scores the cells that `out` lacks, each in a run folder of its own. The result holds
/// "rows": the evaluation of each finished cell, by task and trainer; and each trainer's "average".
Json make_dexx_table(const Catalog& catalog, const TableSettings& settings);

/// That result as a Markdown table.
std::string format_dexx_table(const Json& table);

}  // namespace deft
