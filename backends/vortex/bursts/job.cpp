#include "vortex/bursts/job.hpp"

#include <algorithm>

#include "common/gcm.hpp"

namespace aesbench::vortex {

Job::Job(const LaunchSetup& setup, const KeyTable& keys, const Burst& burst)
    : setup_(setup), keys_(keys), burst_(burst), plan_(setup.platform, setup.operation()) {}

bool Job::needs_no_other_launch() const {
  return plan_.is_done() && section_end_ == burst_.messages.size();
}

void Job::prepare() {
  if (plan_.is_done()) begin_section();
  launch_ = std::make_unique<Launch>(setup_, plan_.next());
}

std::size_t Job::collect() {
  const std::size_t bytes = launch_->read(tags_);
  launch_.reset();
  if (plan_.is_done()) settle_tags();
  return bytes;
}

void Job::begin_section() {
  section_start_ = section_end_;
  section_end_ = std::min(section_start_ + messages_in_a_launch, burst_.messages.size());
  const std::size_t count = section_end_ - section_start_;
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [message, key] = burst_.messages[section_start_ + i];
    add_message(pieces, setup_.operation(), message, i, keys_.address_of(key));
  }
  plan_ = LaunchPlan(setup_.platform, setup_.operation(), std::move(pieces));
  tags_.assign(setup_.operation() == VORTEX_GCM ? count : 0, Block{});
}

void Job::settle_tags() const {
  const Direction direction = setup_.arguments.opens != 0 ? Direction::decrypt : Direction::encrypt;
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    const std::size_t index = section_start_ + i;
    burst_.authentic[index] =
        common::settle_tag(burst_.messages[index].message, tags_[i], direction);
  }
}

}  // namespace aesbench::vortex
