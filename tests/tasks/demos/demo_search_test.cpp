#include "support/demos.hpp"

namespace deft::test {
namespace {

void put_demo(const Path& file, const Json& changes = Json::object()) {
  Json json = read_json(find_demos(catalog(), "cube_lift").front());
  json.erase("name");
  json.update(changes);
  make_folder(file.parent_path());
  write_json(file, json);
}

}  // namespace

TEST_CASE("no folder among demos is left out unnoticed") {
  const TemporaryFolder folder;
  put_demo(folder / "first/demo.json", {{"box", nullptr}, {"mesh", "../meshes/cube.obj"}});
  put_demo(folder / "second/DEMO.JSON");
  for (const char* name : {"meshes", ".git", "__MACOSX"}) make_folder(folder / name);
  CHECK(find_demos(catalog(), folder.path()).size() == 2);

  put_demo(folder / GENERATE("third/demo.json.txt", "third/take_1/demo.json"));
  CHECK_THAT(refusal([&] { find_demos(catalog(), folder.path()); }),
             ContainsSubstring("third: ") && ContainsSubstring("no demo.json"));
}

TEST_CASE("a demo in a folder with a Latin-1 name is retargeted") {
  const TemporaryFolder folder;
  put_demo(folder / "caf\xE9/demo.json");
  const Process::Result result =
      run_deft({"retarget", folder / "caf\xE9", "--out", folder / "r\xE9sultat", "--json"});
  REQUIRE(result.status == 0);
  CHECK(result.json().at("demo") == "caf\uFFFD");
  CHECK_THAT(refusal([&] { find_demos(catalog(), folder / "caf\uFFFD"); }),
             ContainsSubstring("not UTF-8"));
}

}  // namespace deft::test
