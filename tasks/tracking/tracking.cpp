#include "tracking.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace deft::tracking {

struct TrackingEnv::Setup {
  Setup(const Context& context, DemoCheck check)
      : training(context.training),
        // Physics is always randomised here, so "robust" adds nothing to "nominal".
        condition(context.options.choice("condition", {"nominal", "robust", "adverse"})),
        start(context.options.choice("start", {"first", "random"})),
        paper(context.options.choice("interface", {"residual", "paper"}) == "paper"),
        interface(paper ? make_paper_interface()
                        : make_residual_interface(context.options.section("residual"))),
        clips(prepare_clips(context, check, paper)) {}

  bool training;
  std::string condition;
  std::string start;
  bool paper;
  std::unique_ptr<const Interface> interface;
  std::vector<Clip> clips;
};

TrackingEnv::TrackingEnv(const Context& context, DemoCheck check)
    : setup_(std::make_shared<Setup>(context, check)),
      interface_(setup_->interface->clone()),
      episode_{.clip = setup_->clips.data(), .conditions = {}},
      senses_(context.catalog, episode_.clip->scene, setup_->condition == "adverse") {}

TrackingEnv::TrackingEnv(const TrackingEnv& other)
    : Env(other),
      setup_(other.setup_),
      interface_(other.interface_->clone()),
      episode_(other.episode_),
      senses_(other.senses_),
      judge_(other.judge_) {}

int TrackingEnv::scene_count() const { return static_cast<int>(setup_->clips.size()); }

void TrackingEnv::select_scene(int index) { episode_.clip = &setup_->clips[index]; }

void TrackingEnv::reset(State& start, Dynamics& dynamics, Random& random) {
  const std::vector<Track>& tracks = episode_.clip->tracks;
  const Track& track = tracks[random.below(static_cast<int>(tracks.size()))];
  episode_.track = &track;
  if (setup_->training) {
    episode_.start = interface_->choose_start(track, random);
  } else {
    episode_.start = setup_->start == "first" ? 0 : random.below(track.last() * 98 / 100);
  }
  episode_.set_up(start, dynamics, random);
}

void TrackingEnv::begin(const State& state, Random& random) {
  senses_.reset(state, random);
  judge_.begin(state);
  interface_->begin(episode_, senses_, state, random);
}

Outcome TrackingEnv::advance(const State& state, Random& random) {
  ++episode_.frame;
  senses_.update(state, random);
  judge_.watch(episode_, state);
  interface_->advance(moment(state));
  if (setup_->training) return interface_->training_outcome(moment(state));
  if (judge_.strayed()) return Outcome::terminated;
  return episode_.frame >= episode_.track->last() + final_hold ? Outcome::timed_out
                                                               : Outcome::running;
}

void TrackingEnv::report(Json& episode) const {
  episode["demo"] = episode_.clip->name;
  judge_.report(episode);
}

void TrackingEnv::summarize(const std::vector<Json>& episodes, Json& summary) const {
  summary["condition"] = setup_->condition;
  summary["start"] = setup_->start;
  Judge::summarize(episodes, summary);
}

std::string TrackingEnv::caption() const {
  return fmt::format("{}    {}", episode_.clip->name, judge_.stage());
}

}  // namespace deft::tracking
