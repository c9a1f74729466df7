// libFuzzer's entry. DEFT_FUZZ names the parser; `./run fuzz PARSER` sets it.
#include <cstdint>
#include <cstdlib>

#include "parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* parser = std::getenv("DEFT_FUZZ");
  deft::test::parse(parser != nullptr ? parser : "", {reinterpret_cast<const char*>(data), size});
  return 0;
}
