#include "gl/compute_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "aesbench/chain.hpp"
#include "common/key_records.hpp"
#include "embedded/aesbench_gl.hpp"

namespace aesbench::gl {
namespace {

bool is_inverse(const Request& request) {
  return uses_inverse_cipher(request.cipher.mode, request.direction);
}

// XTS encrypts its tweaks even as it decrypts, so the forward table then follows the inverse one.
std::vector<std::uint32_t> table_for(const Request& request) {
  std::vector<std::uint32_t> table;
  const auto add = [&](const auto& words) {
    table.insert(table.end(), words.begin(), words.end());
  };
  if (is_inverse(request)) add(common::decrypt_table);
  if (!is_inverse(request) || request.cipher.mode == Mode::xts) add(common::encrypt_table);
  return table;
}

std::string in_capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

}  // namespace

ShaderSource compute_shader(Shader shader, const Request& request, const Places& places) {
  const Mode mode = request.cipher.mode;
  const std::vector<std::uint32_t> table = table_for(request);
  std::string text = "#version 310 es\n";
  const auto define = [&](const std::string& name, const auto& value) {
    text += fmt::format("#define {} {}\n", in_capitals(name), value);
  };
  define(to_string(mode), 1);
  define("rounds", request.cipher.rounds());
  define("inverse", is_inverse(request));
  define("group_size", shader == Shader::blocks ? group_size : burst_group_size);
  define(places.table + "_table", 1);
  define("table_size", table.size());
  if (places.table == "constant")
    define("table_entries", fmt::format("{:#x}u", fmt::join(table, "u, ")));
  if (shader == Shader::blocks) {
    return {GL_COMPUTE_SHADER, text.append(embedded::gl_rounds()).append(embedded::gl_blocks())};
  }
  define("encrypting", mode == Mode::ctr || request.direction == Direction::encrypt);
  define("keys_in_" + places.round_keys, 1);
  text.append(embedded::gl_rounds()).append(embedded::gl_segments());
  if (mode == Mode::xts) text += embedded::gl_xts();
  if (mode == Mode::gcm) text += embedded::gl_gcm();
  return {GL_COMPUTE_SHADER, text};
}

ComputeProgram::ComputeProgram(Renderer& renderer, Objects& objects, Shader shader,
                               const Request& request, const Places& places)
    : program_(renderer.program({compute_shader(shader, request, places)})) {
  const std::vector<std::uint32_t> table = table_for(request);
  table_ = objects.texture(
      {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, static_cast<GLsizei>(table.size()), 1},
      table.data());
}

void ComputeProgram::dispatch(GLuint groups, std::span<const GLuint> buffers,
                              const std::array<GLuint, 8>& arguments) const {
  const Functions& f = functions();
  f.glUseProgram(program_);
  f.glActiveTexture(GL_TEXTURE0);
  f.glBindTexture(GL_TEXTURE_2D, table_);
  for (GLuint binding = 0; binding < buffers.size(); ++binding)
    f.glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffers[binding]);
  f.glUniform4uiv(0, 2, arguments.data());
  f.glDispatchCompute(groups, 1, 1);
  f.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  f.glFlush();
}

}  // namespace aesbench::gl
