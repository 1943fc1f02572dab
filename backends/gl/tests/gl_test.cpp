#include <gtest/gtest.h>

#include <thread>

#include "check/feed.hpp"
#include "gl/kernels.hpp"

namespace aesbench::gl {

std::unique_ptr<Backend> make_backend();

namespace {

// Mesa lists its software renderer last.
Renderer& renderer() { return Renderer::at(Renderer::count() - 1); }

struct Case {
  const char* place = "constant";  // null for `fragment`
  Mode mode = Mode::ecb;
  Direction direction = Direction::encrypt;
  Limits limits = renderer().limits();
  const char* viewport = "1024";
};

void expect_right(const Case& what, std::size_t bytes) {
  Request request{"", {what.mode, 128}, what.direction, Settings(make_backend()->info().settings)};
  request.settings.set("chunk", "1G").set("viewport", what.viewport);
  Pass pass({.cipher = request.cipher,
             .direction = request.direction,
             .messages = {{bytes}},
             .in_place = true},
            openssl_reference);
  const Bytes key = pass.keys()[0];
  const auto feed = message_feed(
      what.place == nullptr ? open_fragment(renderer(), what.limits, request, key)
                            : open_compute(renderer(), what.limits, request, what.place, key));
  feed->prepare(pass);
  // A context may move between threads.
  std::jthread([&] { EXPECT_NO_THROW(feed->run(pass, 1)); }).join();
  EXPECT_NO_THROW(pass.check()) << bytes;
}

void expect_right_around(const Case& what, std::size_t limit) {
  for (const std::size_t bytes : {limit - block_bytes, limit, limit + block_bytes})
    expect_right(what, bytes);
}

TEST(Gl, SplitsAtEachLimit) {
  expect_right_around({.mode = Mode::ctr, .limits = {3, 1 << 20, 0}}, 3 * group_size * block_bytes);
  expect_right_around({.mode = Mode::cbc, .direction = Direction::decrypt, .limits = {99, 1000, 0}},
                      992);
  expect_right_around({.place = nullptr, .limits = {0, 0, 30}}, 28 * 28);
  expect_right_around({.mode = Mode::cbc}, serial_chunk_bytes);
}

TEST(GlSlow, SplitsAtTheRenderersOwnLimits) {
  expect_right({}, 65535 * group_size * block_bytes);
  expect_right({}, (128 << 20) + block_bytes);
  expect_right({.mode = Mode::cbc}, 65537 * block_bytes);
  expect_right({.place = nullptr}, (1 << 20) + block_bytes);
}

TEST(GlSlow, IsRightAtCoordinatesPastHalfPrecision) {
  expect_right({.place = nullptr, .viewport = "4096"}, 2 * 4 * 4096);
  expect_right({.place = nullptr, .viewport = "1036"}, 1036 * 1036);
}

TEST(GlSlow, IsRightWhereverTheTableLies) {
  for (const char* place : {"texture", "shared"}) {
    expect_right({.place = place, .mode = Mode::ctr}, 5001);
    expect_right({.place = place, .mode = Mode::cbc}, 64);
    expect_right({.place = place, .mode = Mode::cbc, .direction = Direction::decrypt}, 4112);
  }
}

template <typename Work>
std::string failure_of(Work work) {
  const Renderer::Current current(renderer());
  try {
    work();
  } catch (const DeviceError& error) {
    return error.what();
  }
  return "";
}

TEST(Gl, PassesOnTheDriversMessages) {
  const std::string compile = failure_of([] {
    renderer().program({{GL_COMPUTE_SHADER, "#version 310 es\nvoid main() { unheard_of(); }"}});
  });
  EXPECT_NE(compile.find("unheard_of"), std::string::npos) << compile;
  const std::string allocation = failure_of([] {
    functions().glBindBuffer(GL_ARRAY_BUFFER, 1000);
    functions().glBufferData(GL_ARRAY_BUFFER, GLsizeiptr{1} << (4 * sizeof(void*) + 8), nullptr,
                             GL_STATIC_DRAW);
    renderer().check("allocating");
  });
  EXPECT_NE(allocation.find("GL_OUT_OF_MEMORY while allocating"), std::string::npos) << allocation;
  EXPECT_NE(allocation.find("glBufferData"), std::string::npos) << allocation;
}

}  // namespace
}  // namespace aesbench::gl
