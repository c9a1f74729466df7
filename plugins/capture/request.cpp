#include "request.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>

namespace deft::capture {
namespace {

/// They go into demo.json as they are, whose reader checks them.
constexpr std::array passed_keys{"box", "shapes", "mesh_units", "mass", "starts_in_hand", "tool"};

Options options_from(const std::vector<std::string>& settings) {
  Options options;
  options.set(settings);
  return options;
}

}  // namespace

Request::Request(const Catalog& catalog, const CaptureSettings& settings)
    : catalog(catalog),
      settings(settings),
      options(options_from(settings.settings)),
      from(options.number("from", 0, non_negative)),
      to(options.number("to", 1e6, {.low = from})),
      palm_length(options.has("palm_length") ? options.number("palm_length", 0, {0.04, 0.16}) : 0) {
  for (const char* key : passed_keys) options.ignore(key);
  for (const char* key : {"palm_length", "up"}) options.ignore(key);
  if (options.has("up")) {
    up = Vec3(options.numbers("up", {0, 0, 1}).data()).normalized();
    if (!(up->norm() > 0.5F)) options.fail("up", "it is no direction");
  }
}

void refuse_length(double seconds, double longest) {
  throw InputError(
      fmt::format("it lasts {:.1f} s; choose a part of up to {} s with --set from=S --set to=S",
                  seconds, longest));
}

void Request::describe(Json& description) const {
  const Path& mesh = settings.sources.mesh;
  if (!mesh.empty() || options.has("box") || options.has("shapes")) {
    for (const char* key : {"mesh", "box", "shapes"}) description.erase(key);
  }
  if (!mesh.empty()) description["mesh"] = std::filesystem::absolute(mesh).string();
  for (const char* key : passed_keys) {
    if (options.has(key)) description[key] = options.json()[key];
  }
}

}  // namespace deft::capture
