#pragma once

#include "cuda/runtime.hpp"

namespace aesbench::cuda {

// Throws Unavailable if the tables that were asked for do not fit.
Variant choose_variant(const Request& request, const Properties& properties);

Launch plan_launch(const Variant& variant, const Properties& properties, std::size_t blocks);

std::unique_ptr<Context> open_context(std::shared_ptr<const Runtime> runtime,
                                      const Request& request, Bytes key);

}  // namespace aesbench::cuda
