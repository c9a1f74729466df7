#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace deft {

/// How long work tells its caller what it is doing. Either callback may be empty.
struct Progress {
  /// `fraction` of `stage` is done. Calls may come from any thread, but never overlap.
  std::function<void(const std::string& stage, double fraction, const std::string& detail)>
      on_update{};
  std::function<void(const std::string& message)> on_note{};

  void update(const std::string& stage, double fraction, const std::string& detail = {}) const {
    if (on_update) on_update(stage, fraction, detail);
  }
  void note(const std::string& message) const {
    if (on_note) on_note(message);
  }

  /// Prints to stderr with the time left: one live line on a terminal, else one every 10 s.
  static Progress to_stderr();
};

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace deft
