#include "start.hpp"

#include <deft/random.hpp>

namespace deft::capture {
namespace {

constexpr int frames_between_searches = 10;
constexpr Stage alone{.iterations = 20, .robust = false};

struct Guess {
  Moment moment;
  double cost = unlimited;
};

Guess improve(const Fit& fit, int frame, Moment moment) {
  const double cost = fit.descend({&moment, 1}, frame, alone);
  return {moment, std::isfinite(cost) ? cost : unlimited};
}

Moment with_palm(const Pose& palm) { return {{palm, Angles::NullaryExpr([](Eigen::Index at) { return at % 2 == 0 ? 0.4F : 0.F; })}, {}}; }

/// Pixels alone leave the hand's turn open, so many are tried.
std::vector<Moment> fresh_starts(const Capture& capture, const HandSighting& seen) {
  const Vec3 somewhere = seen.pixels && capture.camera ? Vec3(0.5F * capture.camera->ray((*seen.pixels)[0])) : Vec3::Zero();
  if (seen.points) {
    const Pose wrist = wrist_frame(*seen.points, capture.left);
    return {with_palm({seen.pixels ? somewhere : wrist.position, wrist.orientation})};
  }
  Random random;
  std::vector<Moment> starts(24);
  for (Moment& start : starts) start = with_palm({somewhere, random.orientation()});
  return starts;
}

/// Gives each frame without a value that between its nearest neighbours with one.
template <class Known, class Blend>
void fill_gaps(int count, Known known, Blend blend) {
  for (int before = -1, after = 0; after <= count; before = after++) {
    while (after < count && !known(after)) ++after;
    if (before < 0 && after == count) return;
    for (int index = before + 1; index < after; ++index) {
      blend(index, before < 0 ? after : before, after == count ? before : after,
            static_cast<float>(index - before) / static_cast<float>(after - before));
    }
  }
}

float tip_height(const HandPoints& hand, int finger, const Object& object, const Pose& pose) {
  return distance(object, pose.to_local(hand[hand_point(finger, 3)])).distance;
}

/// The first and last frame in which the object is away from where it starts and ends.
std::array<int, 2> moving_span(const Noise& noise, const std::vector<Moment>& moments) {
  constexpr int lasting = 4;  // Frames.
  const int count = static_cast<int>(moments.size());
  const auto first_away = [&](int from, int step) {
    const Pose rest = moments[from + step * std::min(2, count - 1)].object;
    int away = 0;
    int index = from;
    for (; index >= 0 && index < count && away < lasting; index += step) {
      const Pose& now = moments[index].object;
      const Vec3 turn = rotation_vector(now.orientation * rest.orientation.conjugate());
      const bool moved = (now.position - rest.position).norm() > 0.004F + 1.2F * noise.object_position.norm() ||
                         (turn.array().abs() > 0.08F + 2 * noise.object_turn[index].array()).any();
      away = moved ? away + 1 : 0;
    }
    return index - step * away;
  };
  return {first_away(0, 1), first_away(count - 1, -1)};
}

}  // namespace

HandShape measure_hand(const Capture& filtered) {
  // Noise lengthens a bone, so some frames are averaged first, each in its wrist's frame.
  constexpr int window = 5;
  std::vector<HandPoints> hands;
  for (const Capture::Frame& frame : filtered.frames) {
    if (frame.hand && frame.hand->points) hands.push_back(*frame.hand->points);
  }
  if (hands.empty()) return {{usual_hand(filtered.left)}, filtered.left};
  for (HandPoints& hand : hands) {
    const Pose wrist = wrist_frame(hand, filtered.left);
    for (Vec3& point : hand) point = wrist.to_local(point);
  }
  std::vector<HandPoints> means;
  for (std::size_t first = 0; first + window <= hands.size(); ++first) {
    HandPoints& mean = means.emplace_back(hands[first]);
    for (int point = 0; point < hand_point_count; ++point) {
      for (int other = 1; other < window; ++other) mean[point] += hands[first + other][point];
      mean[point] /= window;
    }
  }
  return {means.empty() ? hands : means, filtered.left};
}

std::vector<Moment> fit_each_frame(const Capture& filtered, const Noise& noise, const HandShape& shape) {
  Capture hand_alone = filtered;
  for (Capture::Frame& frame : hand_alone.frames) frame.object.reset();
  const Fit fit(hand_alone, noise, shape, nullptr);
  const Frames& frames = filtered.frames;
  const int count = static_cast<int>(frames.size());
  std::vector<Guess> best(count);
  // A rival must be clearly better than going on from the last frame, or the hand would flip to and fro.
  const auto offer = [&](int frame, const Moment& start, double handicap) {
    const Guess guess = improve(fit, frame, start);
    const bool in_front = !filtered.camera || guess.moment.hand.palm.position.z() > 0;
    if (in_front && guess.cost * handicap < best[frame].cost) best[frame] = guess;
  };
  for (int frame = 0, last = -1; frame < count; ++frame) {
    const std::optional<HandSighting>& seen = frames[frame].hand;
    if (!seen) continue;
    if (last >= 0) offer(frame, best[last].moment, 1);
    const double handicap = last >= 0 && !seen->points ? 1.3 : 1;
    if (last < 0 || seen->points || frame % frames_between_searches == 0) {
      const Guess followed = std::exchange(best[frame], {});
      for (const Moment& start : fresh_starts(filtered, *seen)) offer(frame, start, 1);
      if (followed.cost <= best[frame].cost * handicap) best[frame] = followed;
    }
    if (best[frame].cost < unlimited) last = frame;
  }
  for (int frame = count - 1, last = -1; frame >= 0; --frame) {
    if (last >= 0 && frames[frame].hand) offer(frame, best[last].moment, 0.8);
    if (best[frame].cost < unlimited) last = frame;
  }

  std::vector<Moment> moments(count);
  for (int frame = 0; frame < count; ++frame)
    moments[frame] = {best[frame].moment.hand, frames[frame].object.value_or(ObjectSighting{}).pose};
  fill_gaps(count, [&](int frame) { return best[frame].cost < unlimited; },
            [&](int frame, int from, int to, float share) {
              const HandPose& one = moments[from].hand;
              const HandPose& other = moments[to].hand;
              moments[frame].hand = {interpolate(one.palm, other.palm, share), one.angles + share * (other.angles - one.angles)};
            });
  fill_gaps(count, [&](int frame) { return frames[frame].object.has_value(); },
            [&](int frame, int from, int to, float share) {
              moments[frame].object = interpolate(moments[from].object, moments[to].object, share);
            });
  return moments;
}

float find_hand_scale(const Capture& capture, const HandShape& shape, const Object* object,
                      const std::vector<Moment>& moments) {
  std::vector<HandPoints> hands;
  std::vector<float> ratios;
  for (const Capture::Frame& frame : capture.frames) {
    const HandPoints& hand = hands.emplace_back(shape.posed(moments[hands.size()].hand).points);
    for (int point = 0; frame.hand && point < hand_point_count; ++point) {
      if (const float depth = frame.hand->depths[point]; depth > 0) ratios.push_back((depth + skin_depth) / hand[point].z());
    }
  }
  if (!ratios.empty()) return median(ratios);
  if (object == nullptr) return 1;

  const auto [first, last] = moving_span(Noise(capture), moments);
  const auto misfit = [&](float scale) {
    const auto capped = [](float gap) { return std::log1p(square(gap / 0.01F)); };
    float sum = square((scale - 1) / 0.15F);
    for (int frame = first; frame <= last; ++frame) {
      HandPoints hand = hands[frame];
      for (Vec3& point : hand) {
        point *= scale;
        sum += capped(std::min(0.F, distance(*object, moments[frame].object.to_local(point)).distance)) / 3;
      }
      for (int finger = 0; finger < 3; ++finger) sum += capped(tip_height(hand, finger, *object, moments[frame].object));
    }
    return sum;
  };
  const Eigen::ArrayXf scales = Eigen::ArrayXf::LinSpaced(141, 0.7F, 1.4F);
  return *std::ranges::min_element(scales, {}, misfit);
}

void mark_phases(const Noise& noise, const HandShape& shape, const Object& object, std::vector<Moment>& moments) {
  constexpr int unnoticed = 4;  // Frames that a motion may take to stand out from the noise.
  constexpr float near = 0.03F;  // m
  const auto [first, last] = moving_span(noise, moments);
  for (int frame = 0; Moment& moment : moments) {
    const HandPoints hand = shape.posed(moment.hand).points;
    const bool touching = std::ranges::any_of(std::array{0, 1, 2, 3, 4}, [&](int finger) {
      return tip_height(hand, finger, object, moment.object) < near;
    });
    if (frame < first - unnoticed || frame > last + unnoticed) {
      moment.phase = Phase::resting;
    } else if (touching) {
      moment.phase = Phase::held;
    }
    ++frame;
  }
}

}  // namespace deft::capture
