#include "support.hpp"

#include <sys/wait.h>

#include <child.hpp>
#include <csignal>
#include <deft/services/assets.hpp>
#include <thread>

namespace deft::test {

const Catalog& catalog() {
  static const Catalog instance({DEFT_TEST_PLUGINS "/good"});
  return instance;
}

void wait_until(const std::function<bool()>& done) {
  for (const Stopwatch clock; !done(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (clock.seconds() > 120) FAIL("waited in vain");
  }
}

Path data(const std::string& relative) {
  const char* root = std::getenv("DEFT_TEST_DATA");
  if (root == nullptr || *root == '\0')
    SKIP("DEFT_TEST_DATA is not set, and this test needs its " << relative);
  return Path(root) / relative;
}

TriangleMesh box_mesh(const Vec3& size, const Pose& pose) {
  TriangleMesh mesh{Shape::box(size, pose).corners(), {}};
  for (const auto& [a, b, c, d] : std::vector<std::array<int, 4>>{
           {0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}) {
    mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
  }
  return mesh;
}

Object as_solid(const Object& box) {
  Object object = box;
  object.shapes.clear();
  object.solid = catalog()
                     .make<MeshLoader>("assimp")
                     ->make_object({box_mesh(2 * box.shapes[0].half_extents)}, 1, /*convex=*/true)
                     .solid;
  return object;
}

Json Process::Result::json() const {
  INFO(err);
  REQUIRE(status == 0);
  return Json::parse(out);
}

Process::Process(const std::vector<std::string>& arguments)
    : id_(start_child(arguments, {.output = folder_ / "out", .errors = folder_ / "err"})) {}

void Process::signal(int number) const { kill(id_, number); }

Process::Result Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(folder_ / "out"), read_file(folder_ / "err")};
}

std::vector<std::string> deft_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"env", "DEFT_PLUGIN_PATH=" DEFT_TEST_PLUGINS "/good", DEFT_PROGRAM});
  return arguments;
}

Process::Result run_deft(const std::vector<std::string>& arguments) {
  return Process(deft_command(arguments)).wait();
}

}  // namespace deft::test
