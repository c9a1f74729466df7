// ffmpeg is called as a program: the usual builds are GPL, so deft does not link it.
#pragma once

#include <deft/scratch.hpp>
#include <span>
#include <string>
#include <vector>

namespace deft::video {

/// A running program, whose standard input and output are this object. It runs inside a Scratch, so
/// no name or text of the user's appears in its arguments.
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
