#include <fmt/format.h>

#include <deft/observation_history.hpp>
#include <deft/task.hpp>

namespace deft {
namespace {

constexpr std::string_view age_mark = "[-";

using Observer = void (Env::*)(const State&, Recorder&) const;

Layout layout_from(const Env& prototype, Observer observer) {
  const std::unique_ptr<Env> env = prototype.clone();
  State state;
  Dynamics dynamics;
  Random random;
  start_episode(*env, state, dynamics, random);
  Layout layout;
  Recorder learner(layout);
  (*env.*observer)(state, learner);
  return layout;
}

class EnvWithHistory final : public EnvWrapper {
 public:
  EnvWithHistory(const Env& env, int actor_length, int privileged_length)
      : EnvWrapper(env.clone()),
        actor_(layout_from(env, &Env::observe), actor_length),
        privileged_(layout_from(env, &Env::observe_privileged), privileged_length) {}
  [[nodiscard]] std::unique_ptr<Env> clone() const override {
    return std::make_unique<EnvWithHistory>(*this);
  }

  void begin(const State& state, Random& random) override {
    actor_.clear();
    privileged_.clear();
    inner().begin(state, random);
  }
  Outcome advance(const State& state, Random& random) override {
    actor_.advance();
    privileged_.advance();
    return inner().advance(state, random);
  }
  void observe(const State& state, Recorder& out) const override {
    record(&Env::observe, state, actor_, out);
  }
  void observe_privileged(const State& state, Recorder& out) const override {
    record(&Env::observe_privileged, state, privileged_, out);
  }

 private:
  void record(Observer observer, const State& state, ObservationHistory& history,
              Recorder& out) const {
    Recorder present(history.present());
    (inner().*observer)(state, present);
    present.finish();
    history.record(out);
  }

  mutable ObservationHistory actor_, privileged_;
};

}  // namespace

ObservationHistory::ObservationHistory(const Layout& present, int length)
    : ring_(Matrix::Zero(length, present.size())) {
  Fields fields;
  for (int age = length - 1; age >= 0; --age) {
    const std::string suffix = age == 0 ? "" : fmt::format("{}{}]", age_mark, age);
    for (int column = 0; const auto& [name, size] : present.fields) {
      if (age == 0 || name != unordered_field) {
        fields.layout.fields.push_back({name + suffix, size});
        fields.sources.push_back({age, column});
      }
      column += size;
    }
  }
  fields_ = std::make_shared<Fields>(std::move(fields));
}

Layout ObservationHistory::present_fields(const Layout& layout) {
  Layout present = layout;
  std::erase_if(present.fields, [](const Field& field) {
    return field.name.ends_with(']') && field.name.contains(age_mark);
  });
  return present;
}

void ObservationHistory::clear() {
  decisions_ = 0;
  observed_ = false;
}

std::span<float> ObservationHistory::present() {
  observed_ = true;
  return {ring_.row(decisions_ % ring_.rows()).data(), static_cast<std::size_t>(ring_.cols())};
}

void ObservationHistory::advance() {
  if (observed_) ++decisions_;
  observed_ = false;
}

void ObservationHistory::record(Recorder& out) const {
  for (std::size_t index = 0; index < fields_->sources.size(); ++index) {
    const auto& [name, size] = fields_->layout.fields[index];
    const auto [age, column] = fields_->sources[index];
    const float* values = ring_.row(std::max(0, decisions_ - age) % ring_.rows()).data() + column;
    std::copy_n(values, size, out.field(name, size).begin());
  }
}

std::shared_ptr<Env> with_history(std::shared_ptr<Env> env, const Options& options) {
  const int actor = options.integer(history_key, 1, {1, max_history});
  const int privileged = options.integer(privileged_history_key, 1, {1, max_history});
  if (actor == 1 && privileged == 1) return env;
  return std::make_shared<EnvWithHistory>(*env, actor, privileged);
}

}  // namespace deft
