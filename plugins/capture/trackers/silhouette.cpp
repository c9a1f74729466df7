#include "silhouette.hpp"

#include <deft/random.hpp>
#include <ranges>

namespace deft::trackers {
namespace {

constexpr int half_line = 8;  // Samples either side of an edge.
constexpr float least_confidence = 0.3F;
/// How far a frame's pose is expected to be from the prediction. Neighbouring lines err together,
/// so these are tighter than the motion alone would suggest.
constexpr float expected_turn = 0.03F;   // rad
constexpr float expected_shift = 0.01F;  // m
constexpr float rough_slack = 10;
constexpr float rough_margin = 0.2F;

/// The pixels that are `margin` inside the silhouette, or of a thin one, its inner half. Colours
/// from nearer to the edge could be a shadow's, which would then draw the edge outwards for good.
std::vector<Pixel> core_of(const Outline& seen, const Pinhole& camera, const Pose& pose,
                           float margin) {
  Eigen::Matrix2Xf rim(2, seen.edges.size());
  long count = 0;
  for (const Outline::Edge& edge : seen.edges) {
    if (edge.outer) rim.col(count++) = camera.project(pose * edge.point);
  }
  if (count == 0) return {};
  const Eigen::ArrayXf xs = rim.row(0).head(count);
  const Eigen::ArrayXf ys = rim.row(1).head(count);
  std::vector<std::pair<float, Pixel>> insets;
  for (const SurfacePoint& patch : seen.patches) {
    const Pixel pixel = camera.project(pose * patch.point);
    insets.emplace_back(((xs - pixel.x()).square() + (ys - pixel.y()).square()).minCoeff(), pixel);
  }
  const auto middle = insets.begin() + std::ssize(insets) / 2;
  std::ranges::nth_element(insets, middle, {}, &std::pair<float, Pixel>::first);
  const float least = std::min(square(margin), middle->first);
  std::vector<Pixel> core;
  for (const auto& [inset, pixel] : insets) {
    if (inset >= least) core.push_back(pixel);
  }
  return core;
}

std::vector<Vec3> some_hues(const std::vector<Vec3>& colors) {
  constexpr std::size_t most = 24;
  std::vector<Vec3> hues;
  for (const Vec3& color : colors | std::views::stride(1 + colors.size() / most))
    hues.push_back(color.normalized());
  return hues;
}

}  // namespace

Pose Silhouette::start(const Picture& picture, Pose pose) {
  // The pose is rough, and so are the colours that it gives; each improves the other.
  for (int round = 0; round < 4; ++round) {
    learn_colors(picture, pose, 1, rough_margin / static_cast<float>(1 + round));
    pose = align(picture, pose, rough_slack).pose;
  }
  return pose;
}

void Silhouette::learn_colors(const Picture& picture, const Pose& pose, float share, float margin) {
  const Outline seen(model_, picture.camera(), pose);
  std::vector<Vec3> inside;
  std::vector<Vec3> outside;
  for (const Pixel& pixel : core_of(seen, picture.camera(), pose, margin * seen.size)) {
    if (picture.shows(pixel)) inside.push_back(picture.color(pixel));
  }
  // A narrow side lies wholly outside the core. It has the core's hue, which a shadow has not.
  const std::vector<Vec3> hues = some_hues(inside);
  for (const SurfacePoint& patch : seen.patches) {
    constexpr float same_hue = 0.1F;  // rad
    const Pixel pixel = picture.camera().project(pose * patch.point);
    if (!picture.shows(pixel)) continue;
    const Vec3 color = picture.color(pixel);
    const auto is_like = [own = color.normalized()](const Vec3& hue) {
      return (hue - own).norm() < same_hue;
    };
    if (std::ranges::any_of(hues, is_like)) inside.push_back(color);
  }
  for (const auto& [point, normal, outer] : seen.edges) {
    for (int step = 1; step <= 6 && outer; ++step) {
      const Pixel pixel = picture.camera().project(pose * point) +
                          (1 + static_cast<float>(step) * seen.size / 25) * normal;
      if (picture.contains(pixel)) outside.push_back(picture.color(pixel));
    }
  }
  colors_.learn(inside, outside, share);
}

/// Where along an outer edge's line the object's colours give way to others.
std::optional<EdgeMatch> Silhouette::divide(const Picture& picture, const Outline::Edge& edge,
                                            const Pixel& expected, float step) const {
  constexpr int samples = 2 * half_line;
  const Pixel start = expected - (half_line - 0.5F) * step * edge.normal;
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
  return EdgeMatch{edge, start + mean * step * edge.normal,
                   step * std::sqrt(0.5F + (chances * (places - mean).square()).sum())};
}

/// `sharp` lines end at the steepest change of colour, and include the inner edges.
std::vector<EdgeMatch> Silhouette::match(const Picture& picture, const Outline& seen,
                                         const Pose& pose, float step, bool sharp) const {
  std::vector<EdgeMatch> matches;
  for (const Outline::Edge& edge : seen.edges) {
    const Pixel expected = picture.camera().project(pose * edge.point);
    const auto on_object = [&](float aside) {
      return colors_.evidence(picture.color(expected + aside * edge.normal)) > 0.5F;
    };
    if (!picture.contains(expected)) continue;
    if (!edge.outer && !(sharp && (picture.shows(expected) || (on_object(3) && on_object(-3)))))
      continue;
    std::optional<EdgeMatch> found =
        edge.outer ? divide(picture, edge, expected, step) : EdgeMatch{edge, expected, 1.5F};
    if (!found) continue;
    const std::optional<float> offset =
        sharp ? steepest(picture, found->found, edge.normal, edge.outer ? 0.7F : 0) : std::nullopt;
    if (offset) found->found += *offset * edge.normal;
    found->beside_hand = edge.outer && !picture.shows(found->found + 2 * edge.normal);
    if (offset || edge.outer) matches.push_back(*found);
  }
  return matches;
}

ObjectSighting Silhouette::align(const Picture& picture, const Pose& predicted, float slack,
                                 const std::vector<PointMatch>& points) const {
  const Pinhole& camera = picture.camera();
  Pose pose = predicted;
  float confidence = 0;
  for (const float coarseness : {0.05F, 0.025F, 0.012F, 0.F, 0.F}) {
    const Outline seen(model_, camera, pose);
    const float step = std::max(1.F, std::max(coarseness, 0.006F) * seen.size);
    const Evidence evidence{match(picture, seen, pose, step, coarseness == 0),
                            match_depths(picture, seen, pose), points};
    // Long lines are imprecise, and must not be held back as if they said little.
    const float spread = slack * std::sqrt(step);
    pose = fit_pose(evidence, camera, pose,
                    {predicted, spread * expected_shift, spread * expected_turn}, {8, 4, 2.5F});

    float outer = 0;
    float shown = 0;
    for (const Outline::Edge& edge : seen.edges) {
      outer += edge.outer ? 1 : 0;
      shown += edge.outer && picture.shows(camera.project(pose * edge.point)) ? 1 : 0;
    }
    const auto confirmed = std::ranges::count_if(evidence.edges, [&](const EdgeMatch& match) {
      return match.edge.outer && std::abs(match.miss(camera, pose)) < 2 * step;
    });
    confidence =
        std::min(1.F, static_cast<float>(confirmed) / std::max({shown, 0.3F * outer, 20.F}));
  }
  return {pose, confidence < least_confidence ? 0 : confidence};
}

/// Of the samples with the object's colours, those within `size` of where they are densest.
std::vector<Pixel> Silhouette::largest_blob(const Picture& picture, float size,
                                            float spacing) const {
  std::vector<Pixel> samples;
  for (Pixel row = Pixel::Zero(); picture.contains(row); row.y() += spacing) {
    for (Pixel pixel = row; picture.contains(pixel); pixel.x() += spacing) {
      if (colors_.evidence(picture.color(pixel)) > 0.5F) samples.push_back(pixel);
    }
  }
  constexpr std::size_t most_centers = 200;
  std::vector<Pixel> best;
  for (std::size_t at = 0; at < samples.size(); at += 1 + samples.size() / most_centers) {
    std::vector<Pixel> near;
    std::ranges::copy_if(samples, std::back_inserter(near),
                         [&](const Pixel& pixel) { return (pixel - samples[at]).norm() < size; });
    if (near.size() > best.size()) best = near;
  }
  return best;
}

ObjectSighting Silhouette::search(const Picture& picture, const Pose& last) const {
  constexpr int orientations = 12;
  constexpr float samples_across = 16;
  constexpr float least_confirmed = 0.8F;  // Far more than following needs, as much is tried.
  constexpr float cost_per_turn = 0.1F;    // Confidence for each radian.
  const Pinhole& camera = picture.camera();
  const float last_size = Outline(model_, camera, last).size;
  const float spacing = std::max(2.F, last_size / samples_across);
  const std::vector<Pixel> blob = largest_blob(picture, 1.5F * last_size, spacing);
  const float size = spacing * std::sqrt(static_cast<float>(blob.size()));
  if (!(size > 0.4F * last_size)) return {last, 0};
  Pixel center = Pixel::Zero();
  for (const Pixel& pixel : blob) center += pixel / static_cast<float>(blob.size());

  ObjectSighting best{last, 0};
  const auto quality = [&](const ObjectSighting& seen) {
    return seen.confidence -
           cost_per_turn * seen.pose.orientation.angularDistance(last.orientation);
  };
  Random random(picture.frame().number);
  for (int attempt = 0; attempt < orientations; ++attempt) {
    Pose pose{last.position.z() * camera.ray(center),
              attempt == 0 ? last.orientation
                           : rotation(random.normal3(0.07F * static_cast<float>(attempt))) *
                                 last.orientation};
    pose.position *= Outline(model_, camera, pose).size / size;
    const ObjectSighting seen = align(picture, align(picture, pose, rough_slack).pose, 1);
    if (seen.confidence > least_confirmed && quality(seen) > quality(best)) best = seen;
  }
  return best;
}

}  // namespace deft::trackers
