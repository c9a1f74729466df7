// ffmpeg is called as a program: the usual builds are GPL, so deft does not link it.
#pragma once

#include <deft/files.hpp>
#include <span>
#include <string>
#include <vector>

namespace deft::video {

/// A folder that is removed with all that it holds. Programs run inside it, so no name or text of
/// the user's appears in their arguments.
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

/// A running program, whose standard input and output are this object.
class Program {
 public:
  /// `arguments` are separated by spaces.
  Program(const std::string& arguments, const Scratch& folder);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { wait(); }

  /// Both return false if the program ended first.
  [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) const;
  [[nodiscard]] bool read(std::span<std::uint8_t> bytes) const;
  /// Up to the next line's end, or the output's.
  [[nodiscard]] std::string read_line() const;
  /// Closes its input and output, and returns whether it then ended well.
  bool wait();

 private:
  int process_ = 0;
  int socket_ = -1;
};

}  // namespace deft::video
