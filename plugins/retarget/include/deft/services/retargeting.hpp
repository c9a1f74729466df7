// Retargeting to files, and watching the result.
#pragma once

#include <deft/catalog.hpp>
#include <deft/playback.hpp>

namespace deft {

inline constexpr int max_augmentations = 10'000;

struct RetargetSettings {
  std::string demo{};
  std::string robot = "auto";
  std::vector<std::string> settings{};  ///< The retargeter's options, as "key=value".
  int augment = 0;
  Path out{};  ///< A folder that is new or empty.
  std::uint64_t seed = 0;
  Progress progress{};
};

/// Writes reference.safetensors, one reference-N.safetensors per augmentation, and report.json,
/// which it also returns.
Json retarget(const Catalog& catalog, const RetargetSettings& settings);

/// Whether `path` is a reference file, or a folder that `retarget` wrote.
bool is_reference(const Path& path);

/// Films a reference as it stands, without physics. The result holds out, frames and seconds.
Json play_reference(const Catalog& catalog, const Path& path, const PlaybackSettings& settings);

}  // namespace deft
