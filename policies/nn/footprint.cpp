#include "footprint.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/files.hpp>
#include <deft/memory.hpp>

namespace deft::learning {

int checked_parameter_count(int parameters, int gradients) {
  constexpr double saved = 3;  // The weights and the optimiser's two moments.
  // Those and the update; and a checkpoint passes through three copies on its way to the disk.
  const double held = saved + 1 + gradients + 3 * saved;
  const double bytes = 1.0 * sizeof(float) * parameters;
  const std::string what = fmt::format("networks of {:.0f} million weights", parameters / 1e6);
  if (saved * bytes > max_file_bytes) {
    throw InputError(fmt::format(
        "{} would need about {:.1f} GB of memory and a checkpoint of {:.1f} GB, where the limit is "
        "1 GB; choose fewer or narrower layers",
        what, held * bytes / 1e9, saved * bytes / 1e9));
  }
  require_memory(held * bytes, what);
  return parameters;
}

}  // namespace deft::learning
