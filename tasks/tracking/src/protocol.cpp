#include "protocol.hpp"

#include <deft/error.hpp>
#include <deft/services/demo.hpp>
#include <deft/services/entry.hpp>

namespace deft::tracking {

ProtocolTerms::ProtocolTerms(const Env::Context& context)
    : condition(
          context.protocol.choice(context.options, "condition", {"nominal", "robust", "adverse"})),
      start(context.protocol.choice(context.options, "start", {"first", "random"})),
      misplacement(context.protocol.number(context.options, "misplacement", standard_misplacement,
                                           {0, 0.05})) {
  context.protocol.declare(context.options, "object", nullptr);
  const Entry options(context.options.json(), "");
  if (!options.has("object")) return;
  try {
    object = object_from(options["object"].json());
    if (options["object"].has("mass")) object_mass = options["object"]["mass"].number({1e-4, 100});
  } catch (const InputError& error) {
    context.options.fail("object", error.what());
  }
}

}  // namespace deft::tracking
