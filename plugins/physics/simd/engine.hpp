// The solver as built for each instruction set.
#pragma once

#include <deft/physics.hpp>
#include <memory>

#include "plan.hpp"

namespace deft::simd {

using EngineFactory = std::unique_ptr<Physics>(const Plan& plan, int copies);

namespace sse2 {
EngineFactory make_engine;
}
namespace avx2 {
EngineFactory make_engine;
}
namespace avx512 {
EngineFactory make_engine;
}

}  // namespace deft::simd
