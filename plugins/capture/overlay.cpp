#include "overlay.hpp"

#include "chosen_frames.hpp"

namespace deft::capture {
namespace {

constexpr int widest = 800;  // Pixels.
constexpr std::size_t most_dots = 500;

using Color = std::array<std::uint8_t, 3>;
constexpr Color seen_color{40, 230, 90};
constexpr Color bridged_color{255, 190, 30};
constexpr Color object_color{60, 190, 255};

/// A smaller copy of a frame, to draw on in the camera's frame.
class Canvas {
 public:
  Canvas(const Image& frame, const Pinhole& camera)
      : camera_(camera), stride_((std::max(frame.width, frame.height) + widest - 1) / widest) {
    // Video encoders need even sizes.
    image = {frame.width / stride_ / 2 * 2, frame.height / stride_ / 2 * 2, {}};
    image.rgb.resize(3UL * image.width * image.height);
    for (int row = 0; row < image.height; ++row) {
      for (int column = 0; column < image.width; ++column)
        std::copy_n(&frame.rgb[3L * stride_ * (row * frame.width + column)], 3,
                    &image.rgb[3L * (row * image.width + column)]);
    }
  }

  void draw_line(const Vec3& from, const Vec3& to, const Color& color) {
    if (from.z() > 0 && to.z() > 0)
      stroke(camera_.project(from) / stride_, camera_.project(to) / stride_, color);
  }

  void stroke(const Pixel& from, const Pixel& to, const Color& color) {
    const int steps = 1 + static_cast<int>(std::min((to - from).norm(), 2.F * widest));
    const Eigen::AlignedBox2f inside(Pixel::Zero(), Pixel(image.width - 2, image.height - 2));
    for (int step = 0; step <= steps; ++step) {
      const Pixel at = from + (to - from) * step / steps;
      for (int corner = 0; corner < 4 && inside.contains(at); ++corner) {
        const int pixel = (static_cast<int>(at.y()) + corner / 2) * image.width +
                          static_cast<int>(at.x()) + corner % 2;
        std::ranges::copy(color, &image.rgb[3L * pixel]);
      }
    }
  }

  Image image;

 private:
  const Pinhole& camera_;
  int stride_;
};

/// A plain mesh's edges, or dots for some of a fine one's vertices.
std::vector<std::array<Vec3, 2>> marks_of(const TriangleMesh& mesh) {
  std::vector<std::array<Vec3, 2>> marks;
  const bool plain = mesh.triangles.size() <= 100;
  for (std::size_t index = 0; index < mesh.triangles.size();
       index += 1 + mesh.triangles.size() / most_dots) {
    const auto& corners = mesh.triangles[index];
    for (int k = 0; k < (plain ? 3 : 1); ++k)
      marks.push_back({mesh.vertices[corners[k]], mesh.vertices[corners[plain ? (k + 1) % 3 : k]]});
  }
  return marks;
}

std::string caption_of(const Footage::Frame& raw, const Motion::Frame* fitted, bool has_object) {
  if (fitted != nullptr && fitted->basis != Motion::Basis::lost)
    return fitted->basis == Motion::Basis::bridged ? "Bridged" : "";
  if (has_object && !raw.object) return "Object lost";
  return fitted != nullptr ? "Hand lost" : "Left out";
}

}  // namespace

void write_overlay(const Request& request, const Footage& footage,
                   const std::vector<const Motion::Frame*>& fitted, const Object* object,
                   const Path& file) {
  const auto marks = marks_of(object != nullptr ? surface_of(*object) : TriangleMesh{});
  const double seconds = Span{0, footage.size() - 1}.seconds(footage);
  VideoWriter::Context format{
      file, 0, 0, seconds > 0 ? (footage.size() - 1) / seconds : demo_rate, {}};
  for (int index = 0; index < footage.size(); ++index)
    format.captions.push_back(caption_of(footage.frames[index], fitted[index], object != nullptr));
  ChosenFrames video(request);
  std::shared_ptr<VideoWriter> writer;
  VideoFrame raw;
  for (int index = 0; index < footage.size() && video.read(raw); ++index) {
    Canvas canvas(raw.image, footage.camera);
    const Motion::Frame* frame = fitted[index];
    const bool is_fitted = frame != nullptr && frame->basis != Motion::Basis::lost;
    const std::optional<ObjectSighting> seen =
        is_fitted ? ObjectSighting{frame->object, frame->confidence} : footage.frames[index].object;
    const Color& color = !is_fitted                            ? object_color
                         : frame->basis == Motion::Basis::seen ? seen_color
                                                               : bridged_color;
    if (seen) {
      for (const auto& [from, to] : marks)
        canvas.draw_line(seen->pose * from, seen->pose * to, object_color);
      const Pixel corner(0, canvas.image.height - 3);
      canvas.stroke(corner,
                    corner + Pixel(seen->confidence * static_cast<float>(canvas.image.width), 0),
                    color);
    }
    for (int point = 1; is_fitted && point < hand_point_count; ++point)
      canvas.draw_line(frame->hand[parent_point(point)], frame->hand[point], color);
    format.width = canvas.image.width;
    format.height = canvas.image.height;
    if (!writer) writer = request.catalog.make<VideoWriter>("ffmpeg", format);
    writer->write(canvas.image);
    request.settings.progress.update("drawing the overlay", video.share_read());
  }
  if (writer) writer->finish();
}

}  // namespace deft::capture
