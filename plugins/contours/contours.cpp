// Follows a known mesh through a video. Along short lines across its predicted edges, colour
// statistics find the silhouette and gradients sharpen it; the pose is then fitted to those places,
// and to the depth image if there is one. The lines are after Stoiber et al. 2020.
#include <Eigen/Cholesky>

#include "outline.hpp"
#include "picture.hpp"

namespace deft::contours {
namespace {

constexpr int half_line = 8;  // Samples either side of an edge.
constexpr float least_confidence = 0.3F;
constexpr float depth_noise = 0.004F;  // m
/// How far a frame's pose is expected to be from the prediction. Neighbouring lines err together,
/// so these are tighter than the motion alone would suggest.
constexpr float expected_turn = 0.03F;   // rad
constexpr float expected_shift = 0.01F;  // m

using Twist = Eigen::Matrix<float, 6, 1>;  ///< A shift, then a turn about the mesh's origin.

struct Match {
  Outline::Edge edge;
  Pixel found;
  float deviation = 1;  ///< Pixels.
  /// A hand may be behind the object or before it, so the object reaches at least this far.
  bool beside_hand = false;
};

/// How far along the normal the colour changes most, within a few pixels; empty if it is flat.
/// `shade_discount` is taken off changes of brightness alone, which a shadow's edge has.
std::optional<float> steepest(const Picture& picture, const Pixel& center, const Pixel& normal,
                              float shade_discount) {
  constexpr int reach = 3;
  constexpr float least_step = 8;
  Eigen::Array<float, 2 * reach + 1, 1> steps;
  for (int at = -reach; at <= reach; ++at) {
    const Pixel pixel = center + static_cast<float>(at) * normal;
    const Vec3 one = picture.color(pixel + 0.75F * normal);
    const Vec3 other = picture.color(pixel - 0.75F * normal);
    const Vec3 hue = (one + other).normalized();
    steps[at + reach] = (one - other - shade_discount * hue.dot(one - other) * hue).norm();
  }
  Eigen::Index peak = 0;
  if (steps.maxCoeff(&peak) < least_step || peak == 0 || peak == steps.size() - 1)
    return std::nullopt;
  const float bend = 2 * steps[peak] - steps[peak - 1] - steps[peak + 1];
  return static_cast<float>(peak - reach) +
         (steps[peak + 1] - steps[peak - 1]) / (2 * bend + 1e-6F);
}

class Contours : public ObjectTracker {
 public:
  explicit Contours(const Context& context)
      : mesh_(context.mesh),
        bounds_(context.mesh.bounds()),
        camera_(context.camera),
        pose_(context.first_pose) {}

  ObjectSighting track(const VideoFrame& frame, const std::vector<HandSighting>& hands) override {
    const Picture picture(frame, hands);
    // The first pose is rough, and so are the colours that it gives; each improves the other.
    for (int round = 0; round < 4 && !seconds_; ++round) {
      learn_colors(picture, outline(), 1);
      align(picture, 10);
    }
    const auto elapsed =
        static_cast<float>(frame.seconds - seconds_.value_or(frame.seconds - 1 / demo_rate));
    seconds_ = frame.seconds;
    const Pose before = pose_;
    move(elapsed * velocity_);
    const float confidence = align(picture, std::max(1.F, elapsed * demo_rate));
    if (confidence < least_confidence) {
      pose_ = before;
      velocity_.setZero();
      return {pose_, 0};
    }
    velocity_ =
        Twist(0.8F, 0.8F, 0.8F, 0.7F, 0.7F, 0.7F).cwiseProduct(offset_from(before)) / elapsed;
    learn_colors(picture, outline(), 0.2F * confidence);
    return {pose_, confidence};
  }

 private:
  [[nodiscard]] Outline outline() const { return {mesh_, bounds_, camera_, pose_}; }

  void move(const Twist& twist) {
    pose_ = {pose_.position + twist.head<3>(),
             (rotation(Vec3(twist.tail<3>())) * pose_.orientation).normalized()};
  }
  [[nodiscard]] Twist offset_from(const Pose& other) const {
    Twist twist;
    twist << pose_.position - other.position,
        rotation_vector(pose_.orientation * other.orientation.conjugate());
    return twist;
  }

  void learn_colors(const Picture& picture, const Outline& seen, float share) {
    std::vector<Vec3> inside;
    std::vector<Vec3> outside;
    for (const Outline::Patch& patch : seen.patches) {
      if (const Pixel pixel = camera_.project(pose_ * patch.point); picture.shows(pixel))
        inside.push_back(picture.color(pixel));
    }
    for (const auto& [point, normal, outer] : seen.edges) {
      for (int step = 1; step <= 6 && outer; ++step) {
        const Pixel pixel = camera_.project(pose_ * point) +
                            (1 + static_cast<float>(step) * seen.size / 25) * normal;
        if (picture.contains(pixel)) outside.push_back(picture.color(pixel));
      }
    }
    colors_.learn(inside, outside, share);
  }

  /// Where along an outer edge's line the object's colours give way to others.
  [[nodiscard]] std::optional<Match> divide(const Picture& picture, const Outline::Edge& edge,
                                            float step) const {
    constexpr int samples = 2 * half_line;
    const Pixel start =
        camera_.project(pose_ * edge.point) - (half_line - 0.5F) * step * edge.normal;
    Eigen::Array<float, samples, 1> evidence;
    for (int at = 0; at < samples; ++at) {
      const Pixel pixel = start + static_cast<float>(at) * step * edge.normal;
      evidence[at] = picture.contains(pixel) ? colors_.evidence(picture.color(pixel)) : 0;
    }
    // Each place between samples is judged by the three on either side.
    constexpr int window = 3;
    Eigen::Array<float, samples - 2 * window + 1, 1> fits;
    for (int at = 0; at < fits.size(); ++at) {
      fits[at] = std::min(evidence.segment<window>(at).sum(), window / 2.F + 0.5F) -
                 std::max(evidence.segment<window>(at + window).sum(), -window / 2.F - 0.5F) +
                 evidence[at + window - 1] - evidence[at + window];
    }
    constexpr float least_fit = 3;
    if (fits.maxCoeff() < least_fit) return std::nullopt;
    const auto places = decltype(fits)::LinSpaced(window - 0.5F, samples - window - 0.5F).eval();
    auto chances = (2 * fits - (places - (half_line - 0.5F)).square() / 30).exp().eval();
    chances /= chances.sum();
    const float mean = (chances * places).sum();
    return Match{edge, start + mean * step * edge.normal,
                 step * std::sqrt(0.5F + (chances * (places - mean).square()).sum())};
  }

  /// `sharp` lines end at the steepest change of colour, and include the inner edges.
  [[nodiscard]] std::vector<Match> match(const Picture& picture, const Outline& seen, float step,
                                         bool sharp) const {
    std::vector<Match> matches;
    for (const Outline::Edge& edge : seen.edges) {
      const Pixel expected = camera_.project(pose_ * edge.point);
      const auto on_object = [&](float aside) {
        return colors_.evidence(picture.color(expected + aside * edge.normal)) > 0.5F;
      };
      if (!picture.contains(expected)) continue;
      if (!edge.outer && !(sharp && (picture.shows(expected) || (on_object(3) && on_object(-3)))))
        continue;
      std::optional<Match> found =
          edge.outer ? divide(picture, edge, step) : Match{edge, expected, 1.5F};
      if (!found) continue;
      const std::optional<float> offset =
          sharp ? steepest(picture, found->found, edge.normal, edge.outer ? 0.7F : 0)
                : std::nullopt;
      if (offset) found->found += *offset * edge.normal;
      found->beside_hand = edge.outer && !picture.shows(found->found + 2 * edge.normal);
      if (offset || edge.outer) matches.push_back(*found);
    }
    return matches;
  }

  [[nodiscard]] float miss(const Match& match) const {
    return match.edge.normal.dot(camera_.project(pose_ * match.edge.point) - match.found);
  }

  /// One step of reweighted Gauss-Newton.
  void fit(const Picture& picture, const Outline& seen, const std::vector<Match>& matches,
           const Pose& predicted, float slack, float tolerance) {
    Twist stiffness;
    stiffness << Vec3::Constant(1 / square(slack * expected_shift)),
        Vec3::Constant(1 / square(slack * expected_turn));
    Eigen::Matrix<float, 6, 6> curvature = stiffness.asDiagonal();
    Twist slope = stiffness.cwiseProduct(offset_from(predicted));
    const auto add = [&](const Vec3& point, const Vec3& gradient, float error, float deviation,
                         float reach) {
      const float weight = 1 / square(deviation) / square(1 + square(error / reach));
      Twist row;
      row << gradient, (point - pose_.position).cross(gradient);
      curvature += weight * row * row.transpose();
      slope += weight * error * row;
    };
    for (const Match& match : matches) {
      const Vec3 point = pose_ * match.edge.point;
      const float error = miss(match);
      const bool maybe_hidden = match.beside_hand && error > 0;
      add(point, camera_.slope(point).transpose() * match.edge.normal, error,
          match.deviation * (match.beside_hand ? 1.5F : 1),
          maybe_hidden ? 1 : tolerance * match.deviation);
    }
    for (const Outline::Patch& patch : seen.patches) {
      const Vec3 point = pose_ * patch.point;
      const float depth = picture.depth(camera_.project(point));
      const Vec3 normal = pose_.orientation * patch.normal;
      if (depth > 0)
        add(point, normal, normal.dot(point) * (1 - depth / point.z()), depth_noise,
            tolerance * depth_noise);
    }
    move(-curvature.ldlt().solve(slope));
  }

  /// Coarse to fine. Returns the share of the silhouette that is confirmed, with an allowance for
  /// what hands hide.
  float align(const Picture& picture, float slack) {
    const Pose predicted = pose_;
    float confidence = 0;
    for (const float coarseness : {0.05F, 0.025F, 0.012F, 0.F, 0.F}) {
      const Outline seen = outline();
      const bool sharp = coarseness == 0;
      const float step = std::max(1.F, std::max(coarseness, 0.006F) * seen.size);
      const std::vector<Match> matches = match(picture, seen, step, sharp);
      // Long lines are imprecise, and must not be held back as if they said little.
      for (const float tolerance : {8.F, 4.F, 2.5F})
        fit(picture, seen, matches, predicted, slack * std::sqrt(step), tolerance);

      float outer = 0;
      float shown = 0;
      for (const Outline::Edge& edge : seen.edges) {
        outer += edge.outer ? 1 : 0;
        shown += edge.outer && picture.shows(camera_.project(pose_ * edge.point)) ? 1 : 0;
      }
      const auto confirmed = std::ranges::count_if(matches, [&](const Match& match) {
        return match.edge.outer && std::abs(miss(match)) < 2 * step;
      });
      confidence =
          std::min(1.F, static_cast<float>(confirmed) / std::max({shown, 0.3F * outer, 20.F}));
    }
    return confidence;
  }

  MeshRays mesh_;
  Eigen::AlignedBox3f bounds_;
  Pinhole camera_;
  ColorModel colors_;
  Pose pose_;
  Twist velocity_ = Twist::Zero();  // Damped.
  std::optional<double> seconds_;
};

}  // namespace
}  // namespace deft::contours

DEFT_OBJECT_TRACKER(contours, deft::contours::Contours);
