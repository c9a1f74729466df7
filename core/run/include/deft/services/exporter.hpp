#pragma once

#include <deft/catalog.hpp>
#include <deft/policy.hpp>

namespace deft {

/// Puts a learnt policy into a format that other programs run.
class Exporter {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "exporter";

  virtual ~Exporter() = default;
  /// The file's bytes. `metadata` is an object. Throws InputError for a policy that it cannot hold.
  [[nodiscard]] virtual std::string encode(const Policy::Context& policy,
                                           const Json& metadata) const = 0;
};

/// Writes the policy to `out`, whose extension names the exporter. Returns the metadata.
Json export_policy(const Catalog& catalog, const TensorFile& file, const Path& out,
                   const std::vector<std::string>& settings = {});

}  // namespace deft

#define DEFT_EXPORTER(name, Class) DEFT_EXPORT(exporter, Exporter, name, Class)
