#pragma once

#include <deft/files.hpp>

namespace deft {

/// A new folder in `parent`, which is removed with all that it holds.
class Scratch {
 public:
  explicit Scratch(const Path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace deft
