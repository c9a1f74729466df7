#include <cerrno>
#include <cstdlib>
#include <deft/scratch.hpp>
#include <system_error>

namespace deft {

Scratch::Scratch(const Path& parent) {
  std::string name = (parent / ".deft-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace deft
