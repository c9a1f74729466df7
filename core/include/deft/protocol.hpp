#pragma once

#include <deft/options.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

/// How a task is judged: terms such as noise, placement and gates, each with a standard value.
///
/// A task reads a term through this, from the options that hold it. Training may set terms as it
/// likes, but no policy keeps them: it is judged by the standard values, and by nothing else unless
/// whoever evaluates it asks. Copies share their record.
class Protocol {
 public:
  /// Its terms are as the options have them.
  Protocol();
  /// Its terms are standard whatever the options hold, but for the "key=value" `settings`.
  static Protocol standard_but(const std::vector<std::string>& settings);

  /// As the readers of Options. A `key` within a section is written "section.key".
  [[nodiscard]] float number(const Options& options, const std::string& key, double standard,
                             Bounds bounds = {}) const;
  [[nodiscard]] std::string choice(const Options& options, const std::string& key,
                                   const std::vector<std::string>& choices) const;
  /// Leaves the term's value in `options`, for the caller to read and check.
  void declare(const Options& options, const std::string& key, const Json& standard) const;

  /// The keys of the terms read so far.
  [[nodiscard]] const std::vector<std::string>& terms() const;
  /// An object with the value of each term that is not standard.
  [[nodiscard]] const Json& changes() const;
  /// Lists another departure among them.
  void add_change(const std::string& key, const Json& value) const;

 private:
  struct Record;

  std::shared_ptr<Record> record_;
};

}  // namespace deft
