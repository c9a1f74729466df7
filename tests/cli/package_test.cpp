// deft as others get it: installed or unpacked, moved, and built upon from another folder.
#include "support/support.hpp"

namespace deft::test {
namespace {

std::string succeed(const std::vector<std::string>& arguments) {
  const Process::Result result = Process(arguments).wait();
  CAPTURE(arguments, result.out, result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

void trains_and_evaluates(const Path& prefix, const Path& run) {
  const std::string deft = prefix / "bin/deft";
  CHECK_THAT(succeed({"ldd", deft}),
             ContainsSubstring((prefix / "bin/../lib/libdeft.so").string()));
  CHECK_THAT(succeed({"ldd", prefix / "lib/deft/ppo.so"}), !ContainsSubstring(DEFT_BUILD "/"));
  CHECK(Json::parse(succeed(
            {deft, "eval", "die_reorientation", "--episodes", "1", "--json"}))["score"] > 0);
  succeed({deft, "train", "pick_up", "--demo", "cube_lift", "--steps", "1", "--out", run, "--set",
           "run.closing_episodes=1", "--set", "run.selection_episodes=1"});
}

}  // namespace

TEST_CASE("an installed deft works after a move, and a new task builds on it, passes and learns") {
  if (sanitized) SKIP("a user's build would need the sanitizers' flags");
  const TemporaryFolder folder;
  succeed({DEFT_CMAKE, "--install", DEFT_BUILD, "--prefix", folder / "first"});
  std::filesystem::rename(folder / "first", folder / "moved");
  trains_and_evaluates(folder / "moved", folder / "run");

  const std::string deft = folder / "moved/bin/deft";
  const Path project = folder / "project";
  succeed({deft, "new", "task", "reach_out", "--out", project});
  CHECK(Process({deft, "new", "task", "reach_out", "--out", project}).wait().status == 2);
  CHECK(std::ranges::count(read_file(project / "reach_out.cpp"), '\n') < 55);
  succeed({"env", "-u", "CMAKE_PREFIX_PATH", DEFT_CMAKE, "-S", project, "-B", project / "build",
           "-G", "Ninja", std::string("-DCMAKE_CXX_COMPILER=") + DEFT_COMPILER});
  succeed({DEFT_CMAKE, "--build", project / "build"});
  const std::string headers = succeed({"ninja", "-C", project / "build", "-t", "deps"});
  CHECK(headers.contains("moved/include/deft/env.hpp"));
  for (const char* foreign : {"/torch/", "/ATen/", "/bullet/", DEFT_SOURCE "/core"})
    CHECK(!headers.contains(foreign));
  succeed({project / "build/reach_out_test"});

  const auto miss_after = [&](const std::string& steps) {
    return -Json::parse(
                succeed({deft, "train", "reach_out", "--steps", steps, "--out", folder / steps,
                         "--plugin-path", project / "build/plugins", "--json"}))["eval"]["score"]
                .get<double>();
  };
  CHECK(miss_after("400000") < miss_after("1") / 2);
}

TEST_CASE("a new task from demos builds on an installed deft, passes, trains and distills") {
  if (sanitized) SKIP("a user's build would need the sanitizers' flags");
  const TemporaryFolder folder;
  succeed({DEFT_CMAKE, "--install", DEFT_BUILD, "--prefix", folder / "deft"});
  const std::string deft = folder / "deft/bin/deft";
  const Path project = folder / "project";
  succeed({deft, "new", "task", "set_down", "--follow", "--out", project});
  CHECK(std::ranges::count(read_file(project / "set_down.cpp"), '\n') < 55);
  succeed({"env", "-u", "CMAKE_PREFIX_PATH", DEFT_CMAKE, "-S", project, "-B", project / "build",
           "-G", "Ninja", std::string("-DCMAKE_CXX_COMPILER=") + DEFT_COMPILER});
  succeed({DEFT_CMAKE, "--build", project / "build"});
  succeed({project / "build/set_down_test"});
  const auto learn = [&](const std::string& command, const std::string& from, const char* steps) {
    return Json::parse(succeed({deft, command, from, "--steps", steps, "--out", folder / command,
                                "--plugin-path", project / "build/plugins", "--json", "--set",
                                "run.closing_episodes=32", "--set", "run.selection_episodes=1"}))
        .at("eval");
  };
  const Json teacher = learn("train", "set_down", "400000");
  CHECK(teacher.at("success_rate").get<double>() >= 0.85);
  CHECK(teacher.at("median_miss_m").get<double>() < 0.015);
  CHECK(learn("distill", folder / "train", "40000").at("success_rate").get<double>() >= 0.75);
}

TEST_CASE("the archive holds no other project's library, and works where it is unpacked") {
  if (sanitized) SKIP("the sanitizers change nothing here");
  const TemporaryFolder folder;
  succeed({Path(DEFT_CMAKE).replace_filename("cpack"), "--config",
           Path(DEFT_BUILD) / "CPackConfig.cmake", "-B", folder.path(), "-D",
           "CPACK_PACKAGE_FILE_NAME=deft"});
  succeed({"tar", "-xzf", folder / "deft.tar.gz", "-C", folder.path()});
  for (const auto& entry : std::filesystem::directory_iterator(folder / "deft/lib")) {
    if (!entry.is_directory()) CHECK(entry.path().filename().string().starts_with("libdeft"));
  }
  trains_and_evaluates(folder / "deft", folder / "run");
}

TEST_CASE("a new task's name must be free, and fit for C++ and CMake") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("pick_up", "Spin", "9lives", "a-b", "a;b", "");
  CHECK(run_deft({"new", "task", name, "--out", folder / "new"}).status == 2);
  CHECK(!std::filesystem::exists(folder / "new"));
}

}  // namespace deft::test
