// The papers' tables. Each trains and scores the cells that its folder lacks, in run folders.
#pragma once

#include <deft/training.hpp>

namespace deft {

struct TableSettings {
  double minutes = 0;                   ///< Of learning, for each cell; 0 for the table's own.
  int episodes = 0;                     ///< For each cell; 0 for the table's own.
  std::vector<std::string> rows{};      ///< The rows to make; by default, all.
  std::vector<std::string> settings{};  ///< "key=value" changes to every recipe.
  std::uint64_t seed = 0;
  Path out{};  ///< By default runs/NAME-MINUTES.
  Progress progress{};
  const std::atomic<bool>* stop = nullptr;
};

/// DICE's table: the shipped die policy in each condition, or with `minutes`, one trained for that
/// long. The result holds "rows": evaluations by condition.
Json make_dice_table(const Catalog& catalog, const TableSettings& settings);
std::string format_dice_table(const Json& table);

/// Dex-X's Table 1: each task by deft's teacher, trained and untrained, and by three baselines. The
/// result holds "rows": the evaluation of each finished cell, by task and trainer; and each
/// trainer's "average" and "action_spaces".
Json make_dexx_table(const Catalog& catalog, const TableSettings& settings);

/// That result as a Markdown table.
std::string format_dexx_table(const Json& table);

/// Students with each set of senses, of one pick-up teacher, with the object up to 3 cm from its
/// place; and the full student on other objects. The result holds "rows": evaluations by name.
Json make_ablation_table(const Catalog& catalog, const TableSettings& settings);
std::string format_ablation_table(const Json& table);

}  // namespace deft
