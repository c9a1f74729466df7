#include "view.hpp"

namespace deft::depth {
namespace {

constexpr float least_depth = 0.05F;  // m
constexpr float most_depth = 10;
constexpr int side = DepthCamera::tile_size;

/// The tiles that a box in the camera's frame may cover.
Eigen::AlignedBox2i tiles_under(const DepthCamera& camera, const Eigen::AlignedBox3f& box) {
  if (box.max().z() < least_depth) return {};
  Eigen::AlignedBox2f pixels;
  for (const float depth : {std::max(box.min().z(), least_depth), box.max().z()}) {
    pixels.extend(camera.project({box.min().x(), box.min().y(), depth}));
    pixels.extend(camera.project({box.max().x(), box.max().y(), depth}));
  }
  pixels.clamp({Eigen::Vector2f::Zero(), Eigen::Vector2f(camera.width - 1, camera.height - 1)});
  if (pixels.isEmpty()) return {};
  return {pixels.min().cast<int>() / side, pixels.max().cast<int>() / side};
}

}  // namespace

void View::place(const DepthCamera& camera, const Pose& eye, const std::vector<Body>& bodies,
                 const State& state, const Wanted& wanted) {
  for (const int tile : used_) candidates_[tile].clear();
  camera_ = &camera;
  useful_.assign(static_cast<std::size_t>(camera.tile_columns()) * camera.tile_rows(), false);
  candidates_.resize(useful_.size());
  seen_.clear();
  unwanted_.clear();
  used_.clear();
  used_area_.setEmpty();
  const Pose to_camera = eye.inverse();
  for (int index = 0; const Body& body : bodies) {
    const auto [link, object] = body.part;
    const Pose pose =
        (link >= 0 ? state.links[link] : state.objects[object]).pose * body.shape.pose;
    seen_.emplace_back(body, to_camera * pose);
    if (wanted(body, pose)) {
      add_to_tiles(index++, true);
    } else {
      unwanted_.push_back(index++);
    }
  }
  for (const int body : unwanted_) add_to_tiles(body, false);
  for (const int tile : used_) std::ranges::sort(candidates_[tile], {}, &Candidate::nearest);
}

void View::add_to_tiles(int body, bool wanted) {
  const Eigen::AlignedBox3f bounds = seen_[body].bounds();
  Eigen::AlignedBox2i area = tiles_under(*camera_, bounds);
  if (!wanted) area.clamp(used_area_);
  constexpr float middle = (side - 1) / 2.F;
  const float spread = middle * camera_->focal.cwiseInverse().norm();
  for (int row = area.min().y(); row <= area.max().y(); ++row) {
    for (int column = area.min().x(); column <= area.max().x(); ++column) {
      const int tile = row * camera_->tile_columns() + column;
      if (!wanted && !useful_[tile]) continue;
      const Vec3 ray = camera_->ray((Eigen::Vector2f(column, row) * side).array() + middle);
      const float nearest =
          seen_[body].approach(ray, spread, std::max(bounds.min().z(), least_depth), most_depth);
      if (nearest >= most_depth) continue;
      candidates_[tile].push_back({nearest, body, wanted});
      if (useful_[tile]) continue;
      useful_[tile] = true;
      used_.push_back(tile);
      used_area_.extend(Eigen::Vector2i(column, row));
    }
  }
}

float View::depth(int tile, int column, int row) const {
  const Vec3 ray = camera_->ray({column, row});
  float first = most_depth;
  for (const auto& [nearest, body, wanted] : candidates_[tile]) {
    if (nearest >= first) break;
    if (wanted) first = seen_[body].hit(ray, nearest, first);
  }
  if (first == most_depth) return 0;
  for (const auto& [nearest, body, wanted] : candidates_[tile]) {
    if (nearest >= first) break;
    if (!wanted && seen_[body].hit(ray, nearest, first) < first) return 0;
  }
  return first;
}

}  // namespace deft::depth
