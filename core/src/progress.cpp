#include <fmt/format.h>
#include <unistd.h>

#include <deft/progress.hpp>
#include <memory>

namespace deft {
namespace {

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
    fmt::print(stderr, "{} {:3.0f}%  {}:{:02} left  {}{}", stage, 100 * fraction, left / 60,
               left % 60, detail, live_ ? "" : "\n");
  }

  void note(const std::string& message) const {
    erase();
    fmt::print(stderr, "{}\n", message);
  }

 private:
  void erase() const {
    if (live_) fmt::print(stderr, "\r\x1b[K");
  }

  bool live_ = isatty(STDERR_FILENO) != 0;
  std::string stage_;
  double first_fraction_ = 0;
  Stopwatch in_stage_;
  Stopwatch since_print_;
};

}  // namespace

Progress Progress::to_stderr() {
  const auto console = std::make_shared<Console>();
  return {std::bind_front(&Console::update, console), std::bind_front(&Console::note, console)};
}

}  // namespace deft
