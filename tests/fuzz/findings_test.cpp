#include "parsers.hpp"
#include "support/support.hpp"

namespace deft::test {

TEST_CASE("inputs that fuzzing found are read or refused, and nothing else") {
  int count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(DEFT_SOURCE "/tests/fuzz/findings")) {
    const std::string name = entry.path().filename();
    CAPTURE(name);
    CHECK_NOTHROW(parse(name.substr(0, name.find('.')), read_file(entry)));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("every parser reads its stored samples, also with a byte-order mark and CRLF") {
  const std::string parser = GENERATE(from_range(parser_names()));
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(DEFT_SOURCE "/tests/formats/1")) {
    if (!entry.path().filename().string().starts_with(parser + ".")) continue;
    CAPTURE(entry.path());
    const std::string clean = read_file(entry);
    CHECK(parse(parser, clean));
    ++count;
    if (parser == "tensors" || parser == "npy" || parser == "setting") continue;
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : clean)
      saved += letter == '\n' ? std::string("\r\n") : std::string{letter};
    CHECK(parse(parser, saved));
  }
  CHECK(count > 0);
}

}  // namespace deft::test
