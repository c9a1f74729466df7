#include "support/support.hpp"

namespace deft::test {
namespace {

Process::Result run_example(const std::string& name, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), Path(DEFT_PROGRAM).replace_filename(name));
  const Process::Result result = Process(arguments).wait();
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result;
}

}  // namespace

TEST_CASE("the manual's code is the code that is built") {
  const auto [page, example] = GENERATE(
      table<std::string, std::string>({{"plugins", "point_finger/point_finger.cpp"},
                                       {"plugins", "plugins/aperture.cpp"},
                                       {"plugins", "plugins/overspeed.cpp"},
                                       {"plugins", "plugins/pincer.cpp"},
                                       {"plugins", "plugins/linear.cpp"},
                                       {"tracking", "place_gently/place_gently.cpp"},
                                       {"testing", "point_finger/point_finger_test.cpp"}}));
  CHECK_THAT(read_file(DEFT_SOURCE "/docs/" + page + ".md"),
             ContainsSubstring(read_file(DEFT_SOURCE "/examples/" + example)));
}

TEST_CASE("the example that trains the die runs") {
  const TemporaryFolder folder;
  CHECK_THAT(run_example("train_die", {"0.01", folder / "run"}).out,
             ContainsSubstring("commands per episode on Bullet"));
}

TEST_CASE("the example of the Dex-X pipeline ends with a student") {
  const TemporaryFolder folder;
  CHECK_THAT(run_example("train_dexx", {folder.path(), "cube_lift", "0.01"}).out,
             ContainsSubstring("student: "));
  CHECK(run_deft({"eval", folder / "student", "--episodes", "1"}).status == 0);
}

TEST_CASE("the example with its own loop scores as the shipped policy does") {
  const std::string printed = run_example("own_loop").out;
  REQUIRE(printed.starts_with("mean score "));
  CHECK(std::stod(printed.substr(printed.find_first_of("0123456789"))) > 36);
}

}  // namespace deft::test
