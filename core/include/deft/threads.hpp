#pragma once

#include <functional>
#include <memory>

namespace deft {

/// Calls `work(i)` for each i below `count`, on all threads. Exceptions reach the caller.
void parallel_for(int count, const std::function<void(int)>& work);

/// Caps deft's threads, the caller's included, while it lives. The default is one per core.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);

 private:
  std::shared_ptr<void> control_;
};

int thread_count();

}  // namespace deft
