#include <sys/resource.h>

#include <csignal>
#include <deft/random.hpp>
#include <deft/tensor_file.hpp>
#include <fstream>
#include <future>

#include "support/support.hpp"

namespace deft::test {
namespace {

TensorFile sample_file() {
  return {.format = "deft.test",
          .description = {{"note", "é"}},
          .tensors = {{"a", {{2, 3}, {1, 2, 3, 4, 5, 6}}}, {"b", {{1}, {-0.5F}}}}};
}

}  // namespace

TEST_CASE("JSON may have a byte-order mark, CRLF and comments") {
  CHECK(parse_json("\xEF\xBB\xBF{\r\n  // why\r\n  \"a\": 1 /* m */\r\n}\r\n", "f") ==
        Json{{"a", 1}});
}

TEST_CASE("bad JSON is refused with its file, place and cause") {
  const auto cause = [](const std::string& text) {
    return refusal([&] { parse_json(text, "f.json"); });
  };
  CHECK_THAT(cause("{\n\"a\": 1,,\n}"), ContainsSubstring("f.json") && ContainsSubstring("line 2"));
  CHECK_THAT(cause(R"({"a": 1, "b": {"a": 1}, "a": 2})"), ContainsSubstring("\"a\" appears twice"));
  CHECK_THAT(cause(std::string(1'000'000, '[')), ContainsSubstring("nested deeper than 32"));
}

TEST_CASE("a write that runs out of room leaves the old file whole") {
  const TemporaryFolder folder;
  write_file(folder / "file", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{1000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  bool failed = false;
  try {
    write_file(folder / "file", std::string(100'000, 'x'));
  } catch (const std::system_error&) {
    failed = true;
  }
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK(failed);
  CHECK(read_file(folder / "file") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a file that is being replaced reads as the old one or the new") {
  const TemporaryFolder folder;
  const std::array versions{std::string(10, 'a'), std::string(5000, 'b')};
  write_file(folder / "file", versions[0]);
  auto writer = std::async(std::launch::async, [&] {
    for (int round = 1; round < 200; ++round) write_file(folder / "file", versions[round % 2]);
  });
  bool whole = true;
  while (writer.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    whole &= std::ranges::count(versions, read_file(folder / "file")) == 1;
  writer.get();
  CHECK(whole);
}

TEST_CASE("a tensor file is laid out as safetensors, and reads back") {
  const TemporaryFolder folder;
  sample_file().write(folder / "t");
  const std::string bytes = read_file(folder / "t");
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), 8);
  const Json header = Json::parse(bytes.substr(8, length));
  CHECK(header["b"] == Json::parse(R"({"dtype": "F32", "shape": [1], "data_offsets": [24, 28]})"));
  CHECK(bytes.substr(8 + length + 24) == std::string("\0\0\0\xBF", 4));

  const TensorFile file = TensorFile::read(folder / "t", "deft.test");
  CHECK(file.description == sample_file().description);
  CHECK(file.at("a", {2, -1}).values == sample_file().tensors["a"].values);
  CHECK_THAT(refusal([&] { std::ignore = file.at("a", {3, 2}); }),
             ContainsSubstring("tensor 'a' has shape [2, 3], but [3, 2]"));
  CHECK_THAT(refusal([&] { TensorFile::read(folder / "t", "deft.policy"); }),
             ContainsSubstring("its format is deft.test"));
}

TEST_CASE("no truncation or flipped bit of a tensor file changes what is read unnoticed") {
  const TemporaryFolder folder;
  sample_file().write(folder / "t");
  const std::string whole = read_file(folder / "t");
  Random random(1);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    CAPTURE(place);
    std::string flipped = whole;
    flipped[place] = static_cast<char>(flipped[place] ^ (1 << random.below(8)));
    for (const std::string& damaged : {whole.substr(0, place), flipped}) {
      std::ofstream(folder / "t", std::ios::binary) << damaged;
      CHECK_THROWS_AS(TensorFile::read(folder / "t", "deft.test"), InputError);
    }
  }
}

}  // namespace deft::test
