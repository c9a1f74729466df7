#include "support/support.hpp"

namespace deft::test {

TEST_CASE("play replaces a picture of its own, and no other") {
  const TemporaryFolder folder;
  const Path file = folder / (std::string("episode.") + GENERATE("png", "gif", "mp4"));
  const auto play = [&] {
    return run_deft({"play", "die_reorientation", "--physics", "simd", "--seconds", "0.1",
                     "--width", "64", "--out", file});
  };
  REQUIRE(play().status == 0);
  REQUIRE(play().status == 0);
  const Path copy = folder / ("copy" + file.extension().string());
  const Process::Result decoded = Process({"/usr/bin/env", "ffmpeg", "-v", "error", "-err_detect",
                                           "crccheck+explode", "-i", file, "-update", "1", copy})
                                      .wait();
  REQUIRE(decoded.status == 0);
  CHECK(decoded.err.empty());

  std::filesystem::rename(copy, file);
  const std::string theirs = read_file(file);
  CHECK(play().status == 2);
  CHECK(read_file(file) == theirs);
}

TEST_CASE("export leaves a model that it did not write") {
  const TemporaryFolder folder;
  write_file(folder / "model.onnx", "someone else's");
  const Process::Result result =
      run_deft({"export", "die_reorientation", "--out", folder / "model.onnx"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring("model.onnx: already exists"));
  CHECK(read_file(folder / "model.onnx") == "someone else's");
}

}  // namespace deft::test
