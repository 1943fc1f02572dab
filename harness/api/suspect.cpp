#include "api/suspect.hpp"

#include <atomic>
#include <utility>

#include "aesbench/sign_of_life.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {
namespace {

std::atomic<const Suspect*> innermost_suspect = nullptr;

}  // namespace

Suspect::Suspect(std::string name, std::optional<double> work_seconds)
    : name_(std::move(name)),
      work_seconds_(work_seconds),
      outer_(innermost_suspect.exchange(this)) {
  tell_supervisor(this);
}

Suspect::~Suspect() {
  innermost_suspect = outer_;
  tell_supervisor(outer_);
}

const char* Suspect::current() {
  const Suspect* suspect = innermost_suspect;
  return suspect != nullptr ? suspect->name_.c_str() : nullptr;
}

void Suspect::tell_supervisor(const Suspect* suspect) {
  if (noticeboard == nullptr) return;
  noticeboard->suspect.post(suspect != nullptr ? suspect->name_ : "");
  const auto work_seconds = suspect != nullptr ? suspect->work_seconds_ : std::nullopt;
  noticeboard->work_seconds = static_cast<float>(work_seconds.value_or(Noticeboard::no_limit));
  give_sign_of_life();
}

void give_sign_of_life() {
  if (noticeboard != nullptr) noticeboard->showed_life.store(true, std::memory_order_relaxed);
}

}  // namespace aesbench
