#include <deft/task.hpp>

#include "support/support.hpp"

namespace deft::test {

TEST_CASE("each kind of broken plugin gives its own message") {
  const Catalog broken({DEFT_TEST_PLUGINS "/broken"});
  const auto cause = [&](const std::string& name) {
    return refusal([&] { std::ignore = broken.make<Robot>(name); });
  };
  CHECK_THAT(cause("undefined_symbol"),
             ContainsSubstring("undefined_symbol.so") &&
                 ContainsSubstring("undefined symbol: function_that_nobody_defines"));
  CHECK_THAT(cause("wrong_abi"), ContainsSubstring("built for ABI 999"));
  CHECK_THAT(cause("shadow_hand"),
             ContainsSubstring("exported by both") && ContainsSubstring("duplicate.so"));
  CHECK_THAT(cause("wrong_ab"), ContainsSubstring("did you mean 'wrong_abi'") &&
                                    ContainsSubstring("searched " DEFT_TEST_PLUGINS) &&
                                    ContainsSubstring("no_plugin.so is not a deft plugin"));
}

TEST_CASE("a file that is no library is reported and stops nothing") {
  const TemporaryFolder folder;
  write_file(folder / "text.so", "not a library");
  write_file(folder / "cut.so",
             read_file(DEFT_TEST_PLUGINS "/broken/wrong_abi.so").substr(0, 3000));
  const Catalog found({folder.path()});
  CHECK(found.problems().size() == 2);
  CHECK(found.make<Robot>("shadow_hand")->joints.size() == 24);
  CHECK_THAT(refusal([&] { Catalog({folder / "absent"}); }), ContainsSubstring("plugin folder"));
}

TEST_CASE("listing and evaluating load no heavy library") {
  const auto loaded_by = [](std::vector<std::string> arguments) {
    arguments = deft_command(arguments);
    arguments.insert(arguments.begin() + 1, "LD_DEBUG=files");
    const Process::Result result = Process(arguments).wait();
    REQUIRE(result.status == 0);
    return result.err;
  };
  CHECK_THAT(loaded_by({"list"}), ContainsSubstring("libdeft") && !ContainsSubstring("libtorch") &&
                                      !ContainsSubstring("libBullet"));
  CHECK_THAT(loaded_by({"eval", "die_reorientation", "--physics", "simd", "--episodes", "1"}),
             ContainsSubstring("simd.so") && !ContainsSubstring("libtorch") &&
                 !ContainsSubstring("libBullet"));
}

TEST_CASE("no public header includes Bullet or LibTorch") {
  int headers = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(DEFT_SOURCE "/core")) {
    if (entry.path().extension() != ".hpp") continue;
    ++headers;
    const std::string text = read_file(entry.path());
    for (const char* library : {"<Bullet", "<LinearMath", "<bt", "<torch", "<ATen", "<c10"})
      CHECK_THAT(text, !ContainsSubstring(library));
  }
  CHECK(headers > 20);
}

}  // namespace deft::test
