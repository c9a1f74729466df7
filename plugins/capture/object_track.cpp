#include "object_track.hpp"

#include <fmt/format.h>

namespace deft::capture {

void fill_hidden_stills(const std::vector<Still>& stills, Footage& footage) {
  constexpr float unseen_confidence = 0.3F;
  for (const Still& still : stills) {
    for (int index = still.span.first; index <= still.span.last; ++index) {
      std::optional<ObjectSighting>& seen = footage.frames[index].object;
      if (!seen) seen = {still.pose, unseen_confidence};
    }
  }
}

void write_object_track(const Path& file, const Footage& footage, const Vec3& center) {
  std::string text = "frame,x,y,z,qw,qx,qy,qz,confidence\n";
  const auto add_row = [&](int number, const Pose& centered, float confidence) {
    const auto [at, turn] = centered * Pose{-center};
    text += fmt::format("{},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f},{:.2f}\n", number,
                        at.x(), at.y(), at.z(), turn.w(), turn.x(), turn.y(), turn.z(), confidence);
  };
  const Footage::Frame* before = nullptr;
  ObjectSighting earlier;
  for (const Footage::Frame& frame : footage.frames) {
    if (!frame.object) continue;
    const ObjectSighting now = *frame.object;
    if (before != nullptr && frame.seconds - before->seconds <= max_demo_gap) {
      // Frames that were only thinned out are as sure as their neighbours.
      const float confidence =
          before + 1 == &frame ? std::min(earlier.confidence, now.confidence) : 0;
      for (int number = before->number + 1; number < frame.number; ++number) {
        const float share = static_cast<float>(number - before->number) /
                            static_cast<float>(frame.number - before->number);
        add_row(number, interpolate(earlier.pose, now.pose, share), confidence);
      }
    }
    add_row(frame.number, now.pose, now.confidence);
    earlier = now;
    before = &frame;
  }
  write_file(file, text);
}

}  // namespace deft::capture
