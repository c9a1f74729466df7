#pragma once

#include <memory>

namespace deft::tracking {

/// Owns an object that has `clone`. Copies are independent.
template <class Base>
class Cloned {
 public:
  explicit Cloned(const Base& original) : owned_(original.clone()) {}
  Cloned(const Cloned& other) : Cloned(*other) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned other) {
    std::swap(owned_, other.owned_);
    return *this;
  }

  Base& operator*() const { return *owned_; }
  Base* operator->() const { return owned_.get(); }

 private:
  std::unique_ptr<Base> owned_;
};

}  // namespace deft::tracking
