// The shaders of `compute`, put together for a request.
#pragma once

#include "gl/objects.hpp"

namespace aesbench::gl {

inline constexpr unsigned group_size = 128;  // all that ES 3.1 promises
// Smaller, since each invocation runs long and a burst has few.
inline constexpr unsigned burst_group_size = 64;

enum class Shader {
  blocks,    // one message under one key, a block for each invocation
  segments,  // see common/segment.hpp
};

struct Places {
  std::string table = "constant";        // or texture, or shared
  std::string round_keys = "registers";  // or buffer; only for segments
};

ShaderSource compute_shader(Shader shader, const Request& request, const Places& places);

// A linked shader with its table. The renderer must be current.
class ComputeProgram {
 public:
  ComputeProgram() = default;
  ComputeProgram(Renderer& renderer, Objects& objects, Shader shader, const Request& request,
                 const Places& places);

  // Runs so many groups, without waiting. `arguments` is the uniform array at location 0.
  void dispatch(GLuint groups, std::span<const GLuint> buffers,
                const std::array<GLuint, 8>& arguments) const;

 private:
  GLuint program_ = 0;
  GLuint table_ = 0;
};

}  // namespace aesbench::gl
