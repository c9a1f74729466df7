// time_networks [NAME...]: the CPU time of networks' passes, at the sizes of deft's recipes.
#include <fmt/format.h>

#include <ctime>
#include <deft/catalog.hpp>
#include <deft/network.hpp>
#include <nlohmann/json.hpp>
#include <numeric>

namespace {

using namespace deft;
using Role = Network::Role;

struct Case {
  const char* name;
  Network::Context context;
  int acting_rows, learning_rows;
};

/// A network with random weights and inputs.
class Subject {
 public:
  Subject(const Catalog& catalog, const std::string& name, const Case& shape, Compute compute)
      : network_(catalog.make<Network>(name, shape.context)), pass_(network_->make_pass(compute)) {
    std::int64_t size = 0;
    for (const Network::Parameter& parameter : network_->parameters())
      size += std::reduce(parameter.shape.begin(), parameter.shape.end(), 1L, std::multiplies());
    weights_.resize(size);
    gradient_.resize(size);
    Random random;
    network_->initialize(weights_, 1, random);
    inputs_.resize(shape.learning_rows, shape.context.inputs.size());
    for (float& value : inputs_.reshaped()) value = random.uniform();
  }

  void act(int rows) { pass_->infer(weights_, inputs_.topRows(rows)); }
  void learn() { pass_->backward(weights_, inputs_, pass_->forward(weights_, inputs_), gradient_); }

 private:
  std::shared_ptr<Network> network_;
  std::unique_ptr<Network::Pass> pass_;
  Eigen::VectorXf weights_, gradient_;
  Matrix inputs_;
};

/// Microseconds of CPU time for one call, over enough calls for the clock to resolve.
template <class Work>
double microseconds_of(Work work) {
  work();
  const std::clock_t start = std::clock();
  int calls = 0;
  for (; std::clock() - start < CLOCKS_PER_SEC / 50; ++calls) work();
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls;
}

/// The networks take turns, and each keeps its best round, so that other load counts for little.
void compare(const Catalog& catalog, const std::vector<std::string>& names, const Case& shape,
             Compute compute) {
  constexpr int rounds = 5;
  std::vector<Subject> subjects;
  subjects.reserve(names.size());
  for (const std::string& name : names) subjects.emplace_back(catalog, name, shape, compute);
  std::vector<double> acting(names.size(), unlimited);
  std::vector<double> learning = acting;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      Subject& subject = subjects[at];
      acting[at] = std::min(acting[at], microseconds_of([&] { subject.act(shape.acting_rows); }));
      learning[at] = std::min(learning[at], microseconds_of([&] { subject.learn(); }));
    }
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    fmt::print("{:<14} {:<9} {:<12} acting {:>8.0f} us   learning {:>8.0f} us\n", shape.name,
               compute.bfloat16 ? "bfloat16" : "float32", names[at], acting[at], learning[at]);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const Catalog catalog;
  std::vector<std::string> names(arguments + 1, arguments + count);
  if (names.empty()) names = catalog.names(Network::kind);
  const Options large_encoder(Json{{"point_layers", {64, 128, 256}}, {"layer_norm", true}});
  const std::vector<Case> cases{
      {"small actor", {Role::actor, {{{"state", 128}}}, 22, {128, 64}}, 64, 512},
      {"large actor", {Role::actor, {{{"state", 256}}}, 22, {512, 256, 128}}, 64, 512},
      {"small student",
       {Role::student, {{{"state", 128}, {"points", 5 * 53}}}, 28, {256, 128}, "relu"},
       16,
       128},
      {"large student",
       {Role::student,
        {{{"state", 256}, {"points", 5 * 1055}}},
        28,
        {512, 256},
        "elu",
        large_encoder},
       16,
       128}};
  for (const Case& shape : cases) {
    for (const bool bfloat16 : {false, true})
      compare(catalog, names, shape, {.bfloat16 = bfloat16});
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
