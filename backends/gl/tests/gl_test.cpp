#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <set>
#include <thread>
#include <utility>

#include "common/segment.hpp"
#include "common/segment_cases_test.hpp"
#include "gl/kernels.hpp"
#include "pass/feed.hpp"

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
  Feed feed(what.place == nullptr
                ? open_fragment(renderer(), what.limits, request, {&key, 1})
                : open_compute(renderer(), what.limits, request, {what.place}, {&key, 1}));
  feed.prepare(pass);
  // A context may move between threads.
  std::jthread([&] { EXPECT_NO_THROW(feed.run(pass, 1)); }).join();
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
  expect_right_around({.mode = Mode::cbc}, common::serial_launch_bytes);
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

test::OpenBursts bursts_with(const char* lanes, const Places& places = {},
                             const Limits& limits = renderer().limits()) {
  return [=](Cipher cipher, Direction direction, std::span<const Bytes> keys) {
    Request request{"compute", cipher, direction, Settings(make_backend()->info().settings)};
    request.settings.set("lanes", lanes);
    return open_compute_bursts(renderer(), limits, request, places, keys);
  };
}

TEST(Gl, CutsLongMessagesForTeamsOfAnySize) {
  for (const char* lanes : {"1", "2", "4", "8"}) {
    SCOPED_TRACE(lanes);
    test::expect_long_messages_right(bursts_with(lanes));
    test::expect_long_headers_right(bursts_with(lanes));
    test::expect_gcm_counter_to_wrap(bursts_with(lanes));
  }
}

// The longest segment, with the longest header, comes nearest to llvmpipe's limit of loop steps.
TEST(GlSlow, HashesTheLongestSegmentInOneLane) {
  PassShape shape = test::burst_of({Mode::gcm, 128}, Direction::encrypt, {16 << 20});
  shape.aad_bytes = 16 << 10;
  test::check_burst(
      [](Cipher cipher, Direction direction, std::span<const Bytes> keys) {
        Request request{"compute", cipher, direction, Settings(make_backend()->info().settings)};
        request.settings.set("lanes", "1").set("chunk", "16M");
        return open_compute_bursts(renderer(), renderer().limits(), request, {}, keys);
      },
      shape);
}

TEST(Gl, FitsBurstsToTheDevicesLimits) {
  const Limits small = {2, 6000, 0};
  test::expect_long_headers_right(bursts_with("8", {}, small));
  PassShape shape =
      test::burst_of({Mode::xts, 128}, Direction::encrypt, std::vector<std::size_t>(99, 33));
  test::check_burst(bursts_with("8", {}, small), shape);
  shape.keys = 13;
  EXPECT_THROW(test::check_burst(bursts_with("8", {}, small), shape), Unsupported);
}

TEST(GlSlow, RunsBurstsAsAGpuWould) {
  for (const Places& places : {Places{"shared", "buffer"}, Places{"texture", "registers"}}) {
    for (const Mode mode : {Mode::xts, Mode::gcm}) {
      test::check_burst(bursts_with("4", places),
                        test::burst_of({mode, 128}, Direction::decrypt, {44, 580, 5001}));
    }
  }
}

// A context of each kind, with a message for it.
struct Running {
  explicit Running(const char* kernel, Mode mode)
      : cipher{mode, 128},
        feed(std::make_unique<Feed>(
            backend->open_bursts({kernel, cipher, Direction::encrypt, settings(), lone_messages},
                                 SeededKeys(cipher, 0).all()))) {}

  Settings settings() const {
    return Settings(backend->info().settings)
        .set("device", std::to_string(Renderer::count() - 1))
        .set("viewport", "64");
  }

  void check(std::size_t bytes) const {
    Pass pass({.cipher = cipher, .messages = {{bytes}}}, openssl_reference);
    feed->run_and_check(pass);
  }

  std::unique_ptr<Backend> backend = make_backend();
  Cipher cipher;
  std::unique_ptr<Feed> feed;
};

const std::pair<const char*, Mode> each_kind[] = {
    {"compute", Mode::ecb}, {"compute", Mode::gcm}, {"fragment", Mode::ecb}};

TEST(Gl, NeitherSwitchesContextNorDebugsInsideTheTimer) {
  static const Functions real = functions();
  static int switches = 0;
  const auto is_enabled =
      reinterpret_cast<decltype(&glIsEnabled)>(reinterpret_cast<decltype(&eglGetProcAddress)>(
          dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglGetProcAddress"))("glIsEnabled"));
  const_cast<Functions&>(functions()).eglMakeCurrent = [](EGLDisplay display, EGLSurface draw,
                                                          EGLSurface read, EGLContext context) {
    ++switches;
    return real.eglMakeCurrent(display, draw, read, context);
  };
  for (const auto& [kernel, mode] : each_kind) {
    {
      const Running running(kernel, mode);
      running.check(64);
      EXPECT_GT(std::exchange(switches, 0), 0);
      running.check(64);
      EXPECT_EQ(switches, 0);
      ASSERT_NE(real.eglGetCurrentContext(), EGL_NO_CONTEXT);
      EXPECT_FALSE(is_enabled(GL_DEBUG_OUTPUT) || is_enabled(GL_DEBUG_OUTPUT_SYNCHRONOUS));
    }
    EXPECT_EQ(real.eglGetCurrentContext(), EGL_NO_CONTEXT);
  }
  const_cast<Functions&>(functions()) = real;
}

// What a test sees of the calls that allocate and dispatch.
struct Watched : testing::Test {
  Watched() {
    bytes = 0;
    usages_dispatched = {};
    auto& f = const_cast<Functions&>(functions());
    f.glBindBuffer = [](GLenum target, GLuint buffer) {
      real().glBindBuffer(target, bound = buffer);
    };
    f.glBufferData = [](GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
      bytes += size;
      usage_of[bound] = usage;
      real().glBufferData(target, size, data, usage);
    };
    f.glTexImage2D = [](GLenum target, GLint level, GLint inner, GLsizei width, GLsizei height,
                        GLint border, GLenum format, GLenum type, const void* texels) {
      bytes += std::size_t{4} * width * height;
      real().glTexImage2D(target, level, inner, width, height, border, format, type, texels);
    };
    f.glBindBufferBase = [](GLenum target, GLuint binding, GLuint buffer) {
      if (buffer != 0) usages_dispatched.insert(usage_of.at(buffer));
      real().glBindBufferBase(target, binding, buffer);
    };
  }
  ~Watched() override { const_cast<Functions&>(functions()) = real(); }

  static const Functions& real() {
    static const Functions unwatched = functions();
    return unwatched;
  }

  const Functions& taken_before_watching = real();
  static inline std::size_t bytes = 0;
  static inline GLuint bound = 0;
  static inline std::map<GLuint, GLenum> usage_of;
  static inline std::set<GLenum> usages_dispatched;
};

TEST_F(Watched, AKeyTakesNoMoreMemoryThanItsRecord) {
  const auto backend = make_backend();
  Settings settings(backend->info().settings);
  settings.set("device", std::to_string(Renderer::count() - 1));
  for (const auto& [kernel, mode] : each_kind) {
    const auto bytes_with = [&, kernel = kernel, mode = mode](std::uint32_t keys) {
      PassShape shape{.cipher = {mode, 128}, .keys = keys, .burst = 16};
      for (std::uint32_t i = 0; i < shape.burst; ++i) shape.messages.push_back({32, i % keys});
      bytes = 0;
      test::check_burst(
          [&](Cipher cipher, Direction direction, std::span<const Bytes> all) {
            return backend->open_bursts({kernel, cipher, direction, settings}, all);
          },
          shape);
      return bytes;
    };
    const std::size_t for_one = bytes_with(1);
    EXPECT_LT(for_one, 1U << 20) << kernel;
    EXPECT_LE(bytes_with(16), for_one + 16 * 512) << kernel;
  }
}

// Mesa keeps only the static and dynamic kinds of buffer on a discrete card.
TEST_F(Watched, ATimedKernelHasOnlyBuffersThatLieOnTheCard) {
  for (const Mode mode : {Mode::ctr, Mode::gcm}) {
    const Running running("compute", mode);
    Pass pass({.cipher = running.cipher, .messages = {{100}}}, openssl_reference);
    running.feed->run_and_check(pass, [](const Cost&) {});
    pass.check();
  }
  EXPECT_EQ(usages_dispatched, (std::set<GLenum>{GL_STATIC_DRAW, GL_STATIC_COPY}));
}

TEST(Gl, AForkedChildFailsAtOnceAndLeavesItsParentAlone) {
  for (const auto& [kernel, mode] : each_kind) {
    std::optional<Running> running(std::in_place, kernel, mode);
    running->check(64);
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      EXPECT_THROW(running->check(64), Unavailable);
      EXPECT_THROW(Running(kernel, mode).check(64), Unavailable);
      running.reset();
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << kernel;
    running->check(64);
  }
}

// Each keeps a context current, and finds that the other has made the buffers anew.
TEST(Gl, TwoLivingThreadsTakeTurns) {
  for (const auto& [kernel, mode] : each_kind) {
    const Running running(kernel, mode);
    for (std::size_t bytes = 16; bytes < 10'000; bytes *= 8) {
      running.check(bytes);
      running.check(bytes);
      std::async(std::launch::async, [&] {
        running.check(4 * bytes);
        running.check(4 * bytes);
      }).get();
      running.check(2 * bytes);
    }
  }
}

TEST(Gl, PutsTheUsersOwnContextBack) {
  const Functions& f = functions();
  const Running running("compute", Mode::gcm);
  running.check(64);
  EGLDisplay display = f.eglGetCurrentDisplay();
  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  static EGLContext users = f.eglCreateContext(display, nullptr, EGL_NO_CONTEXT, version);
  ASSERT_TRUE(f.eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, users));
  for (int twice = 0; twice < 2; ++twice) {
    running.check(64);
    EXPECT_EQ(f.eglGetCurrentContext(), users);
  }
  f.eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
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
