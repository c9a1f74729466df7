// Animates a scripted reach, grasp, carry, handover and release.
#include <fmt/format.h>

#include <ranges>

#include "demo_grasp.hpp"

namespace deft::demo {
namespace {

constexpr float closing_seconds = 0.5F;
constexpr Bounds durations{0.1, max_demo_seconds};

/// Starts and ends with no speed or acceleration.
float ease(float share) { return share * share * share * (10 + share * (6 * share - 15)); }

/// A hand with the object in it.
struct Stance {
  Pose frame;  ///< The grasp's, in the world.
  Pose held;   ///< The object, in that frame.
  Tips tips;   ///< Likewise.

  [[nodiscard]] Pose object() const { return frame * held; }
  [[nodiscard]] HandPoints hand(const Grasp& grasp, float open,
                                const Vec3& offset = Vec3::Zero()) const {
    return grasp.hand(Pose{offset} * frame, tips, open);
  }
  /// The point `pivot` of the grasp's frame moves in a straight line.
  [[nodiscard]] Stance towards(const Stance& next, float share, const Vec3& pivot) const {
    Stance between{interpolate(frame, next.frame, share), interpolate(held, next.held, share),
                   tips};
    const Mat3 before(frame.orientation), now(between.frame.orientation);
    between.frame.position +=
        ((1 - share) * before + share * Mat3(next.frame.orientation) - now) * pivot;
    for (int finger = 0; finger < human_fingers; ++finger)
      between.tips[finger] += share * (next.tips[finger] - tips[finger]);
    return between;
  }
};

class Performance {
 public:
  Performance(const Entry& script, const Demo& demo, const Pose& start)
      : script_(script), start_(start.position) {
    script.reject_near_misses({"wrist", "forward", "facing", "fingertips", "approach", "path",
                               "handover", "opening", "retreat"});
    const Grasp grasp(script, demo.left);
    Stance stance{start, {}, grasp.tips()};
    const auto alone = [](const HandPoints& hand, const Pose& object) {
      return DemoFrame{hand, object};
    };
    if (!demo.starts_in_hand) take(script["approach"], grasp, stance, alone);
    carry(script["path"], grasp, stance, alone);
    if (frames.empty()) script["path"].fail("it is empty");
    if (script.has("handover") && script.has("retreat"))
      script["retreat"].fail("in a handover, the first hand's retreat belongs under \"handover\"");
    if (script.has("handover")) hand_over(script["handover"], grasp, stance, !demo.left);
    if (script.has("retreat")) let_go(script["retreat"], grasp, stance, alone);
  }

  std::vector<DemoFrame> frames;

 private:
  /// Makes a frame of the hand that is moving and the object.
  using Compose = std::function<DemoFrame(const HandPoints&, const Pose&)>;

  void play(float seconds, const std::function<DemoFrame(float)>& frame_at) {
    if (static_cast<float>(frames.size()) / demo_rate + seconds > max_demo_seconds)
      script_.fail(fmt::format("it lasts over {} s", max_demo_seconds));
    const float count = std::round(seconds * demo_rate);
    for (int step = frames.empty() ? 0 : 1; step <= static_cast<int>(count); ++step)
      frames.push_back(frame_at(ease(static_cast<float>(step) / count)));
  }

  void take(const Entry& approach, const Grasp& grasp, const Stance& stance,
            const Compose& compose) {
    approach.reject_near_misses({"from", "seconds"});
    const Vec3 from = approach["from"].vector();
    play(approach["seconds"].number(durations), [&](float share) {
      return compose(stance.hand(grasp, 1, (1 - share) * from), stance.object());
    });
    play(closing_seconds,
         [&](float share) { return compose(stance.hand(grasp, 1 - share), stance.object()); });
  }

  /// Returns where the hand ends, relative to its grasp.
  Vec3 let_go(const Entry& retreat, const Grasp& grasp, const Stance& stance,
              const Compose& compose) {
    retreat.reject_near_misses({"to", "seconds"});
    Vec3 away = retreat["to"].vector();
    const auto leaving = [&](float open, float gone) {
      return compose(stance.hand(grasp, open, gone * away), stance.object());
    };
    play(closing_seconds, [&](float /*share*/) { return leaving(0, 0); });
    play(closing_seconds, [&](float share) { return leaving(share, 0); });
    play(retreat["seconds"].number(durations), [&](float share) { return leaving(1, share); });
    return away;
  }

  void carry(const Entry& path, const Grasp& grasp, Stance& stance, const Compose& compose) {
    for (const Entry& point : path.items()) {
      point.reject_near_misses(
          {"seconds", "offset", "turn_degrees", "slide", "spin_degrees", "fingertips", "pivot"});
      const Vec3 pivot = point.vector_or_zero("pivot");
      const Quat turn = point.turn("turn_degrees");
      Stance next{{start_ + point["offset"].vector() + (pivot - turn * pivot), turn},
                  {point.vector_or_zero("slide"), point.turn("spin_degrees")},
                  grasp.tips()};
      if (point.has("fingertips")) {
        next.tips = grasp.read_tips(point["fingertips"]);
      } else {
        for (const auto [finger, tip] : std::views::enumerate(next.tips))
          grasp.check_tip(finger, tip = next.held * tip, point);
      }
      play(point["seconds"].number(durations), [&](float share) {
        const Stance now = stance.towards(next, share, pivot);
        return compose(now.hand(grasp, 0), now.object());
      });
      stance = next;
    }
  }

  void hand_over(const Entry& entry, const Grasp& giver, const Stance& given, bool left) {
    entry.reject_near_misses(
        {"wrist", "forward", "facing", "fingertips", "approach", "path", "retreat", "opening"});
    entry["approach"].reject_near_misses({"from", "seconds"});
    const Grasp taker(entry, left);
    Stance taken{given.object(), {}, taker.tips()};
    const HandPoints waiting = taken.hand(taker, 1, entry["approach"]["from"].vector());
    for (DemoFrame& frame : frames) frame.second_hand = waiting;
    const auto beside = [](const HandPoints& first) {
      return [first](const HandPoints& second, const Pose& object) {
        return DemoFrame{first, object, second};
      };
    };
    take(entry["approach"], taker, taken, beside(given.hand(giver, 0)));

    const Vec3 away = let_go(entry["retreat"], giver, given,
                             [&](const HandPoints& first, const Pose& /*object*/) {
                               return DemoFrame{first, taken.object(), taken.hand(taker, 0)};
                             });
    carry(entry["path"], taker, taken, beside(given.hand(giver, 1, away)));
  }

  const Entry& script_;
  Vec3 start_;
};

}  // namespace

std::vector<DemoFrame> perform_script(const Entry& script, const Demo& demo, const Pose& start) {
  return Performance(script, demo, start).frames;
}

}  // namespace deft::demo
