#include "losses.hpp"

#include <fmt/format.h>

namespace deft::capture {

std::vector<Loss> find_losses(const Capture& capture, const Motion& motion) {
  const int count = static_cast<int>(motion.frames.size());
  const bool has_object = std::ranges::any_of(
      capture.frames, [](const Capture::Frame& frame) { return frame.object.has_value(); });
  std::vector<Loss> losses;
  for (int first = 0, end = 0; first < count; first = std::max(end, first + 1)) {
    int no_object = 0;
    int no_hand = 0;
    for (end = first; end < count && motion.frames[end].basis == Motion::Basis::lost; ++end) {
      no_object += has_object && !capture.frames[end].object ? 1 : 0;
      no_hand += capture.frames[end].hand ? 0 : 1;
    }
    if (end == first) continue;
    const char* cause = "the estimates fit no smooth motion";
    if (3 * no_hand > end - first) cause = "the hand is not seen";
    if (3 * no_object > end - first) cause = "the object's track is lost";
    losses.push_back({first, end - 1,
                      fmt::format("{} from {:.1f} to {:.1f} s", cause, motion.frames[first].seconds,
                                  motion.frames[end - 1].seconds)});
  }
  return losses;
}

std::vector<std::string> keep_unbroken(const Capture& capture, Motion& motion) {
  std::vector<Motion::Frame>& frames = motion.frames;
  const auto moves = [](const Motion::Frame& frame) {
    return frame.basis != Motion::Basis::lost && !frame.resting;
  };
  if (std::ranges::none_of(frames, moves)) return {};
  std::vector<std::string> causes;
  for (const Loss& loss : find_losses(capture, motion)) {
    const std::span before = std::span(frames).first(loss.first);
    const std::span after = std::span(frames).subspan(loss.last);
    const bool moves_before = std::ranges::any_of(before, moves);
    if (moves_before && std::ranges::any_of(after, moves)) {
      causes.push_back(loss.cause);
      continue;
    }
    for (Motion::Frame& frame : moves_before ? after : before) frame.basis = Motion::Basis::lost;
  }
  return causes;
}

}  // namespace deft::capture
