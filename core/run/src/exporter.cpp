#include <deft/error.hpp>
#include <deft/observation_history.hpp>
#include <deft/services/exporter.hpp>
#include <deft/trained_policy.hpp>

namespace deft {
namespace {

constexpr const char* version_key = "deft_metadata_version";

bool is_export(std::string_view bytes) { return bytes.contains(version_key); }

}  // namespace

Json export_policy(const Catalog& catalog, const TensorFile& file, const Path& out,
                   const std::vector<std::string>& settings) {
  constexpr int metadata_version = 1;
  std::vector<std::string> endings{".onnx"};
  for (const std::string& name : catalog.names(Exporter::kind)) {
    if (name != "onnx") endings.push_back("." + name);
  }
  check_output(out, endings, is_export);
  const std::string format = out.extension().string().substr(1);
  if (!catalog.has(Exporter::kind, format))
    throw InputError("this deft was built without libonnx; `./run export` adds it");

  const TrainedPolicy trained(catalog, file, settings);
  const Task& task = trained.task();
  const Json described = describe_policy(task, task.decision_interval()).description;
  Json metadata = {{version_key, metadata_version}};
  for (const char* key :
       {"task", "joints", "observations", "actions", "control_period_s", "options"})
    metadata[key] = described[key];
  metadata["decision_interval"] = task.decision_interval();
  metadata[history_key] = task.options().json().value(history_key, 1);
  task.prototype().describe_actions(metadata["action_scaling"]);
  write_file(out, catalog.make<Exporter>(format)->encode({file, task.actor(), task.action_size()},
                                                         metadata));
  return metadata;
}

}  // namespace deft
