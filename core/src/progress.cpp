#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <deft/progress.hpp>
#include <memory>
#include <tuple>

namespace deft {
namespace {

/// Work goes on whether or not anyone is still reading.
void print_error(const std::string& text) { std::ignore = std::fputs(text.c_str(), stderr); }

class Console {
 public:
  void update(const std::string& stage, double fraction, const std::string& detail) {
    if (stage != stage_) {
      stage_ = stage;
      first_fraction_ = fraction;
      in_stage_ = since_print_ = Stopwatch();
    }
    if (fraction >= 1) {
      erase();
      return;
    }
    if (fraction <= first_fraction_ || since_print_.seconds() < (live_ ? 0.25 : 10)) return;
    since_print_ = Stopwatch();
    const auto left =
        static_cast<long>(in_stage_.seconds() * (1 - fraction) / (fraction - first_fraction_));
    erase();
    print_error(fmt::format("{} {:3.0f}%  {}:{:02} left  {}{}", stage, 100 * fraction, left / 60,
                            left % 60, detail, live_ ? "" : "\n"));
  }

  void note(const std::string& message) const {
    erase();
    print_error(message + "\n");
  }

 private:
  void erase() const {
    if (live_) print_error("\r\x1b[K");
  }

  bool live_ = isatty(STDERR_FILENO) != 0;
  std::string stage_;
  double first_fraction_ = 0;
  Stopwatch in_stage_;
  Stopwatch since_print_;
};

}  // namespace

Progress Progress::to_stderr() {
  // If it is closed, its number will go to the next file that is opened.
  if (fcntl(STDERR_FILENO, F_GETFD) == -1) return {};
  const auto console = std::make_shared<Console>();
  return {std::bind_front(&Console::update, console), std::bind_front(&Console::note, console)};
}

}  // namespace deft
