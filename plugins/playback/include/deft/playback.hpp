#pragma once

#include <deft/files.hpp>
#include <deft/policy.hpp>
#include <deft/progress.hpp>
#include <deft/task.hpp>
#include <string>
#include <vector>

namespace deft {

/// States one control step apart.
struct Recording {
  std::vector<State> states;
  std::vector<std::string> captions;
};

struct FilmSettings {
  Path out{};  ///< A .mp4, a .gif, or a .png of six moments. It replaces a file of that name.
  int width = 640;
  double speed = 1;

  /// Throws InputError.
  void validate() const;
};

/// Renders a recording to a file, and returns the number of frames drawn.
int film(const Catalog& catalog, const Scene& scene, const Recording& recording,
         const FilmSettings& settings, const Progress& progress = {});

struct PlaybackSettings {
  FilmSettings film{};  ///< Its `out` may be empty if one of the next two is not.
  Path forces{};        ///< A .csv of the fingertip forces.
  Path plot{};          ///< A .svg of them.
  std::string physics = "bullet";
  std::uint64_t seed = 0;
  int episode = 0;  ///< The episode that `evaluate` plays under this number and seed.
  double seconds = 1e6;
  Progress progress{};
};

/// Plays one episode and films it. The result holds out, frames, seconds and the episode's score.
Json play(const Task& task, const Policy& policy, const PlaybackSettings& settings);

}  // namespace deft
