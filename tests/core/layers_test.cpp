// The source keeps to the layers of docs/architecture.md.
#include <boost/algorithm/string.hpp>
#include <deft/sensor.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

std::vector<Path> sources_in(const std::string& folder) {
  std::vector<Path> files;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(Path(DEFT_SOURCE) / folder)) {
    if (entry.path().extension() == ".cpp" || entry.path().extension() == ".hpp")
      files.push_back(entry.path());
  }
  REQUIRE_FALSE(files.empty());
  return files;
}

}  // namespace

TEST_CASE("the core names no task, robot, sensor or paper") {
  std::vector<std::string> words{"dex-x",   "dexx",   "sharpa", "shadow", "student",
                                 "teacher", "dagger", "demo",   "camera", "workcell"};
  const Catalog built_in;
  for (const std::string_view kind : {Env::kind, Robot::kind, Sensor::kind}) {
    // In quotes where the name is also an ordinary word.
    for (const std::string& name : built_in.names(kind))
      words.push_back(name == "follow" ? '"' + name + '"' : name);
  }
  for (const Path& file : sources_in("core")) {
    const std::string text = read_file(file);
    CAPTURE(file);
    CHECK(!text.contains("DICE"));
    const std::string lower = boost::to_lower_copy(text);
    for (const std::string& word : words) {
      CAPTURE(word);
      CHECK(!lower.contains(word));
    }
  }
}

TEST_CASE("only policies/ includes LibTorch") {
  for (const Path& file :
       sources_in(GENERATE("core", "cli", "plugins", "robots", "sensors", "tasks"))) {
    CAPTURE(file);
    const std::string text = read_file(file);
    CHECK((!text.contains("<torch/") && !text.contains("<ATen/")));
  }
}

}  // namespace deft::test
