#pragma once

#include <cstdint>
#include <deft/plugin.hpp>
#include <string>
#include <vector>

namespace deft {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;  ///< Rows from the top.
};

/// Draws one scene from its Viewpoint, without a display.
class Renderer {
 public:
  using Context = SceneContext;
  static constexpr std::string_view kind = "renderer";

  virtual ~Renderer() = default;
  virtual Image draw(const State& state, int width, int height) = 0;
};

}  // namespace deft

#define DEFT_RENDERER(name, Class) DEFT_EXPORT(renderer, Renderer, name, Class)
