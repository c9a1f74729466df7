// MPI's default error handler ends the whole job, so no call here has a result to check.
#include <mpi.h>

#include <deft/services/communicator.hpp>
#include <exception>

namespace deft {
namespace {

class Mpi : public Communicator {
 public:
  Mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  /// A rank that failed must not wait for the others. It exits, and the launcher ends them.
  ~Mpi() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  void sum(std::span<float> values) const override { add(values.data(), values.size(), MPI_FLOAT); }
  void sum(std::span<double> values) const override {
    add(values.data(), values.size(), MPI_DOUBLE);
  }
  void broadcast(std::span<float> values) const override {
    MPI_Bcast(values.data(), static_cast<int>(values.size()), MPI_FLOAT, 0, MPI_COMM_WORLD);
  }

 private:
  static void add(void* values, std::size_t count, MPI_Datatype type) {
    MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, MPI_SUM, MPI_COMM_WORLD);
  }

  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace deft

DEFT_COMMUNICATOR(mpi, deft::Mpi);
