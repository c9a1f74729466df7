#include <fmt/format.h>
#include <unistd.h>

#include <deft/services/entry.hpp>

#include "support/filming.hpp"

namespace deft::test {
namespace {

/// Does what a user would: turns the mesh, clicks pairs, undoes a slip and saves. The saved file
/// then replaces the page.
constexpr const char* user = R"(<script>
const at = (canvas, [x, y]) => {
  const box = canvas.getBoundingClientRect();
  return {clientX: box.left + x * box.width / canvas.width, clientY: box.top + y * box.height / canvas.height, bubbles: true};
};
const send = (canvas, type, place, buttons = 0) => canvas.dispatchEvent(new PointerEvent(type, {...at(canvas, place), buttons}));
const click = (canvas, place) => { send(canvas, "pointerdown", place, 1); send(canvas, "click", place); };
for (const pair of PAIRS) {
  for (let turn = 0; turn < 60 && !isShown(project(pair.mesh)); ++turn) {
    send(mesh, "pointerdown", [280, 280], 1);
    send(mesh, "pointermove", [330, 300], 1);
    send(mesh, "click", [330, 300]);
  }
  click(frame, [5, 5]);
  document.getElementById("undo").click();
  click(frame, pair.pixel.map((value) => (value + 0.5) * frame.width / scene.width));
  click(mesh, plus(project(pair.mesh), [3, -2, 0]));
}
document.addEventListener("click", (event) => {
  if (event.target.download !== "first_pose.json") return;
  event.preventDefault();
  document.documentElement.textContent = "SAVED" + decodeURIComponent(event.target.href.split(",")[1]) + "END";
});
document.getElementById("save").click();
</script>)";

}  // namespace

TEST_CASE("points clicked on the page, in a browser, give the first pose") {
  if (Process({"sh", "-c", "command -v chromium"}).wait().status != 0)
    SKIP("there is no chromium on PATH");
  const TemporaryFolder folder;
  const Filming filming = film_cube(folder.path());
  const Vec3 half = Entry(filming.keys, "")["box"].vector() / 2;
  // In millimetres, with its origin at a corner.
  const TriangleMesh mesh = box_mesh(2000 * half, {1000 * half});
  std::string text;
  for (const Vec3& vertex : mesh.vertices)
    text += fmt::format("v {} {} {}\n", vertex.x(), vertex.y(), vertex.z());
  for (const auto& [a, b, c] : mesh.triangles)
    text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  write_file(folder / "cube.obj", text);
  REQUIRE(run_deft({"pose", folder / "video.mp4", "--mesh", folder / "cube.obj", "--set",
                    "mesh_units=mm", "--out", folder / "page.html"})
              .status == 0);

  const Pose truth = filming.eye.inverse() * filming.frames[0].object * Pose{-half};
  Json pairs;
  for (const Vec3& corner :
       {Vec3(2, 2, 2), Vec3(0, 2, 2), Vec3(2, 0, 2), Vec3(0, 0, 2), Vec3(2, 0, 0)}) {
    const Vec3 point = corner.cwiseProduct(half);
    pairs.push_back({{"mesh", list_of(1000 * point)},
                     {"pixel", list_of(filming.camera.project(truth * point))}});
  }
  write_file(folder / "used.html",
             fmt::format("{}<script>const PAIRS = {};</script>{}", read_file(folder / "page.html"),
                         pairs.dump(), user));
  std::vector<std::string> browser{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--window-size=1600,1000",
                                   "--user-data-dir=" + (folder / "profile").string(),
                                   "--dump-dom",
                                   "file://" + (folder / "used.html").string()};
  if (geteuid() == 0) browser.emplace_back("--no-sandbox");  // It does not start as root otherwise.
  const std::string page = Process(browser).wait().out;
  REQUIRE(!page.contains("<script"));
  const std::size_t start = page.find("SAVED") + 5;
  write_file(folder / "first_pose.json", page.substr(start, page.find("END") - start));
  const Json saved = read_json(folder / "first_pose.json").at("points");
  REQUIRE(saved.size() == pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    CHECK((Entry(saved[index], "")["mesh"].vector() - Entry(pairs[index], "")["mesh"].vector())
              .norm() < 0.01F);
    for (const int axis : {0, 1})
      CHECK(saved[index].at("pixel").at(axis).get<double>() ==
            near(pairs[index]["pixel"][axis], 1));
  }

  std::vector<std::string> arguments = filming.arguments(folder.path());
  set_argument(arguments, "--set", "mesh_units=mm");
  arguments.insert(arguments.end(), {"--mesh", folder / "cube.obj"});
  REQUIRE(run_deft(arguments).status == 0);
  const Pose found = read_track(folder / "demo/object_track.csv").at(0).pose;
  CHECK((found.position - truth.position).norm() < 0.01F);
  CHECK(found.orientation.angularDistance(truth.orientation) < radians(5));
}

}  // namespace deft::test
