#include <fmt/format.h>

#include <deft/tracking/tracking.hpp>
#include <nlohmann/json.hpp>

#include "demo_checks.hpp"
#include "protocol.hpp"

namespace deft::tracking {

namespace {

std::unique_ptr<ControlScheme> make_scheme(const Options& options, TaskSpec& spec) {
  const std::string name = options.choice("interface", {"residual", "direct", "paper"});
  const bool student = options.has("student");
  spec.with_keypoints = name == "paper" || (student && Student::needs_keypoints(options));
  if (name == "paper") return make_paper_scheme();
  return name == "direct" ? make_direct_scheme(options) : make_residual_scheme(options, student);
}

std::string_view prefix_of(const HandStep& now) { return now.episode.hand == 0 ? "" : "second_"; }

}  // namespace

struct TrackingEnv::Setup {
  Setup(const Context& context, TaskSpec& spec, RuleMaker rule_maker)
      : training(context.training),
        scheme(make_scheme(context.options, spec)),
        protocol(context),
        clips(prepare_clips(context, spec)),
        damping(context.options.section("damping").json()) {
    for (const Clip& clip : clips) {
      rules.push_back(rule_maker({context, clip}));
      if (spec.motion == Motion::any) require_effort(clip, *rules.back());
    }
    if (!context.options.has("student")) return;
    context.protocol.declare(context.options, "deployed", false);
    deployed = context.options.flag("deployed", false);
    for (const Clip& clip : clips) students.emplace_back(context, clip, deployed);
  }

  bool training;
  std::unique_ptr<const ControlScheme> scheme;
  ProtocolTerms protocol;
  std::vector<Clip> clips;
  Json damping;  // A calibrated robot is not the stock one, so results name it.
  std::vector<std::unique_ptr<const Rule>> rules;
  std::vector<Student> students;  // One for each clip, or none.
  bool deployed = false;
};

TrackingEnv::TrackingEnv(const Context& context, TaskSpec spec, RuleMaker rule_maker)
    : setup_(std::make_shared<Setup>(context, spec, rule_maker)),
      schemes_(setup_->clips.front().limbs.size(), Cloned(*setup_->scheme)),
      episode_{.clip = setup_->clips.data()},
      senses_(context.catalog, episode_.clip->scene, setup_->protocol.condition == "adverse",
              !setup_->students.empty() && setup_->students.front().feels_direction()),
      judge_(*setup_->rules.front()) {
  if (!setup_->students.empty()) student_.emplace(setup_->students.front());
}

int TrackingEnv::scene_count() const { return static_cast<int>(setup_->clips.size()); }

void TrackingEnv::select_scene(int index) {
  episode_.clip = &setup_->clips[index];
  judge_ = Judge(*setup_->rules[index]);
  if (student_) student_.emplace(setup_->students[index]);
}

int TrackingEnv::action_size() const {
  int size = 0;
  for (const Anatomy& limb : episode_.clip->limbs) size += setup_->scheme->action_size(limb);
  return size;
}

void TrackingEnv::reset(State& start, Dynamics& dynamics, Random& random) {
  const std::vector<Augmentation>& augmentations = episode_.clip->augmentations;
  episode_.augmentation = &augmentations[random.below(static_cast<int>(augmentations.size()))];
  const Track& track = episode_.first_track();
  if (setup_->training) {
    episode_.start = schemes_.front()->choose_start(track, random);
  } else {
    episode_.start = setup_->protocol.start == "first" ? 0 : random.below(track.last() * 98 / 100);
  }
  episode_.set_up(start, dynamics, random);
  if (!setup_->deployed) return;
  // A real robot brings its own delay, and its user needs the object's proper place.
  episode_.conditions.delay = 0;
  start.objects[workcell::object] = episode_.ahead(0).object;
  for (int hand = 0; hand < std::ssize(schemes_); ++hand) {
    const Episode own = episode_.for_hand(hand);
    std::ranges::copy(own.ahead(0).joints, own.anatomy().own(start.joint_positions).begin());
  }
}

void TrackingEnv::begin(const State& state, Random& random) {
  senses_.reset(state, random);
  judge_.begin(episode_, state);
  each_hand(state, [&](ControlScheme& scheme, const HandStep& now) {
    scheme.begin(now.episode, senses_, state, random);
    if (student_ && !setup_->deployed) student_->simulate(now, /*first=*/true, random);
  });
}

void TrackingEnv::act(std::span<const float> action, const State& state, std::span<float> targets) {
  each_hand(state, [&](ControlScheme& scheme, const HandStep& now) {
    const int size = scheme.action_size(now.anatomy());
    const std::vector<int>& servos = now.anatomy().servos;
    joint_targets_.resize(servos.size());
    std::ranges::transform(
        servos, now.joints(), joint_targets_.begin(),
        [&](int servo, float position) { return servo < 0 ? position : targets[servo]; });
    scheme.act(now, action.first(size), joint_targets_);
    for (std::size_t joint = 0; joint < servos.size(); ++joint) {
      if (servos[joint] >= 0) targets[servos[joint]] = joint_targets_[joint];
    }
    action = action.subspan(size);
  });
}

void TrackingEnv::describe_actions(Json& description) const {
  Env::describe_actions(description);
  setup_->scheme->describe_actions(episode_.anatomy(), description);
}

Outcome TrackingEnv::advance(const State& state, Random& random) {
  ++episode_.frame;
  senses_.update(state, random);
  judge_.watch(episode_, state);
  Outcome outcome = Outcome::running;
  each_hand(state, [&](ControlScheme& scheme, const HandStep& now) {
    scheme.advance(now);
    if (student_ && !setup_->deployed) student_->simulate(now, /*first=*/false, random);
    if (setup_->training && outcome != Outcome::terminated) outcome = scheme.training_outcome(now);
  });
  if (setup_->training) return outcome;
  if (judge_.strayed() && !setup_->deployed) return Outcome::terminated;
  return episode_.frame >= episode_.track().last() + final_hold ? Outcome::timed_out
                                                                : Outcome::running;
}

void TrackingEnv::reward(const State& state, Recorder& terms) const {
  each_hand(state,
            [&](const ControlScheme& scheme, const HandStep& now) { scheme.reward(now, terms); });
  judge_.rule().reward(terms);
}

void TrackingEnv::observe(const State& state, Recorder& out) const {
  each_hand(state, [&](const ControlScheme& scheme, const HandStep& now) {
    out.set_prefix(prefix_of(now));
    student_ ? student_->observe(now, scheme, out) : scheme.observe(now, out);
  });
}

void TrackingEnv::observe_privileged(const State& state, Recorder& out) const {
  each_hand(state, [&](const ControlScheme& scheme, const HandStep& now) {
    out.set_prefix(prefix_of(now));
    if (!student_) return scheme.observe_privileged(now, out);
    out.set_prefix(teacher_group);
    scheme.observe(now, out);
    out.set_prefix(label_group);
    scheme.observe_labels(now, out);
  });
}

void TrackingEnv::report(Json& episode) const {
  episode["demo"] = episode_.clip->name;
  judge_.report(episode);
}

void TrackingEnv::summarize(const std::vector<Json>& episodes, Json& summary) const {
  summary["condition"] = setup_->protocol.condition;
  summary["start"] = setup_->protocol.start;
  if (!setup_->damping.empty()) summary["damping"] = setup_->damping;
  Judge::summarize(episodes, summary);
}

std::string TrackingEnv::caption() const {
  return fmt::format("{}    {}", episode_.clip->name, judge_.stage());
}

}  // namespace deft::tracking
