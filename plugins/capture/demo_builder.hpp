#pragma once

#include "refine.hpp"
#include "request.hpp"

namespace deft::capture {

/// How a motion stands to the table.
struct Grounding {
  std::optional<Vec3> up{};            ///< In the capture's world, if it is known.
  std::optional<float> table_level{};  ///< Along `up`, m, if it is known.
  bool starts_in_hand = false;
};

/// The steps that follow the raw estimates: refine, level, write, and read back.
class DemoBuilder {
 public:
  DemoBuilder(const Request& request, Json description);

  /// Both are null if there is no object.
  [[nodiscard]] const CenteredObject* model() const { return model_ ? &*model_ : nullptr; }
  [[nodiscard]] const Object* object() const { return model_ ? &model_->object : nullptr; }
  [[nodiscard]] float metres_per_mesh_unit() const;
  /// Empty unless it was stated.
  [[nodiscard]] std::optional<bool> starts_in_hand() const { return starts_in_hand_; }

  /// Throws InputError if nothing fits.
  [[nodiscard]] Motion refine(const Capture& capture) const;
  /// Returns a report. Throws InputError, with the cause and the seconds, if the demo is not
  /// usable. The capture's frame is kept if it has z up already.
  [[nodiscard]] Json write(const Capture& capture, Motion motion, const Grounding& grounding,
                           const Path& out) const;

 private:
  const Request& request_;
  Json description_;
  std::optional<CenteredObject> model_;
  std::optional<bool> starts_in_hand_;
};

}  // namespace deft::capture
