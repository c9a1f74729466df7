#include "support.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

TemporaryFolder::TemporaryFolder() {
  // The space and the accent put every test's paths through what users' paths have.
  std::string name = (std::filesystem::temp_directory_path() / "deft tést XXXXXX").string();
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Json Process::Result::json() const {
  INFO(err);
  REQUIRE(status == 0);
  return Json::parse(out);
}

Process::Process(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& argument) { return argument.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder_ / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (folder_ / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  INFO(arguments[0]);
  REQUIRE(error == 0);
}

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
