#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <deft/threads.hpp>

#ifdef DEFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace deft {
namespace {

void run_all(int count, const std::function<void(int)>& work) {
  // Isolation keeps a waiting thread from starting outer work, which may share its scratch space.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, work); });
}

}  // namespace

void parallel_for(int count, const std::function<void(int)>& work) {
#ifdef DEFT_THREAD_SANITIZER
  // Each piece of work follows the caller's past and precedes its future. Two pieces are unordered.
  long given = 0;
  long returned = 0;
  __tsan_release(&given);
  run_all(count, [&](int index) {
    __tsan_acquire(&given);
    work(index);
    __tsan_release(&returned);
  });
  __tsan_acquire(&returned);
#else
  run_all(count, work);
#endif
}

ThreadLimit::ThreadLimit(int threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                     threads)) {}

int thread_count() {
  const auto allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::this_task_arena::max_concurrency());
}

}  // namespace deft
