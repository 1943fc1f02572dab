#include "check/trial.hpp"

namespace aesbench {

Trial::Trial(Context& context, const Workload& workload, const GuardedBuffer& output,
             Options options)
    : context_(context),
      workload_(workload),
      output_(output),
      options_(options),
      in_(options.in_place ? output.data() : workload.input.data()) {}

void Trial::prepare() {
  if (options_.in_place) {
    std::copy_n(workload_.input.data(), workload_.shape.bytes, output_.data());
  } else {
    output_.poison(workload_.expected.view());
  }
  tag_ = workload_.tag;
  if (workload_.shape.cipher.mode == Mode::gcm && workload_.shape.direction == Direction::encrypt) {
    for (std::uint8_t& byte : tag_) byte = ~byte;
  }
  if (workload_.shape.cipher.streams()) context_.start(workload_.iv_block);
}

bool Trial::restores_input_in_loop() const {
  return options_.in_place && workload_.shape.cipher.mode == Mode::gcm &&
         workload_.shape.direction == Direction::decrypt;
}

void Trial::run(std::uint64_t messages) {
  workload_.shape.cipher.streams() ? run_streaming(messages) : run_whole(messages);
}

void Trial::run_streaming(std::uint64_t messages) {
  Context& context = context_;
  const std::uint8_t* const in = in_;
  std::uint8_t* const out = output_.data();
  const std::size_t bytes = workload_.shape.bytes;
  if (!options_.rekey && bytes % block_bytes == 0) {
    // One message continues the chain of the last, as in `openssl speed`.
    return context.process_repeatedly(in, out, bytes, messages);
  }
  for (; messages > 0; --messages) {
    if (options_.rekey) context.rekey(workload_.key);
    context.start(workload_.iv_block);
    context.process(in, out, bytes);
  }
}

void Trial::run_whole(std::uint64_t messages) {
  const WorkloadShape& shape = workload_.shape;
  const Message message{workload_.iv, workload_.additional_data, in_, output_.data(), shape.bytes,
                        tag_};
  const auto process = [&context = context_](const Message& part) {
    if (!context.process_whole(part)) throw WrongOutput("rejected a valid tag");
  };
  const bool in_units = shape.cipher.mode == Mode::xts && shape.bytes > shape.xts_unit;
  const bool restore = restores_input_in_loop();
  for (; messages > 0; --messages) {
    if (options_.rekey) context_.rekey(workload_.key);
    if (restore) std::copy_n(workload_.input.data(), shape.bytes, output_.data());
    in_units ? for_each_data_unit(message, shape.xts_unit, process) : process(message);
  }
}

Cost Trial::profile() { return context_.profile(in_, output_.data(), workload_.shape.bytes); }

void Trial::run_in_pieces(std::span<const std::size_t> piece_bytes) {
  std::size_t done = 0;
  for (const std::size_t bytes : piece_bytes) {
    context_.process(in_ + done, output_.data() + done, bytes);
    done += bytes;
  }
}

void Trial::check() const {
  output_.check("output", workload_.expected.view());
  if (tag_ != workload_.tag) throw WrongOutput("wrong tag");
}

}  // namespace aesbench
