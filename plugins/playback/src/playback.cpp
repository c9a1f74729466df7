#include <fmt/format.h>

#include <deft/evaluation.hpp>
#include <deft/playback.hpp>
#include <deft/services/video.hpp>
#include <nlohmann/json.hpp>

#include "force_report.hpp"

namespace deft {
namespace {

constexpr int still_frames = 6;

}  // namespace

void FilmSettings::validate() const {
  check_output(out, {".mp4", ".gif", ".png"});
  if (width < 64 || width > 4096)
    throw InputError(fmt::format("the width must be from 64 to 4096 pixels, not {}", width));
  if (!(speed >= 0.05 && speed <= 20))
    throw InputError(fmt::format("the speed must be from 0.05 to 20, not {}", speed));
}

int film(const Catalog& catalog, const Scene& scene, const Recording& recording,
         const FilmSettings& settings, const Progress& progress) {
  settings.validate();
  const int width = settings.width / 2 * 2;  // Video encoders need even sizes.
  VideoWriter::Context format{
      settings.out, width, width * 3 / 8 * 2, settings.out.extension() == ".gif" ? 20.0 : 30.0, {}};
  const auto last = static_cast<double>(recording.states.size() - 1);
  const bool still = settings.out.extension() == ".png";
  const double stride = still ? last / (still_frames - 1)
                              : settings.speed / (format.frames_per_second * scene.control_period);
  const int frames = still ? still_frames : static_cast<int>(last / stride) + 1;
  const auto moment = [stride](int frame) { return std::lround(frame * stride); };
  for (int frame = 0; frame < frames; ++frame)
    format.captions.push_back(recording.captions[moment(frame)]);

  const auto renderer = catalog.make<Renderer>("embree", {scene});
  const auto video = catalog.make<VideoWriter>("ffmpeg", format);
  for (int frame = 0; frame < frames; ++frame) {
    video->write(renderer->draw(recording.states[moment(frame)], format.width, format.height));
    progress.update("rendering", (frame + 1.0) / frames);
  }
  video->finish();
  return frames;
}

Json play(const Task& task, const Policy& policy, const PlaybackSettings& settings) {
  const bool reporting = !settings.forces.empty() || !settings.plot.empty();
  if (!settings.film.out.empty() || !reporting) settings.film.validate();
  if (!settings.forces.empty()) check_output(settings.forces, {".csv"}, ForceReport::is_csv);
  if (!settings.plot.empty()) check_output(settings.plot, {".svg"});
  const auto env = task.prototype().clone();
  env->select_scene(settings.episode % env->scene_count());
  const double period = env->scene().control_period;
  Recording recording;
  const auto record = [&](const Batch& batch, int row) {
    if (static_cast<double>(recording.states.size()) * period > settings.seconds) return;
    recording.states.push_back(batch.state(row));
    recording.captions.push_back(batch.env(row).caption());
  };
  const Json result = evaluate(task, policy,
                               {.physics = settings.physics,
                                .episodes = 1,
                                .seed = settings.seed,
                                .progress = settings.progress,
                                .on_step = record,
                                .first_episode = settings.episode,
                                .every_scene = false});
  if (recording.states.empty()) throw std::runtime_error("the episode failed on its first step");
  Json played = {{"seconds", static_cast<double>(recording.states.size()) * period},
                 {"score", result["score"]}};
  if (reporting) {
    const ForceReport report(task.catalog(), env->scene(), recording);
    if (!settings.forces.empty()) write_file(settings.forces, report.csv());
    if (!settings.plot.empty()) write_file(settings.plot, with_output_mark(report.svg(), ".svg"));
  }
  if (!settings.film.out.empty()) {
    played["out"] = settings.film.out.string();
    played["frames"] =
        film(task.catalog(), env->scene(), recording, settings.film, settings.progress);
  }
  return played;
}

}  // namespace deft
