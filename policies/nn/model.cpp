#include "model.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <limits>
#include <set>

namespace deft::learning {
namespace {

/// In the order of Network::Role.
std::vector<std::string> role_names() { return {"actor", "critic", "student"}; }

std::string name_of(Network::Role role) { return role_names()[static_cast<std::size_t>(role)]; }

std::shared_ptr<Network> make_network(const Catalog& catalog, const std::string& name,
                                      const Network::Context& context) {
  try {
    return catalog.make<Network>(name, context);
  } catch (const InputError& error) {
    if (!catalog.has(Network::kind, name)) throw;
    throw InputError(
        fmt::format("network '{}', as the {}: {}", name, name_of(context.role), error.what()));
  }
}

bool ends_in_linear_layer(const std::vector<Slice>& slices, std::int64_t outputs) {
  if (slices.size() < 2) return false;
  const std::vector<std::int64_t>& weight = slices[slices.size() - 2].shape;
  return weight.size() == 2 && weight[0] == outputs && slices.back().shape == std::vector{outputs};
}

}  // namespace

Model::Model(const Catalog& catalog, std::string name, Network::Context context, int start)
    : name_(std::move(name)),
      context_(std::move(context)),
      network_(make_network(catalog, name_, context_)),
      start_(start),
      end_(start) {
  const auto refuse = [this](const std::string& cause) {
    throw InputError(fmt::format("network '{}': {}", name_, cause));
  };
  // A student is alone in its files.
  const std::string prefix =
      context_.role == Network::Role::student ? "" : name_of(context_.role) + ".";
  std::set<std::string> names;
  for (const auto& [own_name, shape, type] : network_->parameters()) {
    const Slice& slice = slices_.emplace_back(prefix + own_name, end_, shape, type);
    if (!names.insert(own_name).second) refuse(fmt::format("two parameters are '{}'", own_name));
    if (type == Slice::Type::hidden_matrix && shape.size() != 2)
      refuse(fmt::format("the hidden matrix '{}' must have two dimensions", own_name));
    if (slice.size() > std::numeric_limits<int>::max() - end_) refuse("it has too many weights");
    end_ += static_cast<int>(slice.size());
  }
  if (!ends_in_linear_layer(slices_, context_.outputs)) {
    refuse(fmt::format("its last two parameters must be the matrix and bias of its {} outputs",
                       context_.outputs));
  }
}

Model Model::of_policy(const Catalog& catalog, const TensorFile& file, const Layout& inputs) {
  const Options described(file.description, file.source);
  const Options saved = described.section(network_key);
  const auto role = index_of("role", saved.choice("role", role_names()), role_names());
  return {catalog,
          saved.text("name", ""),
          {static_cast<Network::Role>(role), inputs, saved.integer("outputs", 1, positive),
           saved.integers("hidden", {}, positive), described.text("activation", "elu"),
           saved.section("options")}};
}

double Model::width() const {
  double width = 0;
  for (const Slice& slice : slices_)
    width += slice.shape.size() >= 2 ? static_cast<double>(slice.shape[0]) : 0;
  return width;
}

void Model::initialize(Vector& parameters, float output_gain, Random& random) const {
  network_->initialize(own(parameters), output_gain, random);
}

void Model::save_policy(TensorFile& file, const Vector& parameters, int actions) const {
  std::vector<Slice> saved = slices_;
  file.description["activation"] = context_.activation;
  if (const std::string policy = network_->standalone_policy(); !policy.empty()) {
    file.description["policy"] = policy;
    for (Slice& output_layer : std::span(saved).last(2)) output_layer.shape[0] = actions;
  } else {
    Json options = context_.options.json();
    options.erase("teachers");  // Paths of this computer, which running does not need.
    file.description["policy"] = network_key;
    file.description[network_key] = {{"name", name_},
                                     {"role", name_of(context_.role)},
                                     {"outputs", context_.outputs},
                                     {"hidden", context_.hidden},
                                     {"options", options}};
  }
  put(file, saved, parameters.data());
}

void Model::require_same_network(const TensorFile& file, const Json& record) const {
  if (const std::string saved = record.value(network_key, default_network); saved != name_) {
    throw InputError(fmt::format("{}: the network cannot change within a run, from '{}' to '{}'",
                                 file.source, saved, name_));
  }
}

Model::Pass::Pass(const Model& model, Compute compute) : model_(model), compute_(compute) {
  {
    const std::scoped_lock lock(model.pool_lock_);
    const auto found = std::find_if(model.pool_.rbegin(), model.pool_.rend(),
                                    [&](const auto& idle) { return idle.first == compute; });
    if (found != model.pool_.rend()) {
      pass_ = std::move(found->second);
      model.pool_.erase(std::next(found).base());
    }
  }
  if (!pass_) pass_ = model.network_->make_pass(compute);
}

Model::Pass::~Pass() {
  const std::scoped_lock lock(model_.pool_lock_);
  model_.pool_.emplace_back(compute_, std::move(pass_));
}

const Matrix& Model::Pass::infer(const Vector& parameters, const ConstMatrixView& inputs) {
  return pass_->infer(model_.own(parameters), inputs);
}

const Matrix& Model::Pass::forward(const Vector& parameters, const ConstMatrixView& inputs) {
  return pass_->forward(model_.own(parameters), inputs);
}

void Model::Pass::backward(const Vector& parameters, const ConstMatrixView& inputs,
                           const Matrix& output_gradient, Vector& gradient) {
  pass_->backward(model_.own(parameters), inputs, output_gradient, model_.own(gradient));
}

std::string network_name(const Catalog& catalog, const Options& options) {
  std::string name = options.text("network", default_network);
  if (!catalog.has(Network::kind, name)) {
    options.fail("network", unknown_name(Network::kind, name, catalog.names(Network::kind)) +
                                "; --plugin-path adds a folder of your own");
  }
  return name;
}

}  // namespace deft::learning
