#include <deft/plugin.hpp>
#include <xsimd/config/xsimd_cpuid.hpp>

#include "engine.hpp"

namespace deft::simd {
namespace {

/// The widest instruction set that this processor has, or the one that the options ask for.
EngineFactory* choose_engine(const Options& options) {
  const auto present = xsimd::available_architectures();
  std::vector<std::string> usable;
  if (present.avx512dq != 0 && present.avx512bw != 0) usable.emplace_back("avx512");
  if (present.fma3_avx2 != 0) usable.emplace_back("avx2");
  usable.emplace_back("sse2");
  const std::string chosen = options.choice("instruction_set", usable);
  if (chosen == "avx512") return avx512::make_engine;
  return chosen == "avx2" ? avx2::make_engine : sse2::make_engine;
}

class Simd final : public Physics {
 public:
  explicit Simd(const Context& context)
      : plan_(context.scene, context.options.integer("iterations", 20, {1, 1000})),
        engine_(choose_engine(context.options)(plan_, context.copies)) {}

  [[nodiscard]] int block_size() const override { return engine_->block_size(); }
  void reset(int copy, const State& start, const Dynamics& dynamics) override {
    engine_->reset(copy, start, dynamics);
  }
  void step(int block, std::span<const float> targets, std::span<State> states) override {
    engine_->step(block, targets, states);
  }

 private:
  Plan plan_;
  std::unique_ptr<Physics> engine_;
};

}  // namespace
}  // namespace deft::simd

DEFT_PHYSICS(simd, deft::simd::Simd);
