// Does nothing, and appends each observation to the file that its description names as "log".
#include <deft/policy.hpp>
#include <deft/tensor_file.hpp>
#include <fstream>
#include <mutex>

namespace deft {
namespace {

class Spy : public Policy {
 public:
  explicit Spy(const Context& context) : log_(context.file.description.at("log")) {}

  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    const Matrix rows = observations;
    const std::scoped_lock lock(writing_);
    std::ofstream(log_, std::ios::binary | std::ios::app)
        .write(reinterpret_cast<const char*>(rows.data()),
               rows.size() * std::streamsize{sizeof(float)});
    actions.setZero();
  }

 private:
  std::string log_;
  mutable std::mutex writing_;
};

}  // namespace
}  // namespace deft

DEFT_POLICY(spy, deft::Spy);
