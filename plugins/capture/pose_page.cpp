#include "pose_page.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "chosen_frames.hpp"
#include "demo_builder.hpp"
#include "inputs.hpp"

namespace deft::capture {
namespace {

/// Without padding, which browsers do not need.
template <class Item>
std::string base64(const std::vector<Item>& items) {
  using boost::archive::iterators::base64_from_binary, boost::archive::iterators::transform_width;
  using Encoder = base64_from_binary<transform_width<const char*, 6, 8>>;
  const auto* bytes = reinterpret_cast<const char*>(items.data());
  return {Encoder(bytes), Encoder(bytes + items.size() * sizeof(Item))};
}

}  // namespace

Json write_pose_page(const Request& request) {
  const Path& out = request.settings.out;
  request.options.reject_unknown();
  check_output(out, {".html"}, [](std::string_view bytes) {
    return bytes.find(R"(<meta name="generator" content="deft">)") != std::string_view::npos;
  });
  ChosenFrames video(request);
  VideoFrame frame;
  if (!video.read(frame)) refuse_length(video.video_seconds());
  const DemoBuilder builder(request, Json::object());
  if (builder.model() == nullptr) throw InputError("give the object's --mesh");
  // A first pose has its points in the mesh's own frame and units.
  TriangleMesh mesh = surface_of(builder.model()->object);
  for (Vec3& vertex : mesh.vertices)
    vertex = (vertex + builder.model()->center) / builder.metres_per_mesh_unit();
  // Only numbers and base64, so nothing in it can end the script.
  const Json scene = {{"width", frame.image.width},
                      {"height", frame.image.height},
                      {"rgb", base64(frame.image.rgb)},
                      {"vertices", base64(mesh.vertices)},
                      {"triangles", base64(mesh.triangles)}};
  std::string page = read_file(own_plugin_directory() / "capture/pose_page.html");
  constexpr std::string_view place = "{{scene}}";
  write_file(out, page.replace(page.find(place), place.size(), scene.dump()));
  request.settings.progress.note("open " + out.string() + " in a browser");
  return {{"out", out.string()}, {"frame", frame.number}};
}

}  // namespace deft::capture
