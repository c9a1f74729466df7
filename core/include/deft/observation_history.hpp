// The last few observations of an episode, laid end to end.
#pragma once

#include <deft/env.hpp>
#include <memory>

namespace deft {

/// The recipe's key for how many observations the actor sees, the present one included.
inline constexpr const char* history_key = "observation_history";
/// The same for the privileged fields.
inline constexpr const char* privileged_history_key = "privileged_history";
inline constexpr int max_history = 64;
/// A field of this name is a set in no fixed order, so earlier ones could not be matched with it.
/// A history holds only the present one.
inline constexpr std::string_view unordered_field = "points";

/// The oldest comes first. The field "joints" of two decisions ago is named "joints[-2]", and the
/// present fields keep their names. The first observation stands in for those before it.
class ObservationHistory {
 public:
  ObservationHistory(const Layout& present, int length);

  /// The fields of a history's layout that are not of the past.
  static Layout present_fields(const Layout& layout);

  [[nodiscard]] const Layout& layout() const { return fields_->layout; }

  /// Begins an episode.
  void clear();
  /// Room for the present observation.
  std::span<float> present();
  /// Makes the present observation the latest of the past, if there has been one since last time.
  void advance();
  void record(Recorder& out) const;

 private:
  struct Fields {
    struct Source {
      int age = 0;  // In decisions.
      int column = 0;
    };

    Layout layout;
    std::vector<Source> sources;
  };

  std::shared_ptr<const Fields> fields_;  // Copies share them.
  Matrix ring_;                           // Decision d of the episode is in row d % length.
  int decisions_ = 0;
  bool observed_ = false;
};

/// `env` with the histories that `options` ask for; itself if they ask for none. A history moves on
/// with each step that follows an observation, and so once for each decision.
std::shared_ptr<Env> with_history(std::shared_ptr<Env> env, const Options& options);

}  // namespace deft
