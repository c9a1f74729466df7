#include <cstdlib>
#include <deft/error.hpp>
#include <deft/services/communicator.hpp>

namespace deft {

const Communicator& alone() {
  static const Communicator single;
  return single;
}

std::shared_ptr<const Communicator> join_ranks(const Catalog& catalog) {
  if (std::getenv("PMIX_RANK") == nullptr) return std::make_shared<Communicator>();
  if (!catalog.has(Communicator::kind, "mpi")) {
    throw InputError(
        "this process is one rank of a job, but deft was built without Open MPI; "
        "use `./run mpirun`, or install openmpi and build again");
  }
  return catalog.make<Communicator>("mpi");
}

}  // namespace deft
